"""Reads a brief as a model is meant to."""

import re

from relations_mcp.model.fact import Facts
from relations_mcp.model.household import Character, Household
from relations_mcp.recall.knowledge import Knowledge

_DATE = r"(?:before )?\d{4}-\d\d(?:-\d\d)?"
_ITEM = re.compile(
    r"(?:[a-z\d][\w, -]*: )??(?:@.*? )?(?:[★♥✗-]|in confidence: )(.*?)"
    rf"(?P<via> \[via .*?\])?(?: \[said (?P<said>{_DATE})\])?"
)


def blocks_in(brief):
    """The lines under each heading."""
    memories, _, _ = brief.partition("\n[Notice]\n")
    _, *blocks = memories.split("\n# ")
    return {title: lines for title, *lines in (block.split("\n") for block in blocks)}


def items_in(brief):
    """The character's own items that have a line, each with its day or month, or None."""
    items = {}
    for title, lines in blocks_in(brief).items():
        heading = None
        for line in [] if title in ("People", "What the others feel") else lines:
            if re.fullmatch(_DATE, line):
                heading = line
            elif (item := _ITEM.fullmatch(line)) and not item["via"]:
                items[item[1]] = item["said"] or heading
    return items


def knowing(stores):
    """What the first character knows, with no files and so no dates."""
    household = Household([Character(name, name) for name in stores], stores)
    return Knowledge(household, lambda character: Facts(), next(iter(stores)))
