"""Reads a brief as a model is meant to."""

import re

_DATE = r"(?:before )?\d{4}-\d\d(?:-\d\d)?"
_WHEN = r"(?:Today|Tomorrow|Yesterday|In \d days, \w+|\d days ago, \w+): "
_ITEM = re.compile(rf"(?:{_WHEN})?(?:[★♥✗-]|in confidence: )(.*?)(?: \[said ({_DATE})\])?")


def blocks_in(brief):
    """The lines under each heading."""
    memories, _, _ = brief.partition("\n[Notice]\n")
    _, *blocks = memories.split("\n# ")
    return {title: lines for title, *lines in (block.split("\n") for block in blocks)}


def items_in(brief):
    """The character's own items, each with its day or month, or None."""
    items = {}
    for title, lines in blocks_in(brief).items():
        heading = None
        for line in [] if " on " in title else lines:
            if re.fullmatch(_DATE, line):
                heading = line
            elif item := _ITEM.fullmatch(line):
                items[item[1]] = item[2] or heading
    return items
