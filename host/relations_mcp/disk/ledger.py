"""The ledger: one SQLite file. Whatever is changed here lands together, at `commit`."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass
from typing import NamedTuple

from ..content.entry import entry_of, instant
from ..content.version import EMPTY, Entries, Version, recall, revision_of
from ..errors import RelationsError
from ..pairing import Pairing
from .files import Files

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE state (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
CREATE TABLE contents (revision TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE revisions (revision TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE tombstones (id_hash TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE history (
    change INTEGER NOT NULL, at INTEGER NOT NULL, source TEXT NOT NULL, undoes INTEGER,
    target TEXT NOT NULL, delta TEXT NOT NULL, bytes_so_far INTEGER NOT NULL
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Seen(NamedTuple):
    """A state of the board's file."""

    revision: str
    # The revision of what we hold of it. It differs if the file is in another layout, if an entry
    # has been forgotten since, or if we never had it.
    content: str


@dataclass
class State:
    current: str = ""  # empty in a new ledger
    last_change: int = 0
    last_change_before_forget: int = 0
    owner_id: str = "owner"  # the server's, for a CLI that runs without its environment
    # The copy that the last save set out to replace: its checksum, and the last change in it.
    replaces: str = ""
    replaces_change: int = 0
    board: str = ""  # the id of the board that `base` and `sent` belong to
    base: Seen | None = None
    sent: Seen | None = None
    pairing: Pairing | None = None
    silent_port: str = ""
    silent_since: float = 0

    @classmethod
    def from_json(cls, text: str) -> "State":
        state = cls(**json.loads(text))
        state.base = state.base and Seen(*state.base)
        state.sent = state.sent and Seen(*state.sent)
        state.pairing = state.pairing and Pairing(*state.pairing)
        return state


class DamagedLedgerError(Exception):
    pass


def is_damage(error: Exception) -> bool:
    """Tells a ledger that is beyond use from a disk that is full, locked or read-only."""
    if isinstance(error, sqlite3.DatabaseError):
        # Without a code, it is stored text that isn't UTF-8. SQLITE_ERROR is a missing table.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
    return isinstance(error, DamagedLedgerError)


class Ledger:
    def __init__(self, files: Files, *, read_only: bool = False) -> None:
        if not read_only and not files.ledger.exists():
            files.write(files.ledger, b"", keep_writable=True)
        uri = files.ledger.as_uri() + ("?mode=ro" if read_only else "")
        self.db = sqlite3.connect(uri, uri=True)
        self._stored = ""
        try:
            (version,) = self.db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise RelationsError(
                    f"{files.ledger} has format {version}, and this release reads up to {FORMAT}. "
                    "Upgrade it. Nothing was changed."
                )
            # Wiping each freed page would triple the writes. Forgetting vacuums instead.
            self.db.execute("PRAGMA secure_delete = OFF")
            if not read_only:
                # As safe as the default, without making and deleting a journal for each commit.
                self.db.execute("PRAGMA journal_mode = PERSIST")
            if not version and not read_only:
                self.db.executescript(_SCHEMA)
            self.state = self._read_state() if version else State()
        except BaseException:
            self.db.close()
            raise

    def close(self) -> None:
        self.db.close()

    def _read_state(self) -> State:
        row = self.db.execute("SELECT json FROM state").fetchone()
        if not row:
            return State()
        self._stored = row[0]
        try:
            return State.from_json(row[0])
        except (TypeError, ValueError) as error:
            raise DamagedLedgerError("its state can't be read") from error

    def content(self, revision: str) -> Version:
        if version := EMPTY if revision == EMPTY.revision else recall(revision):
            return version
        query = "SELECT CAST(data AS BLOB) FROM contents WHERE revision = ?"
        row = self.db.execute(query, (revision,)).fetchone()
        if not row or revision_of(row[0]) != revision:
            raise DamagedLedgerError("its content fails the checksum")
        return Version.of(json.loads(row[0]))

    def keep(self, version: Version) -> str:
        """Hold the content for as long as the state refers to it. Returns its revision."""
        self.db.execute(
            "INSERT OR IGNORE INTO contents VALUES (?, ?)", (version.revision, version.data)
        )
        self.note_held(version.revision)
        return version.revision

    def note_held(self, revision: str) -> None:
        self.db.execute("INSERT OR IGNORE INTO revisions VALUES (?)", (revision,))

    def has_held(self, revision: str) -> bool:
        query = "SELECT 1 FROM revisions WHERE revision = ?"
        return self.db.execute(query, (revision,)).fetchone() is not None

    def forgotten_at(self, target: str) -> float | None:
        query = "SELECT at FROM tombstones WHERE id_hash = ?"
        row = self.db.execute(query, (_id_hash(target),)).fetchone()
        return float(row[0]) if row else None

    def without_forgotten(self, store: Entries) -> Entries:
        def is_forgotten(target: str) -> bool:
            updated, forgotten = instant(entry_of(store, target)), self.forgotten_at(target)
            return updated is not None and forgotten is not None and updated <= forgotten

        return {target: entry for target, entry in store.items() if not is_forgotten(target)}

    def set_tombstone(self, target: str, at: float) -> None:
        self.db.execute("REPLACE INTO tombstones VALUES (?, ?)", (_id_hash(target), at))

    def lift_tombstone(self, target: str) -> None:
        self.db.execute("DELETE FROM tombstones WHERE id_hash = ?", (_id_hash(target),))

    def commit(self) -> None:
        """Writes nothing if nothing has changed."""
        state = self.state
        text = json.dumps(vars(state))
        if text != self._stored or self.db.in_transaction:
            self.db.execute("REPLACE INTO state VALUES (1, ?)", (text,))
            held = [seen.content if seen else "" for seen in (state.base, state.sent)]
            self.db.execute(
                "DELETE FROM contents WHERE revision NOT IN (?, ?, ?)", (state.current, *held)
            )
            self.db.commit()
            self._stored = text

    def vacuum(self) -> None:
        """Drop the free pages and the journal, which still hold deleted text."""
        self.db.execute("PRAGMA journal_mode = DELETE")
        self.db.execute("PRAGMA temp_store = MEMORY")
        self.db.execute("VACUUM")


def _id_hash(target: str) -> str:
    return hashlib.sha256(target.encode()).hexdigest()
