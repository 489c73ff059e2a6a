"""Where an item with a last day stands today."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from ..memory.until import fact_in

DAYS_AHEAD = 7  # time to wish someone luck
DAYS_AFTER = 3  # and to ask how it went


def days_left(item: Any, today: date) -> int | None:
    """Below 0 once its last day has passed. None if it has no such day."""
    until = fact_in(item).until if _may_be_marked(item) else None
    return (until - today).days if until else None


def days_left_by_place(content: Any, today: date) -> Iterator[tuple[int | None, int]]:
    """For those items of a list that have a last day. A text in place of a list has no place."""
    for place, item in enumerate(content) if isinstance(content, list) else [(None, content)]:
        if _may_be_marked(item) and (days := days_left(item, today)) is not None:
            yield place, days


def is_near(item: Any, today: date) -> bool:
    days = days_left(item, today)
    return days is not None and -DAYS_AFTER <= days <= DAYS_AHEAD


def is_over(item: Any, today: date) -> bool:
    days = days_left(item, today)
    return days is not None and days < -DAYS_AFTER


def _may_be_marked(item: Any) -> bool:
    """A read asks this of every item, and few have a bracket."""
    return isinstance(item, str) and (")" in item or "）" in item)
