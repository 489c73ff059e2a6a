"""When things were learned, worked out from rows of history, which come newest first.

A value that one change both takes out and puts in, as a merge or a reordering does, has only moved.
So what was in the file before history began never gets a date.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from datetime import datetime
from itertools import groupby
from typing import Any

from ..errors import RelationsError
from ..memory.change import Row
from ..memory.delta import Delta, identity
from ..memory.entry import STAMP, entry_of, instant
from ..memory.text import clip, item_key
from ..memory.version import Entries
from .order import HEADLINE

_AGE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])(?:ec|econd|in|inute|our|ay|eek)?s?(?: ago)?")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def moment(since: str, now: float) -> float | None:
    """The time that `since` names, local unless it has an offset; None if it is blank."""
    if not (text := item_key(since)):
        return None
    if (age := _AGE.fullmatch(text.lower())) and not text.endswith("M"):  # that may be months
        return now - float(age[1]) * _SECONDS[age[2]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise RelationsError(
            "since must be a date (2026-03-01), a time (2026-03-01T09:00) or an age in minutes, "
            f"hours, days or weeks (30m, 12h, 3d, 2w), not {clip(since, 40)!r}."
        ) from None


def news_in(store: Entries, rows: Iterable[Row]) -> Entries:
    """The part of the store that these rows put there."""
    gained: Counter[tuple[str, str, Hashable]] = Counter()
    for _, steps in _changes(rows):
        for target, name, value, step in steps:
            gained[target, _counted_as(name), identity(value)] += step
    news: Entries = {}
    for target in store:
        for name, value in (entry_of(store, target) or {}).items():
            if isinstance(value, list):
                field = _counted_as(name)
                if items := [item for item in value if gained[target, field, identity(item)] > 0]:
                    news.setdefault(target, {})[name] = items
            elif name != STAMP and gained[target, _counted_as(name), identity(value)] > 0:
                news.setdefault(target, {})[name] = value
    return news


def first_learned(rows: Iterable[Row], target: str, field: str, item: Any) -> int | None:
    """For an item of a list. Losing it and getting it back is not learning it anew."""
    at, gain = [(0, 0), *_gains(rows, target, field, item)][-1]
    return at if gain > 0 else None


def last_set(rows: Iterable[Row], target: str, field: str, value: Any) -> int | None:
    """For a value that is overwritten, and may well have been the same long ago."""
    return next((at for at, gain in _gains(rows, target, field, value) if gain > 0), None)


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


def _counted_as(field: str) -> str:
    """Pinning a known fact, or unpinning it, is not learning it."""
    return "important" if field == "pinned" else field


def _gains(rows: Iterable[Row], target: str, field: str, value: Any) -> Iterator[tuple[int, int]]:
    """The time of each change that brought the value (above 0) or took it away (below)."""
    wanted = target, _counted_as(field), value
    for at, steps in _changes(rows):
        if gain := sum(n for t, f, v, n in steps if (t, _counted_as(f), v) == wanted):
            yield at, gain


def _changes(rows: Iterable[Row]) -> Iterator[tuple[int, list[tuple[str, str, Any, int]]]]:
    """Each change's time and steps, under the ids that its targets have today."""
    today: dict[str, str] = {}
    undone = set()
    for change, group in groupby(rows, lambda row: row.change):
        together = list(group)
        if change not in undone:
            undone.add(together[0].undoes)
            for row in together:
                if into := row.delta.get("merged_into"):
                    today[row.target] = today.get(into, into)
        steps = [
            (today.get(row.target, row.target), *step)
            for row in together
            for step in _steps(row.delta)
        ]
        yield together[0].at, steps


def _steps(delta: Delta) -> Iterator[tuple[str, Any, int]]:
    """Each value that came (1) or went (-1), with its field. A list counts by its items."""
    for name, change in delta["fields"].items():
        yield from ((name, item, -1) for _, item in change.get("removed", ()))
        yield from ((name, item, 1) for _, item in change.get("added", ()))
        for whole, step in ((change.get("old"), -1), (change.get("new"), 1)):
            if whole is not None:
                values = whole if isinstance(whole, list) else [whole]
                yield from ((name, value, step) for value in values)
