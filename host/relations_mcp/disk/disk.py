"""The host copy and the ledger, held under the lock and kept in step with each other.

A save writes the temp file, commits the ledger, checks that nobody has edited the copy, and
renames. After a crash, a temp file that matches the ledger is a rename still owed.
"""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ..content.delta import deltas_between
from ..content.entry import Entry, entry_of, now, stamped
from ..content.merge import merge
from ..content.parse import Parsed, UnreadableError, parse
from ..content.text import listing
from ..content.version import EMPTY, Entries, Version, revision_of
from ..settings import Settings
from .aside import Aside, Kind
from .edits import interpret
from .files import Files, read_if_there, rename
from .history import History, Source
from .ledger import Ledger, Seen
from .lock import Lock

_EDITOR_SECONDS = 0.25


def parse_unledgered(files: Files, data: bytes | None) -> Parsed:
    """The copy, when there is nothing to rebuild it from."""
    try:
        return parse(data) if data and data.strip() else Parsed(EMPTY)
    except UnreadableError as error:
        raise UnreadableError(
            f"{files.copy} can't be read: {error}. The file is untouched; mend it or move it away."
        ) from None


class Disk:
    """Use it with `lock` held: `open`, then `close`."""

    ledger: Ledger
    history: History
    current: Version

    def __init__(self, settings: Settings, files: Files, lock: Lock, notices: list[str]) -> None:
        self.settings = settings
        self.files = files
        self.notices = notices
        self.aside = Aside(files)
        self.board_is_listening = False  # lets a save also note that it is about to be sent
        self._lock = lock
        self._copy_checksum = ""
        self._copy_change = 0

    def open(self) -> None:
        """Read the ledger, and take in whatever happened to the copy since the last call."""
        if not self.files.ledger.exists():
            parse_unledgered(self.files, self._read_copy())
        self.ledger = Ledger(self.files)
        self.history = History(self.ledger)
        self._take_in()

    def close(self) -> None:
        if hasattr(self, "ledger"):
            self.ledger.close()

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let other calls in during a long transfer."""
        self.ledger.commit()
        self.close()
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire()
            self.open()

    def save(
        self,
        store: Entries,
        source: Source | None,
        *,
        lost: Mapping[str, Entry] = {},
        saved: Entries | None = None,
        undoes: int | None = None,
    ) -> None:
        """Make `store` current. Without a source, history doesn't record it."""
        version = Version.of(store)
        state = self.ledger.state
        rewrites_copy = version.revision != self._copy_checksum
        if rewrites_copy:
            self.files.write(self.files.temp, version.data)
            state.replaces, state.replaces_change = self._copy_checksum, self._copy_change
        if source:
            deltas = deltas_between(self.current.store, store, lost, saved)
            self.history.record(deltas, source, undoes)
        if version.revision != state.current:
            state.current = self.ledger.keep(version)
            if self.board_is_listening:
                state.sent = Seen(version.revision, version.revision)
        self.ledger.commit()
        self.current = version
        if rewrites_copy:
            if _checksum(self.files.read_copy()) != self._copy_checksum:
                self._take_in()
                return
            self._replace_copy()
        else:
            self._copy_change = state.last_change

    def discard_stale_temp(self) -> None:
        """One from a save that crashed before its commit."""
        if self._copy_checksum == self.current.revision:
            self.files.temp.unlink(missing_ok=True)

    def stamp(self, store: Entries, targets: Iterable[str]) -> Entries:
        """Move `updated_at`, past any tombstone: a merge would skip an entry at or before it."""
        store = dict(store)
        for target in targets:
            earliest = (self.ledger.forgotten_at(target) or 0) + 1
            store[target] = stamped(entry_of(store, target) or {}, max(now(), earliest))
        return store

    def set_aside(self, kind: Kind, store: Entries) -> str:
        """Keep a version, and return the command that makes it current."""
        path = self.aside.keep(kind, Version.of(self.ledger.without_forgotten(store)).data)
        return f"`{self.settings.command('import', '--replace', path)}`"

    def keep_original(self, where: Path | str, parsed: Parsed, data: bytes) -> None:
        """Keep bytes that say more than their store does, unless they hold a forgotten entry."""
        store = parsed.version.store
        if parsed.repair and len(self.ledger.without_forgotten(store)) == len(store):
            path = self.aside.keep("original", data)
            self.notices.append(f"{where} had {parsed.repair}. It is kept as it was at {path}.")

    def _replace_copy(self) -> None:
        """The ledger has the change by now, so a failure here only leaves the rename owed."""
        try:
            rename(self.files.temp, self.files.copy)
        except OSError as error:
            self.notices.append(
                f"{self.files.copy} can't be replaced just now ({error.strerror}). The ledger has "
                "every change, and the next call tries again."
            )
            return
        self._copy_checksum = self.current.revision
        self._copy_change = self.ledger.state.last_change

    def _read_copy(self) -> bytes | None:
        data = self.files.read_copy()
        self._copy_checksum = _checksum(data)
        return data

    def _take_in(self) -> None:
        state = self.ledger.state
        data = self._read_copy()
        self._copy_change = state.last_change
        if not state.current:
            parsed = parse_unledgered(self.files, data)
            self.keep_original(self.files.copy, parsed, data or b"")
            self.save(parsed.version.store, None)
            return
        self.current = self.ledger.content(state.current)
        if self._copy_checksum == state.current:
            return
        if _checksum(read_if_there(self.files.temp)) == state.current:
            self._copy_change = state.replaces_change
            if self._copy_checksum == state.replaces:
                self._replace_copy()
                return
        self._take_in_edit(data)

    def _take_in_edit(self, data: bytes | None) -> None:
        copy = self.files.copy
        try:
            parsed = parse(data or b"")
        except UnreadableError as error:
            # An editor that saves in place leaves the file missing or partial for a moment.
            time.sleep(_EDITOR_SECONDS)
            if self.files.read_copy() != data:
                self._take_in()
                return
            cause = "was missing"
            if data is not None:
                path = self.aside.keep_file("unreadable", copy, data)
                cause = f"could not be read ({error}), is set aside at {path},"
            self.save(self.current.store, None)
            self.notices.append(f"{copy} {cause} and was rebuilt from the ledger.")
            return
        self.keep_original(copy, parsed, data or b"")
        self._merge_edit(parsed.version.store)

    def _merge_edit(self, edited: Entries) -> None:
        copy, current = self.files.copy, self.current.store
        edit = interpret(self.history, current, edited, self._copy_change)
        theirs = self.ledger.without_forgotten(edited)
        merged = merge(current, theirs, edit.ancestors, edit.drops)
        store = {t: merged.store[t] for t in {**theirs, **merged.store} if t in merged.store}
        if edit.refused:
            self.notices.append(
                f"{copy} was saved without most of its targets ({listing(edit.refused)}). They "
                f"were kept. If that was meant, run {self.set_aside('unapplied', edited)}."
            )
        elif store != theirs:
            self.notices.append(
                f"{copy} was saved from an older version; later changes were kept. To roll them "
                f"back, run {self.set_aside('unapplied', edited)}."
            )
        if edit.spared:
            self.notices.append(
                f"Missing from that file, but kept as perhaps newer: {listing(edit.spared)}. To "
                "delete a target, use forget_relation or `relations forget`."
            )
        if len(theirs) < len(edited):
            self.notices.append(f"{copy} held a forgotten entry, which was left out.")
        self.save(store, "hand edit", lost=merged.lost, saved=theirs)


def _checksum(data: bytes | None) -> str:
    return "" if data is None else revision_of(data)
