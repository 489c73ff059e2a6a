"""When things were learned, worked out from the deltas of history.

A value that one change both takes out and puts in, as a merge or a reordering does, has only moved.
So what was in the file before history began never gets a date.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from datetime import datetime
from typing import Any

from ..errors import RelationsError
from .delta import Delta, identity
from .entry import STAMP, Entry, entry_of, instant
from .order import HEADLINE
from .text import clip, item_key
from .version import Entries

_AGE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])(?:ec|econd|in|inute|our|ay|eek)?s?(?: ago)?")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def moment(since: str, now: float) -> float | None:
    """The time that `since` names, local unless it has an offset; None if it is blank."""
    if not (text := item_key(since)):
        return None
    if age := _AGE.fullmatch(text.lower()):
        return now - float(age[1]) * _SECONDS[age[2]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise RelationsError(
            "since must be a date (2026-03-01), a time (2026-03-01T09:00) or an age in minutes, "
            f"hours, days or weeks (30m, 12h, 3d, 2w), not {clip(since, 40)!r}."
        ) from None


def brought_by(deltas: Iterable[Delta], entry: Entry) -> Entry:
    """The part of the entry that these deltas put there."""
    gained: Counter[tuple[str, Hashable]] = Counter()
    for delta in deltas:
        for name, value, step in _steps(delta):
            gained[name, identity(value)] += step
    news: Entry = {}
    for name, value in entry.items():
        if isinstance(value, list):
            if items := [item for item in value if gained[name, identity(item)] > 0]:
                news[name] = items
        elif name != STAMP and gained[name, identity(value)] > 0:
            news[name] = value
    return news


def feelings_since(store: Entries, since: float) -> Entries:
    """For another character's store, whose history is its own."""
    news = {}
    for target in store:
        entry = entry_of(store, target) or {}
        updated = instant(entry)
        feelings = {name: value for name, value in entry.items() if name in HEADLINE}
        if feelings and updated is not None and updated >= since:
            news[target] = feelings
    return news


def gain(deltas: Iterable[Delta], field: str, value: Any) -> int:
    """Above 0 if these deltas brought the value, and below if they took it away."""
    # Pinning a known fact, or unpinning it, is not learning it.
    fields = {"pinned", "important"} if field in ("pinned", "important") else {field}
    steps = (step for delta in deltas for step in _steps(delta))
    return sum(step for name, other, step in steps if name in fields and other == value)


def _steps(delta: Delta) -> Iterator[tuple[str, Any, int]]:
    """Each value that came (1) or went (-1), with its field. A list counts by its items."""
    for name, change in delta["fields"].items():
        yield from ((name, item, -1) for _, item in change.get("removed", ()))
        yield from ((name, item, 1) for _, item in change.get("added", ()))
        for whole, step in ((change.get("old"), -1), (change.get("new"), 1)):
            if whole is not None:
                values = whole if isinstance(whole, list) else [whole]
                yield from ((name, value, step) for value in values)
