"""The mark that gives an item a last day, in its own text: `歯医者 (until 2027-03-02)`."""

import re
from collections.abc import Container
from datetime import date
from typing import Any, NamedTuple

from .text import item_key

# A hand may type it with full-width brackets, digits and spaces.
_DAY = r"(\d{4})[-－/](\d\d?)[-－/](\d\d?)"
_MARK = re.compile(rf"[(（]\s*until\s*{_DAY}\s*[)）]\s*$", re.IGNORECASE)


class Fact(NamedTuple):
    text: str  # without the mark
    until: date | None


def fact_in(item: str) -> Fact:
    if not (mark := _MARK.search(item)) or not (text := item[: mark.start()].rstrip()):
        return Fact(item, None)
    try:
        return Fact(text, date(*map(int, mark.groups())))
    except ValueError:
        return Fact(item, None)


def day_in(text: str) -> date | None:
    """The day, written as it may be in a mark."""
    if not (day := re.fullmatch(_DAY, item_key(text))):
        return None
    try:
        return date(*map(int, day.groups()))
    except ValueError:
        return None


def marked(item: str, until: date) -> str:
    """In place of any mark that it has."""
    return f"{fact_in(item).text.rstrip()} (until {until.isoformat()})"


def unmarked(item: str) -> str:
    return fact_in(item).text if _may_be_marked(item) else item


def last_day(item: Any) -> date | None:
    return fact_in(item).until if _may_be_marked(item) else None


def _may_be_marked(item: Any) -> bool:
    """A read asks this of every item, and few have a bracket."""
    return isinstance(item, str) and (")" in item or "）" in item)


def fact_key(item: str) -> str:
    """Equal for two items that are the same fact, whatever their last days."""
    return item_key(unmarked(item))


def without_facts(items: list[Any], keys: Container[str]) -> list[Any]:
    """Without the items that have one of those fact keys. What is no text stays."""
    return [item for item in items if not (isinstance(item, str) and fact_key(item) in keys)]
