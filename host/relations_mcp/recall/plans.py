"""Where an item with a last day stands today."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from ..model.marks import last_day

_DAYS_AHEAD = 7  # time to wish someone luck
_DAYS_AFTER = 3  # and to ask how it went


def days_left(item: Any, today: date) -> int | None:
    """Below 0 once its last day has passed. None if it has no such day."""
    until = last_day(item)
    return (until - today).days if until else None


def days_left_by_place(content: Any, today: date) -> Iterator[tuple[int | None, int]]:
    """For those items of a list that have a last day. A text in place of a list has no place."""
    for place, item in enumerate(content) if isinstance(content, list) else [(None, content)]:
        if until := last_day(item):
            yield place, (until - today).days


def is_near(days: int | None) -> bool:
    return days is not None and -_DAYS_AFTER <= days <= _DAYS_AHEAD


def is_over(days: int | None) -> bool:
    return days is not None and days < -_DAYS_AFTER
