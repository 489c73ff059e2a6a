"""The ledger: one SQLite file. Whatever is changed in it lands together, at `commit`."""

import errno
import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ..intake.matcher import meaning_of, told_again
from ..model.audience import with_secrets_kept
from ..model.change import Change, Source, Spot
from ..model.delta import deltas_between
from ..model.errors import RelationsError
from ..model.event import Event
from ..model.fact import Facts
from ..model.store import EMPTY, Entries, Version, now, revision_of
from . import migration, schema
from .errors import DamagedLedgerError
from .facts import FactTable
from .files import Files
from .history import History
from .recorder import Record, Recorder
from .state import State
from .tombstones import ErasedItems, Stamps

COMMIT_SECONDS = 0.2  # SQLite shuts readers out while a commit is being flushed
_MOST_CHANGES = 2**53


class Checkpoint(NamedTuple):
    state: State
    contents: list[tuple[str, bytes]]


def state_in(files: Files) -> State:
    """Without the lock, and without a migration. It makes a call wait only for a moment."""
    with closing(sqlite3.connect(files.ledger, COMMIT_SECONDS)) as db:
        return _read_state(db) if _checked_format(db, files.ledger) else State()


def _checked_format(db: sqlite3.Connection, name: object) -> int:
    if (found := schema.format_of(db)) > schema.FORMAT:
        raise RelationsError(
            f"{name} has format {found}, and this release reads up to {schema.FORMAT}. "
            "Upgrade it. Nothing was changed."
        )
    return found


def _give_up_if_locked(status: int, remaining: int, total: int) -> None:
    """`backup` would wait for ever."""
    if status == sqlite3.SQLITE_BUSY:
        raise OSError(errno.ENOLCK, "the ledger is locked")


def _read_state(db: sqlite3.Connection) -> State:
    try:
        if schema.format_of(db) < schema.FORMAT:
            return migration.state_in(db)
        row = db.execute("SELECT json FROM state").fetchone()
        return State.of(json.loads(row[0])) if row else State()
    except (LookupError, TypeError, ValueError) as error:
        raise DamagedLedgerError("its state can't be read") from error


def _part_of(store: Entries, targets: set[str]) -> Entries:
    return {target: entry for target, entry in store.items() if target in targets}


class Ledger:
    state: State  # as last committed

    def __init__(self, db: sqlite3.Connection) -> None:
        """It closes the connection when it is closed. See `open` and `copy_of`."""
        self._db = db
        self._versions = {EMPTY.revision: EMPTY}  # those checked or made through this connection
        self.facts = FactTable(db)
        self.history = History(db, self.facts)
        self.stamps = Stamps(db)
        self.erased_items = ErasedItems(db)

    @classmethod
    def open(cls, files: Files) -> "Ledger":
        """Under the lock. A new file or one of an older format is brought to today's."""
        if not files.ledger.exists():
            files.write(files.ledger, b"", keep_writable=True)
        ledger = cls(sqlite3.connect(files.ledger))  # by path: SQLite refuses a Windows share's URI
        try:
            found = _checked_format(ledger._db, files.ledger)
            ledger._set_up_writing()
            ledger._load(found)
        except BaseException:
            ledger.close()
            raise
        return ledger

    @classmethod
    def copy_of(cls, files: Files | None, commit_seconds: float = COMMIT_SECONDS) -> "Ledger":
        """One moment of it, in memory. No call waits for that, and what is done to it is lost.
        It is empty if there is no file."""
        ledger = cls(sqlite3.connect(":memory:"))
        try:
            found = 0
            if files and files.ledger.exists():
                with closing(sqlite3.connect(files.ledger, commit_seconds)) as file:
                    # `backup` would wait for ever, so a read that doesn't first holds the file.
                    file.execute("BEGIN")
                    found = _checked_format(file, files.ledger)
                    file.backup(ledger._db)
            if 0 < found < schema.FORMAT:
                ledger._db.deserialize(cls._migrated(ledger._db.serialize()))
                found = schema.FORMAT
            ledger._db.execute("PRAGMA temp_store = MEMORY")
            ledger._load(found)
        except BaseException:
            ledger.close()
            raise
        return ledger

    @staticmethod
    @lru_cache(maxsize=8)
    def _migrated(old: bytes) -> bytes:
        """A year's history takes seconds, and each read looks at an idle sibling's again."""
        with closing(Ledger(sqlite3.connect(":memory:"))) as ledger:
            ledger._db.deserialize(old)
            ledger._db.execute("PRAGMA temp_store = MEMORY")
            ledger._load(schema.format_of(ledger._db))
            return ledger._db.serialize()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Ledger":
        """In memory, and verified. The bytes may come from anywhere, so only rows are taken."""
        ledger = cls(sqlite3.connect(":memory:"))
        try:
            with closing(sqlite3.connect(":memory:")) as source:
                source.deserialize(data or b"\0")  # an empty one would be a MemoryError
                found = _checked_format(source, "A ledger in the backup")
                ledger._db.execute("PRAGMA temp_store = MEMORY")
                schema.copy_rows(source, ledger._db)
            ledger._load(found)
            ledger.verify()
        except BaseException:
            ledger.close()
            raise
        return ledger

    def to_bytes(self) -> bytes:
        """Of one that is in memory, as last committed."""
        self.vacuum()
        return self._db.serialize()

    def overwrite(self, other: "Ledger") -> None:
        """In one transaction. The other must be opened anew."""
        self.vacuum()
        other._db.execute("PRAGMA journal_mode = DELETE")
        self._db.backup(other._db, progress=_give_up_if_locked)

    def close(self) -> None:
        self.history.stop_reading()
        self._db.close()

    def _set_up_writing(self) -> None:
        db = self._db
        db.execute("PRAGMA temp_store = MEMORY")  # no text of ours in the system's temp folder
        db.execute("PRAGMA secure_delete = OFF")  # it would triple the writes; forgetting vacuums
        db.execute("PRAGMA fullfsync = ON")  # on macOS, plain fsync stops at the drive's cache
        # As safe as the default, without making and deleting a journal for each commit.
        db.execute("PRAGMA journal_mode = PERSIST")

    def _load(self, found_format: int) -> None:
        """One transaction changes the format, so a kill leaves the file in one or the other."""
        self.state = _read_state(self._db) if found_format else State()
        if found_format == schema.FORMAT:
            return
        self._db.execute("BEGIN")
        schema.create(self._db)
        state = self.state
        if found_format:
            state = migration.migrate(self._db, self.facts, self.history, state, self.current.store)
        self.commit(state)

    def adopt(self, store: Entries, state: State) -> State:
        """For a ledger that has no facts: a store from before history."""
        for target, delta in deltas_between({}, store).items():
            person = self.facts.people.add(target)
            for name, placed in delta.came():
                self.facts.add_undated(person.id, name, placed)
        return replace(state, history_began_at=now())

    def record(
        self, before: Entries, change: Change, source: Source, state: State
    ) -> tuple[Entries, State]:
        """Writes its facts and its event. Returns the store and the state that go with those."""
        unstamped = with_secrets_kept(before, change.store)
        meaning = change.meaning or meaning_of(deltas_between(before, unstamped))
        if source == "board":
            meaning = replace(meaning, told_anew=set(told_again(before, unstamped)))
        store = self.stamps.move(unstamped, change.stamps)
        deltas = deltas_between(before, store)
        edited = change.saved.keys() & store.keys() & {*deltas, *change.lost}
        from_saved = deltas_between(_part_of(change.saved, edited), _part_of(store, edited))
        record = Record(deltas, meaning, change.lost, from_saved, change.written_at)
        if not record.targets:
            return store, state
        event = Event(state.last_change + 1, change.at or now(), source, meaning.undoes, False)
        Recorder(self.facts, self.history, event, record).write()
        began_at = state.history_began_at or event.at
        return store, replace(state, last_change=event.change, history_began_at=began_at)

    def held_facts(self, state: State) -> Facts:
        people = self.facts.people
        targets = {person.id: people.today(person.id).name for person in people}
        held = [(targets.get(fact.person, ""), fact) for fact in self.facts.held()]
        return Facts(held, state.history_began_at, self.history.removed_values())

    def holds(self, revision: str) -> bool:
        query = "SELECT 1 FROM contents WHERE revision = ?"
        return self._db.execute(query, (revision,)).fetchone() is not None

    def content(self, revision: str) -> Version:
        if revision not in self._versions:
            query = "SELECT CAST(data AS BLOB) FROM contents WHERE revision = ?"
            (data,) = self._db.execute(query, (revision,)).fetchone() or [None]
            if data is None or revision_of(data) != revision:
                raise DamagedLedgerError("its content fails the checksum")
            self._versions[revision] = Version(json.loads(data), data, revision)
        return self._versions[revision]

    @property
    def current(self) -> Version:
        """As last committed."""
        return self.content(self.state.current or EMPTY.revision)

    def keep(self, version: Version) -> str:
        """Hold the content for as long as the state refers to it. Returns its revision."""
        if version.revision != self.state.current:
            self._versions[version.revision] = version
            self._db.execute(
                "INSERT OR IGNORE INTO contents VALUES (?, ?)", (version.revision, version.data)
            )
            self.note_held(version.revision)
        return version.revision

    def note_held(self, revision: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO revisions VALUES (?)", (revision,))

    def has_held(self, revision: str) -> bool:
        query = "SELECT 1 FROM revisions WHERE revision = ?"
        return self._db.execute(query, (revision,)).fetchone() is not None

    def unfinished_pull(self) -> tuple[str, bytes]:
        """The revision of a board's file, and as much of its start as has been read."""
        query = "SELECT revision, CAST(data AS BLOB) FROM unfinished_pull WHERE data NOT NULL"
        revision, data = self._db.execute(query).fetchone() or ("", b"")
        return revision, data

    def set_unfinished_pull(self, revision: str = "", data: bytes = b"") -> None:
        self._db.execute("DELETE FROM unfinished_pull")
        if data:
            self._db.execute("INSERT INTO unfinished_pull VALUES (?, ?)", (revision, data))

    def commit(self, state: State) -> None:
        """Writes nothing if nothing has changed."""
        if state == self.state and not self._db.in_transaction:
            return
        self._db.execute("REPLACE INTO state VALUES (1, ?)", (state.to_json(),))
        held = [state.current, *state.board.contents]
        marks = ", ".join("?" * len(held))
        self._db.execute(f"DELETE FROM contents WHERE revision NOT IN ({marks})", held)
        self._db.commit()
        self.state = state

    def roll_back(self) -> None:
        if self._db.in_transaction:
            self._db.rollback()
            self.facts.reload_people()

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.state, self._db.execute("SELECT * FROM contents").fetchall())

    def restore(self, checkpoint: Checkpoint) -> None:
        """Take back the commits since the checkpoint."""
        self._db.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?)", checkpoint.contents)
        self.history.take_back(checkpoint.state.last_change)
        self.commit(checkpoint.state)

    def vacuum(self) -> None:
        """Drop the free pages and the journal, which still hold deleted text."""
        self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.execute("VACUUM")

    def verify(self) -> None:
        """Read all of it, and raise what any later call could."""
        schema.check_pages(self._db)
        state = self.state
        for seen in (state.board.base, state.board.sent):
            self.content(seen.content if seen else EMPTY.revision)
        self.has_held(state.current)
        self.unfinished_pull()
        self.stamps.verify()
        self.facts.verify()
        newest = max((event.change for event in self.history.events()), default=0)
        if not newest <= state.last_change < _MOST_CHANGES:
            raise DamagedLedgerError("its history doesn't fit its state")
        held = {Spot.of(target, fact.field, fact.value) for target, fact in self.held_facts(state)}
        deltas = deltas_between({}, self.current.store).items()
        stored = {Spot.of(t, name, v) for t, delta in deltas for name, (_, v) in delta.came()}
        if held != stored:
            raise DamagedLedgerError("its facts don't fit its content")
