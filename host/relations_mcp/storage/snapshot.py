"""A look at one character that takes no lock, waits for no call or board, and writes nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from ..intake.parse import UnreadableError, parse
from ..model.change import Row
from ..model.delta import deltas_between
from ..model.discretion import with_secrets_kept
from ..model.errors import RelationsError
from ..model.fact import Facts
from ..model.notices import Notice
from ..model.version import Entries, revision_of
from .files import Files
from .history import History
from .host_copy import parse_unledgered
from .ledger import Ledger
from .sifting import intake_of_edit, sift
from .state import State
from .trouble import DISK_ERRORS, DiskError, is_locking

_COMMIT_SECONDS = 0.2  # SQLite shuts readers out while a commit is being flushed


@dataclass(frozen=True)
class Glance:
    store: Entries  # with a hand edit that no call has taken in yet
    facts: Facts
    state: State = field(default_factory=State)
    history: History | None = None  # only inside the `with`; None without a usable ledger
    notices: list[Notice] = field(default_factory=list)
    is_edited: bool = False  # by hand, so `state` doesn't know this store yet
    is_busy: bool = False  # the ledger stayed locked, so this is the host copy alone


@contextmanager
def glance(files: Files, commit_seconds: float = _COMMIT_SECONDS) -> Iterator[Glance]:
    """A character without files is empty. Raises a RelationsError only if neither the host copy
    nor the ledger can be read."""
    try:
        data = files.read_copy()
        has_ledger = files.ledger.exists()
    except OSError as error:
        raise DiskError(f"{files.copy} can't be read: {error.strerror}.") from error
    with ExitStack() as stack:
        seen, notices = None, []
        is_busy = False
        try:
            if has_ledger:
                ledger = Ledger(files, read_only=True, db=_ledger_in_memory(files, commit_seconds))
                seen = _with_ledger(files, data, stack.enter_context(closing(ledger)))
        except (*DISK_ERRORS, RelationsError) as error:
            notices = [Notice(f"{files.ledger} can't be read ({error}), so nothing has a date.")]
            is_busy = is_locking(error)
        if not seen:
            store = parse_unledgered(files, data).version.store
            seen = Glance(store, Facts(), notices=notices, is_busy=is_busy)
        yield seen


def open_ledger(files: Files) -> Ledger:
    """Read-only, and for a moment: a call has to wait for as long as a query of it runs."""
    return Ledger(files, read_only=True, db=sqlite3.connect(files.ledger, _COMMIT_SECONDS))


def _ledger_in_memory(files: Files, commit_seconds: float) -> sqlite3.Connection:
    """One moment of it. However long that is read, no call has to wait."""
    with closing(sqlite3.connect(files.ledger, commit_seconds)) as file:
        # `backup` would wait for ever, so the ledger is first held open by a read that doesn't.
        file.execute("BEGIN")
        file.execute("SELECT count(*) FROM sqlite_master").fetchall()
        copy = sqlite3.connect(":memory:")
        file.backup(copy)
        return copy


def _with_ledger(files: Files, data: bytes | None, ledger: Ledger) -> Glance | None:
    state = ledger.state
    if not state.current:
        return None
    store = ledger.current.store
    notices, edit = [], []
    # The copy is one version behind the ledger between a commit and its rename.
    if data is not None and revision_of(data) not in (state.current, state.replaces):
        try:
            edited = _edited(files, data, ledger)
            saved_at = ledger.history.time_of_edit(files.copy.stat().st_mtime)
            edit = _as_rows(store, edited, state.last_change + 1, saved_at)
            store = edited
        except UnreadableError as error:
            notices = [Notice(f"{files.copy} can't be read ({error}). This is its last version.")]
    facts = ledger.learned.facts(store, state, edit)
    return Glance(store, facts, state, ledger.history, notices, is_edited=bool(edit))


def _edited(files: Files, data: bytes, ledger: Ledger) -> Entries:
    """What the next call will make of the edit. A stale editor undoes nothing."""
    edited = sift(ledger, parse(data).version.store)
    intake = intake_of_edit(ledger, str(files.copy), edited, ledger.state.last_change)
    return with_secrets_kept(ledger.current.store, intake.store)


def _as_rows(old: Entries, new: Entries, change: int, at: int) -> list[Row]:
    deltas = deltas_between(old, new, {})
    return [Row(change, at, "hand edit", None, target, delta) for target, delta in deltas.items()]
