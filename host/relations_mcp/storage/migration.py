"""Brings a ledger of format 1 to format 2, within the caller's transaction.

Format 1 kept a difference of strings for each change. Those are played, oldest first, through the
same matcher and recorder as a change from outside. Contents, revisions and tombstones stay as they
are. The first release had fewer tables, and the later ones a second row of state.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, Json

from ..intake.matcher import meaning_of
from ..model.audience import is_private
from ..model.change import Meaning, Source, Spot
from ..model.delta import ABSENT, Delta, FieldDelta, Placed, deltas_between, field_delta
from ..model.event import CAME, WENT, Event
from ..model.fact import Fact
from ..model.marks import released_fact_key
from ..model.store import STAMP, Entries, Entry, dump
from .facts import LAST_SECOND, FactTable
from .history import History
from .recorder import Record, Recorder
from .state import State

_OLD_TABLES = ("history", "more_state", "learned", "learned_through")


class _OldField(BaseModel, defer_build=True):
    old: Any = ABSENT
    new: Any = ABSENT
    lost: Any = ABSENT
    removed: list[Placed] | None = None
    added: list[Placed] | None = None

    def as_delta(self) -> FieldDelta:
        if self.removed is None or self.added is None:
            return field_delta(self.old, self.new)
        return FieldDelta(self.removed, self.added, was_list=True, is_list=True)


class _OldDelta(BaseModel, defer_build=True):
    existed: bool
    exists: bool
    fields: dict[str, _OldField]
    saved: "_OldDelta | None" = None
    merged_into: str | None = None
    source: Source | None = None
    erased: bool = False

    def as_delta(self) -> Delta:
        fields = {name: field.as_delta() for name, field in self.fields.items() if name != STAMP}
        stamp = self.fields.get(STAMP, _OldField())
        old, new = (None if value is ABSENT else value for value in (stamp.old, stamp.new))
        return Delta(self.existed, self.exists, fields, old, new)

    def lost(self) -> Entry:
        return {name: field.lost for name, field in self.fields.items() if field.lost is not ABSENT}


class _OldRow(BaseModel, defer_build=True):
    """What one change did to one target."""

    change: int = Field(ge=1)
    at: int = Field(ge=0, lt=LAST_SECOND)
    source: Source
    undoes: int | None
    target: str
    delta: Json[_OldDelta]


class _Dates(NamedTuple):
    change: int
    learned_at: int
    changed_at: int


def state_in(db: sqlite3.Connection) -> State:
    rows = [*_rows_of(db, "state", "json"), *_rows_of(db, "more_state", "json")]
    stored = {key: value for (text,) in rows for key, value in dict(json.loads(text)).items()}
    if not stored:
        return State()
    board = {key: stored.get(key) for key in ("base", "sent", "part")}
    board["board_id"] = stored["board"]
    return State.of(stored | {"board": board})


def migrate(
    db: sqlite3.Connection, facts: FactTable, history: History, state: State, store: Entries
) -> State:
    rows, damaged = _history_in(db, state.last_change)
    _adopt_oldest(facts, store, rows)
    for change, together in groupby(rows, lambda row: row.change):
        _replay(facts, history, list(together), is_damaged=change in damaged)
    _fit_to(facts, store, state.last_change)
    began_at = _carry_dates_over(
        db, facts, state, rows[0].change if rows else state.last_change + 1
    )
    for table in _OLD_TABLES:
        db.execute(f"DROP TABLE IF EXISTS {table}")
    return replace(state, history_began_at=began_at or (rows[0].at if rows else 0))


def _rows_of(db: sqlite3.Connection, table: str, columns: str) -> list[tuple[Any, ...]]:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
        return []
    return db.execute(f"SELECT {columns} FROM {table}").fetchall()


def _history_in(db: sqlite3.Connection, last_change: int) -> tuple[list[_OldRow], set[object]]:
    """The rows that can be read, oldest first, and the changes of the others."""
    texts = "CAST(source AS BLOB), CAST(target AS BLOB), CAST(delta AS BLOB)"
    rows = []
    damaged = set()
    for change, at, undoes, *blobs in _rows_of(db, "history", f"change, at, undoes, {texts}"):
        try:
            source, target, delta = (blob.decode() for blob in blobs)
            fields = {"source": source, "target": target, "delta": delta}
            row = _OldRow(change=change, at=at, undoes=undoes, **fields)
        except (AttributeError, ValueError):
            damaged.add(change)
        else:
            rows.append(row)
    sound = (row for row in rows if row.change <= last_change)
    return sorted(sound, key=lambda row: row.change), damaged


def _adopt_oldest(facts: FactTable, store: Entries, rows: list[_OldRow]) -> None:
    """Makes the people and facts from before history, by running that backwards from the store."""
    held: dict[str, dict[Spot, list[Placed]]] = {}
    for target, delta in deltas_between({}, store).items():
        held[target] = defaultdict(list)
        for name, placed in delta.came():
            held[target][Spot.of(target, name, placed.value)].append(placed)
    for row in reversed(rows):
        delta = row.delta.as_delta()
        values = held.setdefault(row.target, defaultdict(list))
        for name, placed in delta.came():
            with suppress(IndexError):  # a damaged row took it out
                values[Spot.of(row.target, name, placed.value)].pop()
        for name, placed in delta.went():
            values[Spot.of(row.target, name, placed.value)].append(placed)
        if not delta.existed:
            del held[row.target]
    for target, values in held.items():
        person = facts.people.add(target)
        for spot, copies in values.items():
            for placed in copies:
                facts.add_undated(person.id, spot.field, placed)


def _replay(facts: FactTable, history: History, rows: list[_OldRow], is_damaged: bool) -> None:
    head = rows[0]
    deltas = {row.target: row.delta.as_delta() for row in rows}
    meaning = meaning_of(deltas)
    if head.undoes and (undone := history.event(head.undoes)):
        meaning = _meaning_of_undo(facts, history, undone, deltas)
    for row in rows:
        if row.delta.merged_into and row.delta.merged_into in deltas:
            merged = {**meaning.merged, row.target: row.delta.merged_into}
            meaning = replace(meaning, merged=merged, is_merge_asked=True)
    lost = {row.target: row.delta.lost() for row in rows}
    saved = {row.target: row.delta.saved.as_delta() for row in rows if row.delta.saved}
    is_erased = is_damaged or any(row.delta.erased for row in rows)
    event = Event(head.change, head.at, head.delta.source or head.source, head.undoes, is_erased)
    Recorder(facts, history, event, Record(deltas, meaning, lost, saved)).write()


def _meaning_of_undo(
    facts: FactTable, history: History, undone: Event, deltas: dict[str, Delta]
) -> Meaning:
    """What came is what the undone change had taken out, where their words are the same."""
    taken = {Spot.of("", s.fact.field, s.fact.value): s.fact for s in undone.having(*CAME, *WENT)}
    restored = {}
    for target, delta in deltas.items():
        for name, placed in delta.came():
            if fact := taken.get(Spot.of("", name, placed.value)):
                restored[Spot.of(target, name, placed.value)] = fact
    dropped = {target for target, delta in deltas.items() if not delta.exists}
    present = deltas.keys() - dropped
    merged, parted = {}, {}
    for merge in history.merges(undone.change):
        mover, holder = facts.people[merge.mover].name, facts.people[merge.holder].name
        if not merge.is_parting:
            parted[mover] = merge.mover
        if mover in dropped and holder in present:
            merged[mover] = holder
        elif holder in dropped and mover in present:  # a renaming, taken back
            merged[holder] = mover
    return Meaning(merged=merged, parted=parted, restored=restored, undoes=undone.change)


def _fit_to(facts: FactTable, store: Entries, last_change: int) -> None:
    """The store is the authority. This changes something only if a row was damaged."""
    people = facts.people
    unmatched: dict[Spot, list[Fact]] = defaultdict(list)
    for fact in facts.held():
        unmatched[Spot.of(people.today(fact.person).name, fact.field, fact.value)].append(fact)
    for person in list(people):
        if person.gone_by is None and person.name not in store:
            people.put(person._replace(gone_by=last_change))
    for target, delta in deltas_between({}, store).items():
        person = people.holding(target) or people.add(target)
        for name, placed in delta.came():
            candidates = unmatched[Spot.of(target, name, placed.value)]
            if candidates and people.today(candidates[-1].person) == person:
                fact = candidates.pop()
            else:
                fact = facts.add_undated(person.id, name, placed)
            if is_private(name):
                facts.mark_private(fact)
    for leftovers in unmatched.values():
        for fact in leftovers:
            facts.retire(fact, last_change)


def _carry_dates_over(
    db: sqlite3.Connection, facts: FactTable, state: State, oldest_change: int
) -> int:
    """The last release kept the dates of what a trimmed history no longer tells, under hashes.
    Returns the time at which that history began, or 0."""
    marks = _rows_of(db, "learned_through", "forget, first_at")
    if not marks or marks[0][0] != state.last_change_before_forget:
        return 0  # they are from before a forget, and that release would not use them either
    known: dict[tuple[object, object], list[_Dates]] = defaultdict(list)
    columns = "id_hash, value_hash, change, learned_at, changed_at"
    for id_hash, value_hash, *numbers in _rows_of(db, "learned", columns):
        if all(map(_is_a_time, numbers)) and 0 < numbers[0] < oldest_change:
            known[id_hash, value_hash].append(_Dates(*numbers))
    for target, fact in _undated(facts) if known else ():
        text = fact.value if isinstance(fact.value, str) else dump(fact.value)
        if found := known.get((_hashed(target), _hashed(released_fact_key(text)))):
            change, at, changed_at = max(found)
            dated = fact._replace(change=change, told_by=change, learned_at=at, told_at=at)
            facts.save(dated._replace(changed_at=max(changed_at, fact.changed_at)))
    return marks[0][1] if _is_a_time(marks[0][1]) else 0


def _undated(facts: FactTable) -> Iterator[tuple[str, Fact]]:
    """Each with the id that it was first held under."""
    everyone = {person.id for person in facts.people}
    return ((facts.people[f.person].name, f) for f in facts.of_people(everyone) if not f.change)


def _is_a_time(number: Any) -> bool:
    return isinstance(number, int) and 0 <= number < LAST_SECOND


def _hashed(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())
