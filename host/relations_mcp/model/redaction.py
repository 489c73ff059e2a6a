"""Rewrites one target's history as if some texts had never been in its entry.

A delta names items by their places, so taking one out moves the places in every row for as long as
it stood in its list. Only the places of the caught items are followed, and never whole lists: the
work grows with the history, and not with the history times the entry.
"""

import json
from bisect import bisect_left
from typing import Any, Literal

from .delta import Delta, FieldDelta
from .entry import STAMP, Entry
from .fingerprints import NOTHING, Sieve
from .version import same

_Places = dict[str, list[int]]  # of the caught items in each list, in rising order
_WHOLE_VALUES: tuple[Literal["old", "new", "lost"], ...] = ("old", "new", "lost")


class Redaction:
    def __init__(self, sieve: Sieve, newest: Entry | None) -> None:
        self._sieve = sieve
        self._caught = {name: self._places_in(value) for name, value in (newest or {}).items()}

    def older(self, delta: Delta) -> Delta | None:
        """Give it the target's deltas from the newest back. One that has lost a text is marked
        as erased. None if it stays as it is."""
        caught_after = self._caught
        redacted, self._caught = self._redacted(delta, caught_after)
        if "saved" in delta:
            redacted["saved"], _ = self._redacted(delta["saved"], caught_after)
        return None if _as_stored(redacted) == _as_stored(delta) else redacted

    def _redacted(self, delta: Delta, after: _Places) -> tuple[Delta, _Places]:
        before = dict(after)
        redacted = delta.copy()
        redacted["fields"] = {}
        for name, change in delta["fields"].items():
            if name == STAMP:
                redacted["fields"][name] = change
                continue
            left = self._whole_values(change)
            if "added" in change:
                before[name] = self._places_before(change, after.get(name, []))
                removed = _closed_up(change["removed"], before[name])
                added = _closed_up(change["added"], after.get(name, []))
                if removed or added:
                    left |= {"removed": removed, "added": added}
            elif change.keys() & {"old", "new"}:
                before[name] = self._places_in(change.get("old"))
            if _contents(left) != _contents(change):
                redacted["erased"] = True
            if left:
                redacted["fields"][name] = left
        return redacted, before

    def _whole_values(self, change: FieldDelta) -> FieldDelta:
        left: FieldDelta = {}
        for key in _WHOLE_VALUES:
            if key in change and (value := self._sieve.value(change[key])) is not NOTHING:
                left[key] = value
        if "old" in left and "new" in left and same(left["old"], left["new"]):
            del left["old"], left["new"]
        return left

    def _places_in(self, value: Any) -> list[int]:
        items = value if isinstance(value, list) else []
        return [place for place, item in enumerate(items) if self._sieve.catches(item)]

    def _places_before(self, change: FieldDelta, after: list[int]) -> list[int]:
        added = [place for place, _ in change["added"]]
        kept = [place - bisect_left(added, place) for place in sorted({*after} - {*added})]
        # How many kept items stand before each removed one.
        gaps = [place - number for number, (place, _) in enumerate(change["removed"])]
        places = [place + bisect_left(gaps, place + 1) for place in kept]
        places += [place for place, item in change["removed"] if self._sieve.catches(item)]
        return sorted(places)


def _as_stored(delta: Delta) -> str:
    """There, a place with its item is a list and no tuple."""
    return json.dumps(delta, sort_keys=True)


def _closed_up(items: list[tuple[int, Any]], caught: list[int]) -> list[tuple[int, Any]]:
    """The items that are not caught, with the places that they have without those."""
    gone = set(caught)
    return [(at - bisect_left(caught, at), item) for at, item in items if at not in gone]


def _contents(change: FieldDelta) -> list[Any]:
    items = [item for _, item in change.get("removed", []) + change.get("added", [])]
    return [*(change.get(key, NOTHING) for key in _WHOLE_VALUES), *items]
