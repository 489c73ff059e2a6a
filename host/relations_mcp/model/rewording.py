"""How a fact read before it was corrected. History knows only that one item replaced another."""

from collections.abc import Iterable
from typing import Literal

from .change import Row
from .delta import values_in
from .entry import FACT_LISTS, as_list
from .marks import fact_key


def earlier_wordings(keys: Iterable[str], newest_first: Iterable[Row]) -> list[str]:
    """The items that the facts with those keys replaced, and those before them. A change that
    dropped several was a tidying, and says nothing of which became which."""
    wanted = set(keys)
    found = []
    for row in newest_first:
        before = _facts(row, "old")
        after = _facts(row, "new")
        went = before.keys() - after.keys()
        came = after.keys() - before.keys()
        if len(went) == 1 and came & wanted and not went & wanted:
            found += [before[key] for key in went]
            wanted |= went
    return found


def _facts(row: Row, side: Literal["old", "new"]) -> dict[str, str]:
    lists = (value for name, value in values_in(row.delta, side) if name in FACT_LISTS)
    items = (item for value in lists for item in as_list(value))
    return {fact_key(item): item for item in items if isinstance(item, str)}
