"""The ledger's events: one for each change, with a step for each fact that it touched."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import Any, get_args
from weakref import WeakSet

from ..model.audience import Audience, is_private
from ..model.change import Source
from ..model.event import NEW, Action, EntryChange, Event, FieldChange, Merge, Step
from ..model.fact import Fact, Removal
from ..model.store import FACT_LISTS, PROFILE, Entries, Entry, entry_of, now
from .errors import DamagedLedgerError
from .facts import FACT_COLUMNS, LAST_SECOND, FactTable, among, digest_of, fact_in, loaded, stored

MAX_CHANGES = 10_000
MAX_BYTES = 16 * 1024 * 1024
ALL = 2**63 - 1  # in place of a change's number

_BYTES_OF_A_STEP = 50  # beside its fact's text
_SOURCES = get_args(Source)
_ACTIONS = get_args(Action)
_MADE_LIST, _DROPPED_LIST = "made list", "dropped list"  # steps without a fact
_TABLES = ("events", "entry_changes", "steps", "merges")

# Each row has an event's columns, then one of its entries', and then one of their steps'.
_EVENT, _ENTRY, _STEP = slice(0, 5), slice(5, 11), slice(11, None)
_EVENTS = f"""
    SELECT events.change, at, source, undoes, is_erased,
        entries.person, is_from_saved, existed, "exists", old_stamp, new_stamp,
        action, steps.field, place, told_before, {FACT_COLUMNS}
    FROM entry_changes AS entries
    JOIN events ON events.change = entries.change
    LEFT JOIN steps ON steps.change = entries.change AND steps.entry = entries.number
    LEFT JOIN facts ON facts.id = steps.fact
    WHERE {{where}}
    ORDER BY entries.change DESC, entries.number, steps.number
"""


class History:
    def __init__(self, db: sqlite3.Connection, facts: FactTable) -> None:
        self._db = db
        self._facts = facts
        self._readings: WeakSet[sqlite3.Cursor] = WeakSet()

    def stop_reading(self) -> None:
        """A half-read cursor keeps SQLite's lock, even once its connection is closed."""
        for cursor in list(self._readings):
            cursor.close()
        self._readings.clear()

    def add(self, event: Event, merges: Iterable[Merge]) -> None:
        newest = self._db.execute("SELECT bytes_so_far FROM events ORDER BY change DESC LIMIT 1")
        (total,) = newest.fetchone() or [0]
        if not isinstance(total, int):
            raise DamagedLedgerError("its history can't be read")
        entries = [(entry, False) for entry in event.entries]
        entries += [(entry.from_saved, True) for entry in event.entries if entry.from_saved]
        for number, (entry, is_from_saved) in enumerate(entries):
            total += self._add_entry(event.change, number, entry, is_from_saved)
        head = event.change, event.at, event.source, event.undoes, event.is_erased, total
        self._db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", head)
        self._db.executemany("INSERT INTO merges VALUES (?, ?, ?, ?, ?)", merges)
        self._trim(event.change, total)

    def _add_entry(self, change: int, number: int, entry: EntryChange, is_from_saved: bool) -> int:
        """Returns about how many bytes that took."""
        stamps = [None if s is None else stored(s) for s in (entry.old_stamp, entry.new_stamp)]
        row = change, number, entry.person, is_from_saved, entry.existed, entry.exists, *stamps
        self._db.execute("INSERT INTO entry_changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        steps: list[tuple[Any, ...]] = []
        size = _BYTES_OF_A_STEP
        for name, field in entry.fields.items():
            if field.made_list or field.dropped_list:
                action = _MADE_LIST if field.made_list else _DROPPED_LIST
                steps.append((action, name, None, None, None))
            for step in field.steps:
                steps.append((step.action, name, step.fact.id, step.place, step.told_before))
                size += _BYTES_OF_A_STEP + len(str(step.fact.value).encode())
        numbered = ((change, number, count, *step) for count, step in enumerate(steps))
        self._db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?)", numbered)
        return size

    def _trim(self, newest: int, total: int) -> None:
        """The oldest changes go, with the facts that they removed. What was private is kept, so
        that an old file can't publish it."""
        query = "SELECT change FROM events WHERE change > ? AND bytes_so_far > ? LIMIT 1"
        (first,) = self._db.execute(query, (newest - MAX_CHANGES, total - MAX_BYTES)).fetchone()
        if first > self._oldest_change():
            for table in _TABLES:
                self._db.execute(f"DELETE FROM {table} WHERE change < ?", (first,))
            self._db.execute("DELETE FROM facts WHERE removed_by < ? AND NOT was_private", (first,))

    def take_back(self, last_kept: int) -> None:
        """For the changes of a save that could not be finished."""
        people = self._facts.people
        for event in list(self._events("entries.change > ?", last_kept)):
            for step in event.having("restored"):
                self._facts.save(step.fact._replace(removed_by=last_kept))
            for step in event.having("removed", "replaced"):
                self._facts.save(step.fact._replace(removed_by=None, became=None))
            self._facts.delete([step.fact for step in event.having(*NEW)])
            for entry in event.entries:
                gone_by = None if entry.existed else last_kept
                people.put(people[entry.person]._replace(gone_by=gone_by))
            for merge in reversed(self.merges(event.change)):
                holder = merge.holder if merge.is_parting else None
                people.put(people[merge.mover]._replace(merged_into=holder))
        self._db.execute("DELETE FROM facts WHERE removed_by > ?", (last_kept,))
        for table in _TABLES:
            self._db.execute(f"DELETE FROM {table} WHERE change > ?", (last_kept,))

    def erase(self, people: Collection[int], gone: Collection[int], cut: Collection[int]) -> None:
        """Deletes the rows of those people, and the steps of the facts that are `gone`. Their
        changes, and those of the facts that have been `cut`, can't be undone any more."""
        theirs = f"FROM entry_changes WHERE person IN {among(people)}"
        for statement in (
            f"UPDATE events SET is_erased = 1 WHERE change IN (SELECT change {theirs}"
            f" UNION SELECT change FROM steps WHERE fact IN {among([*gone, *cut])})",
            f"DELETE FROM steps WHERE fact IN {among(gone)}",
            f"DELETE FROM steps WHERE (change, entry) IN (SELECT change, number {theirs})",
            f"DELETE {theirs}",
            f"DELETE FROM merges WHERE mover IN {among(people)} OR holder IN {among(people)}",
        ):
            self._db.execute(statement)

    def event(self, change: int) -> Event | None:
        return next(self._events("entries.change = ?", change), None)

    def events(self, target: str | None = None, before: int = ALL) -> Iterator[Event]:
        """Newest first. With a target, only what they did to that person, under any id."""
        return self._events(f"entries.change < ? AND {self._concerns(target)}", before)

    def events_of(self, changes: Collection[int]) -> Iterator[Event]:
        """Newest first, and whole."""
        return self._events(f"entries.change IN {among(changes)}")

    def timeline(self, most: int, before: int, target: str | None = None) -> list[tuple[int, int]]:
        """The time and number of the last changes before that one, or of a person's, newest first.
        No step is read."""
        query = f"""
            SELECT DISTINCT at, change FROM entry_changes AS entries JOIN events USING (change)
            WHERE change < ? AND {self._concerns(target)} AND at BETWEEN 0 AND {LAST_SECOND}
            ORDER BY change DESC LIMIT ?
        """
        return self._db.execute(query, (before, most)).fetchall()

    def values_of(self, fact: Fact) -> list[tuple[int, Any]]:
        """When a single value such as a closeness was set, and to what, oldest first. It goes back
        through the values that this one has replaced. The time is 0 before history."""
        query = """
            WITH RECURSIVE chain (id, earlier, at, value) AS (
                SELECT id, replaces, learned_at, value FROM facts WHERE id = ?
                UNION ALL SELECT facts.id, replaces, learned_at, facts.value
                FROM facts JOIN chain ON facts.id = chain.earlier AND facts.id < chain.id
            )
            SELECT at, value FROM chain ORDER BY id
        """
        return [(at, loaded(value)) for at, value in self._db.execute(query, (fact.id,)).fetchall()]

    def earlier_wordings(self, fact: Fact, audience: Audience) -> list[Fact]:
        """The facts that it replaces, newest first, without those that say the same."""
        earlier = self._facts.earlier_forms_of(fact)
        others = (other for other in earlier if digest_of(other.value) != digest_of(fact.value))
        return [other for other in others if audience.may_see(self._facts.is_secret(other))]

    def events_after(self, change: int) -> Iterator[Event]:
        return self._events("entries.change > ?", change)

    def target_of(self, person: int) -> str:
        """Their id of today, or their last."""
        return self._facts.people.today(person).name

    def merges(self, change: int | None = None) -> list[Merge]:
        """Oldest first. Those of one change, or all."""
        query = "SELECT * FROM merges WHERE ?1 IS NULL OR change = ?1 ORDER BY rowid"
        return list(map(Merge._make, self._db.execute(query, (change,))))

    def undoes(self, change: int | None) -> int | None:
        """The change that it undid, if it is an undo."""
        row = self._db.execute("SELECT undoes FROM events WHERE change = ?", (change,)).fetchone()
        return row[0] if row else None

    def undone_by(self, change: int) -> int | None:
        """The undo of that change, unless that has been undone in its turn."""
        undos = self._db.execute("SELECT change, undoes FROM events WHERE undoes >= ?", (change,))
        standing: dict[int, int] = {}  # by the change that each undoes
        for undo, undone in sorted(undos, reverse=True):
            if undo not in standing:
                standing[undone] = undo
        return standing.get(change)

    def facts(self, ids: Iterable[int]) -> list[Fact]:
        """Those that have not been erased, held or not."""
        return [fact for fact in map(self._facts.get, ids) if fact]

    def removed_values(self) -> list[Removal]:
        """Of profiles, oldest first."""
        return self._removals(f"facts.field = '{PROFILE}' AND undoes IS NULL")

    def removed_since(self, since: float) -> list[Removal]:
        """The items that were removed, reworded or undone, oldest first."""
        lists = ", ".join(f"'{name}'" for name in FACT_LISTS)
        return self._removals(f"facts.field IN ({lists}) AND at >= ?", since)

    def _removals(self, where: str, *values: object) -> list[Removal]:
        query = f"""
            SELECT at, {FACT_COLUMNS} FROM facts JOIN events ON events.change = facts.removed_by
            WHERE {where} AND NOT was_private AND NOT is_unapplied
            AND digest IS NOT (SELECT digest FROM facts AS later WHERE later.id = facts.became)
            ORDER BY removed_by, facts.id
        """
        found = [(row[0], fact_in(row[1:])) for row in self._db.execute(query, values).fetchall()]
        return [Removal(self.target_of(f.person), f, at) for at, f in found]

    def public_stamp(self, target: str) -> object:
        """The `updated_at` that a target would have if it had been told no secret. None if its
        history doesn't say."""
        stamp = None
        for _, entry in self._changes_under(target):
            if entry.old_stamp is not None or entry.new_stamp is not None:
                if not all(map(is_private, entry.fields)):
                    return entry.new_stamp
                stamp = entry.old_stamp
        return stamp

    def versions(
        self, store: Entries, target: str
    ) -> Iterator[tuple[Event, EntryChange, Entry | None]]:
        """Each change under that id, newest first, with the entry as it was before."""
        version = entry_of(store, target)
        for event, entry in self._changes_under(target):
            version = entry.before(version)
            yield event, entry, version

    def change_that_gave(self, target: str, stamp: object) -> int:
        """The change that gave the target that `updated_at`, or 0. Whoever has the stamp read the
        file after it. One that an editor typed proves nothing: it may not have reloaded since."""
        bearing = self._bearing(target, stamp)
        return max((change for change, is_given in bearing if is_given), default=0)

    def change_that_issued(self, target: str, stamp: object) -> int:
        """The same, but 0 unless the stamp was new then: an import may bring an old one back."""
        change, is_given = min(self._bearing(target, stamp), default=(0, False))
        return change if is_given else 0

    def stamps_of(self, people: Collection[int]) -> list[object]:
        query = f"SELECT old_stamp, new_stamp FROM entry_changes WHERE person IN {among(people)}"
        return [loaded(stamp) for pair in self._db.execute(query).fetchall() for stamp in pair]

    def _bearing(self, target: str, stamp: object) -> list[tuple[int, bool]]:
        """The changes that set or replaced that stamp, and whether we gave it in each."""
        query = f"""
            SELECT change, new_stamp IS ?1 AND source != 'hand edit'
            FROM entry_changes JOIN events USING (change)
            WHERE {self._is_under(target)} AND ?1 IN (old_stamp, new_stamp) AND NOT is_from_saved
        """
        return self._db.execute(query, (stored(stamp),)).fetchall() if stamp else []

    def time_of_edit(self, saved_at: float) -> int:
        """Between the last change and now, whatever a restored file or a wrong clock says."""
        newest = next(self.events(), None)
        return min(now(), max(int(saved_at), newest.at if newest else 0))

    def is_trimmed(self) -> bool:
        return self._oldest_change() > 1

    def _oldest_change(self) -> int:
        return int(self._db.execute("SELECT min(change) FROM events").fetchone()[0] or 0)

    def _concerns(self, target: str | None) -> str:
        if target is None:
            return "1"
        people = self._facts.people
        wanted = people.known_as(target) | {bearer.id for bearer in people.bearers(target)}
        return f"+entries.person IN {among(wanted)}"  # with the plus, SQLite needn't sort them

    def _is_under(self, target: str) -> str:
        return f"person IN {among(bearer.id for bearer in self._facts.people.bearers(target))}"

    def _changes_under(self, target: str) -> Iterator[tuple[Event, EntryChange]]:
        events = self._events(f"entries.{self._is_under(target)}")
        return ((event, entry) for event in events for entry in event.entries)

    def _events(self, where: str, *values: object) -> Iterator[Event]:
        merges: dict[int, list[Merge]] = {}
        for merge in self.merges():
            merges.setdefault(merge.change, []).append(merge)
        rows = self._db.execute(_EVENTS.format(where=where), values)
        self._readings.add(rows)
        for head, of_event in groupby(rows, lambda row: row[_EVENT]):
            event = _event(*head)
            by_person: dict[int, EntryChange] = {}
            for (person, is_from_saved, *rest), of_entry in groupby(of_event, lambda r: r[_ENTRY]):
                entry = self._entry(person, *rest)
                for row in of_entry:
                    self._read_step(entry, row[_STEP])
                if is_from_saved and person in by_person:
                    by_person[person].from_saved = entry
                else:
                    by_person[person] = entry
            for merge in merges.get(event.change, ()):
                self._name_merge(merge, by_person)
            event.entries = list(by_person.values())
            yield event

    def _entry(self, person: int, existed: int, exists: int, old: Any, new: Any) -> EntryChange:
        name = self._facts.people[person].name
        return EntryChange(person, name, bool(existed), bool(exists), loaded(old), loaded(new))

    def _read_step(self, entry: EntryChange, row: tuple[Any, ...]) -> None:
        action, name, place, told_before = row[:4]
        if action is None:
            return  # only its stamp moved
        field = entry.fields.setdefault(name, FieldChange())
        if action == _MADE_LIST:
            field.made_list = True
        elif action == _DROPPED_LIST:
            field.dropped_list = True
        elif action in _ACTIONS and isinstance(name, str) and isinstance(place, int | None):
            fact = fact_in(row[4:])
            field.steps.append(Step(action, fact, place, self._facts.is_secret(fact), told_before))
        else:
            raise DamagedLedgerError("its history can't be read")

    def _name_merge(self, merge: Merge, entries: dict[int, EntryChange]) -> None:
        people = self._facts.people
        if not merge.is_parting and merge.mover in entries:
            entries[merge.mover].merged_into = people[merge.holder].name
            entries[merge.mover].is_merge_asked = bool(merge.is_asked)
        if not merge.is_parting and merge.holder in entries:
            entries[merge.holder].merged_from = people[merge.mover].name
            entries[merge.holder].is_merge_asked = bool(merge.is_asked)


def _event(change: int, at: Any, source: Any, undoes: Any, is_erased: int) -> Event:
    is_sound = isinstance(at, int) and 0 <= at < LAST_SECOND and isinstance(undoes, int | None)
    if not is_sound or source not in _SOURCES:
        raise DamagedLedgerError("its history can't be read")
    return Event(change, at, source, undoes, bool(is_erased))
