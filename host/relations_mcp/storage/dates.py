"""When things were learned, worked out by replaying history from its oldest change.

A fact keeps its day while it only moves: to another list, to another target in a merge, under a
new `until`, or out and back in by an undo. Two things are news: a fact that was removed and is
told again, and a like that turns into a dislike or back.

Ids, fields and facts are known here by their hashes alone, so that what is kept holds no text.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from hashlib import blake2b
from itertools import groupby
from typing import Any, NamedTuple, Protocol

from ..model.change import Row
from ..model.delta import identity
from ..model.entry import FACT_LISTS, STAMP, as_list, entry_of, now, texts_in
from ..model.marks import unmarked
from ..model.text import item_key
from ..model.version import Entries, dump


class Trace(NamedTuple):
    """What is known of one fact in one field."""

    change: int  # it orders what was learned in one second, or under a wrong clock
    learned_at: int
    changed_at: int  # later, if it has had a new `until`
    copies: int  # 0 once it has gone


Fact = tuple[int, int]  # the hashes of a target and of a value
Traces = dict[int, Trace]  # by the hash of the field

_UNTRACED = Trace(0, 0, 0, 0)  # older than history, so it sorts before every other
_NEVER = _UNTRACED[:3]


# The first three parts of a trace. A plain tuple, as there are thousands.
Times = tuple[int, int, int]
Held = Mapping[tuple[int, int, int], Times]  # by the hashes of target, value and field
Hashes = Callable[[list[str]], list[int]]


def hashes_of(texts: list[str]) -> list[int]:
    """Equal for the same fact. All are normalised as one text, in a fraction of the time."""
    joined = "\0".join([unmarked(text).replace("\0", " ") for text in texts])
    return [hashed(key.strip()) for key in item_key(joined).split("\0")] if texts else []


class Dates:
    """The dates of one character's values. `item` is an item of a list, or a whole other value."""

    def __init__(self, store: Entries, held: Held | None = None, first_at: int = 0) -> None:
        self._store = store
        self._held = held or {}
        self.first_day = date.fromtimestamp(first_at or now())  # of history

    def learned_at(self, target: str, field: str, item: Any) -> int | None:
        """None if it is older than history."""
        return self.trace(target, field, item).learned_at or None

    def trace(self, target: str, field: str, item: Any) -> Trace:
        [times] = self.times(target, field, [item])
        return Trace(*times, copies=1)

    def day(self, target: str, field: str, item: Any) -> date | None:
        at = self.learned_at(target, field, item)
        return date.fromtimestamp(at) if at else None

    @cached_property
    def before(self) -> str:
        return f"before {self.first_day}"

    def changed_since(self, target: str, field: str, items: list[Any], since: float) -> list[Any]:
        found = zip(items, self.times(target, field, items), strict=True)
        return [item for item, (_, _, at) in found if at and at >= since]

    def times(
        self, target: str, field: str, items: Sequence[Any], hashes: Hashes = hashes_of
    ) -> list[Times]:
        if not self._held:
            return [_NEVER for _ in items]
        target_hash = hashed(target)
        field_hash = hashed(field)
        found = [
            self._held.get((target_hash, value_hash, field_hash), _NEVER)
            for value_hash in hashes(_as_texts(items))
        ]
        if field != "pinned":
            return found
        twins = self._of_twins(target, set(map(identity, items)))
        return [
            min(own, twins.get(identity(pin), own)) for own, pin in zip(found, items, strict=True)
        ]

    def _of_twins(self, target: str, pins: set[Hashable]) -> dict[Hashable, Times]:
        """A pin may be the copy of an item that history never saw arrive."""
        entry = entry_of(self._store, target) or {}
        twins: dict[Hashable, Times] = {}
        for name in FACT_LISTS:
            if name != "pinned":
                items = [item for item in texts_in(entry, name) if item in pins]
                twins.update(zip(items, self.times(target, name, items), strict=True))
        return twins


class Earlier(Protocol):
    """The result of an earlier replay."""

    def traces(self, fact: Fact) -> Traces: ...

    def facts_of(self, target_hash: int) -> Iterable[Fact]: ...


class _Step(NamedTuple):
    fact: Fact
    field: int
    value: Any


class Replay:
    def __init__(self, earlier: Earlier | None) -> None:
        self.touched: dict[Fact, Traces] = {}
        self._earlier = earlier

    def run(self, oldest_first: Iterable[Row]) -> None:
        for _, rows in groupby(oldest_first, lambda row: row.change):
            self._apply(list(rows))

    def _apply(self, rows: list[Row]) -> None:
        gone = [(step, self._take_out(step)) for row in rows for step in _steps(row, came=False)]
        by_value: dict[int, list[tuple[_Step, Trace]]] = {}
        for step, trace in gone:
            by_value.setdefault(step.fact[1], []).append((step, trace))
        for row in rows:
            if old_id := row.delta.get("merged_from"):
                self._hand_over(hashed(old_id), hashed(row.target))
            for step in _steps(row, came=True):
                origin = self._origin(step, row, by_value.get(step.fact[1], []))
                if not origin and old_id and step.field == _NOTES:  # two notes, joined
                    origin = max((t for s, t in gone if s.field == _NOTES), default=None)
                self._put_in(step, origin or Trace(row.change, row.at, row.at, 0))

    def _origin(self, step: _Step, row: Row, gone: list[tuple[_Step, Trace]]) -> Trace | None:
        """Where the fact was known already, if it was."""
        traces = self._traces(step.fact)
        opposite = _OPPOSITES.get(step.field)
        origins = [t for name, t in traces.items() if t.copies and name != opposite]
        for source, trace in gone:
            if source.field != opposite:
                is_reworded = source.value != step.value
                origins.append(trace._replace(changed_at=row.at) if is_reworded else trace)
        if row.undoes and not origins:
            return traces.get(step.field, _UNTRACED)
        return min(origins, default=None)

    def _take_out(self, step: _Step) -> Trace:
        traces = self._traces(step.fact)
        trace = traces.get(step.field, _UNTRACED)
        traces[step.field] = trace._replace(copies=max(0, trace.copies - 1))
        return trace

    def _put_in(self, step: _Step, origin: Trace) -> None:
        traces = self._traces(step.fact)
        copies = traces.get(step.field, _UNTRACED).copies
        traces[step.field] = origin._replace(copies=copies + 1)

    def _hand_over(self, old: int, new: int) -> None:
        """An undo may bring back, under the new id, what went under the old."""
        facts = {fact for fact in self.touched if fact[0] == old}
        facts.update(self._earlier.facts_of(old) if self._earlier else ())
        for fact in facts:
            for name, trace in self._traces(fact).items():
                self._traces((new, fact[1])).setdefault(name, trace._replace(copies=0))

    def _traces(self, fact: Fact) -> Traces:
        if fact not in self.touched:
            self.touched[fact] = self._earlier.traces(fact) if self._earlier else {}
        return self.touched[fact]


def hashed(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())


def _as_texts(values: Sequence[Any]) -> list[str]:
    return [value if isinstance(value, str) else dump(value) for value in values]


_NOTES = hashed("notes")
_OPPOSITES = {hashed("likes"): hashed("dislikes"), hashed("dislikes"): hashed("likes")}


def _steps(row: Row, *, came: bool) -> Iterator[_Step]:
    """The values that came, or those that went. A list counts by its items."""
    for name, change in row.delta["fields"].items():
        if name == STAMP:
            continue
        placed = change.get("added", []) if came else change.get("removed", [])
        whole = change.get("new") if came else change.get("old")
        if values := [*(item for _, item in placed), *as_list(whole)]:
            target_hash = hashed(row.target)
            field_hash = hashed(name)
            for value, value_hash in zip(values, hashes_of(_as_texts(values)), strict=True):
                yield _Step((target_hash, value_hash), field_hash, value)
