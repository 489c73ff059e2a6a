"""The ledger: one SQLite file. Whatever is changed in it lands together, at `commit`."""

import json
import sqlite3
from typing import NamedTuple

from ..model.errors import RelationsError
from ..model.version import EMPTY, Version, revision_of
from . import schema
from .erased_items import ErasedItems
from .files import Files
from .history import History
from .learned import Learned
from .stamps import Stamps
from .state import State
from .trouble import DamagedLedgerError


class Snapshot(NamedTuple):
    state: State
    contents: list[tuple[str, bytes]]


class Ledger:
    def __init__(
        self, files: Files, *, read_only: bool = False, db: sqlite3.Connection | None = None
    ) -> None:
        """`db` stands in for the file's own connection, and is closed with the ledger."""
        if not read_only and not files.ledger.exists():
            files.write(files.ledger, b"", keep_writable=True)
        # By path: SQLite refuses the URI of a Windows share.
        self._db = db or sqlite3.connect(files.ledger)
        self._versions = {EMPTY.revision: EMPTY}  # those checked or made through this connection
        self.history = History(self._db)
        self.learned = Learned(self._db, self.history)
        self.stamps = Stamps(self._db)
        self.erased_items = ErasedItems(self._db)
        try:
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > schema.FORMAT:
                raise RelationsError(
                    f"{files.ledger} has format {version}, and this release reads up to "
                    f"{schema.FORMAT}. Upgrade it. Nothing was changed."
                )
            self._prepare(is_new=not version, read_only=read_only)
            self.state = self._read_state()  # as last committed
        except BaseException:
            self._db.close()
            raise

    def close(self) -> None:
        self._db.close()

    def _prepare(self, is_new: bool, read_only: bool) -> None:
        db = self._db
        db.execute("PRAGMA temp_store = MEMORY")  # no text of ours in the system's temp folder
        db.execute("PRAGMA secure_delete = OFF")  # it would triple the writes; forgetting vacuums
        db.execute("PRAGMA fullfsync = ON")  # on macOS, plain fsync stops at the drive's cache
        if not read_only:
            # As safe as the default, without making and deleting a journal for each commit.
            db.execute("PRAGMA journal_mode = PERSIST")
        schema.complete(db, is_new=is_new, only_in_memory=read_only)

    def _read_state(self) -> State:
        first = self._db.execute("SELECT json FROM state").fetchone()
        later = self._db.execute("SELECT json FROM more_state").fetchone()
        return State.from_json(first[0], later[0] if later else "{}") if first else State()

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
        first, later = state.to_json()
        self._db.execute("REPLACE INTO state VALUES (1, ?)", (first,))
        self._db.execute("REPLACE INTO more_state VALUES (1, ?)", (later,))
        held = [state.current, *state.board.contents]
        marks = ", ".join("?" * len(held))
        self._db.execute(f"DELETE FROM contents WHERE revision NOT IN ({marks})", held)
        self._db.commit()
        self.state = state

    def roll_back(self) -> None:
        self._db.rollback()

    def snapshot(self) -> Snapshot:
        return Snapshot(self.state, self._db.execute("SELECT * FROM contents").fetchall())

    def restore(self, snapshot: Snapshot) -> None:
        """Take back the commits since the snapshot."""
        self._db.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?)", snapshot.contents)
        self.history.erase_after(snapshot.state.last_change)
        self.commit(snapshot.state)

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
        self.history.verify(self.current.store)
