"""A look at one character that takes no lock, waits for no call or board, and writes nothing."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace

from ..intake.parse import UnreadableError, parse
from ..model.errors import RelationsError
from ..model.fact import Facts
from ..model.household import Owner
from ..model.notices import Notice
from ..model.store import Entries, Version, revision_of
from ..settings import Settings
from .errors import DISK_ERRORS, DiskError, is_locking
from .files import Files
from .history import History
from .host_copy import parse_unledgered
from .ledger import COMMIT_SECONDS, Ledger, state_in
from .screening import intake_of_edit, screen
from .state import State


@dataclass(frozen=True)
class Snapshot:
    """As the next call will find it: with a hand edit that none has taken in yet, and in today's
    format. The facts of such an edit have the ids that they will get unless it is edited again."""

    store: Entries
    facts: Facts
    state: State = field(default_factory=State)
    ledger: Ledger | None = None  # a copy in memory, only inside the `with`
    notices: list[Notice] = field(default_factory=list)
    has_ledger: bool = False  # on the disk, and one that can be read
    is_edited: bool = False  # by hand, so the board can't have this store yet
    is_busy: bool = False  # the ledger stayed locked, so this is the host copy alone

    @property
    def history(self) -> History | None:
        return self.ledger.history if self.ledger and self.has_ledger else None


def last_state(settings: Settings) -> State:
    files = Files(settings.copy_path)
    with suppress(RelationsError, *DISK_ERRORS):  # the next call says what is wrong
        if files.ledger.exists():
            return state_in(files)
    return State()


def owner_of(settings: Settings) -> Owner:
    """For those who must know before any call."""
    return settings.given_owner.or_else(last_state(settings).owner)


@contextmanager
def snapshot(files: Files, commit_seconds: float = COMMIT_SECONDS) -> Iterator[Snapshot]:
    """A character without files is empty. Raises a RelationsError only if neither the host copy
    nor the ledger can be read."""
    try:
        data = files.read_copy()
    except OSError as error:
        raise DiskError(f"{files.copy} can't be read: {error.strerror}.") from error
    with ExitStack() as stack:
        seen, notices = None, []
        is_busy = False
        try:
            ledger = stack.enter_context(closing(Ledger.copy_of(files, commit_seconds)))
            if ledger.state.current:
                seen = _with_ledger(files, data, ledger)
        except (*DISK_ERRORS, RelationsError) as error:
            notices = [Notice(f"{files.ledger} can't be read ({error}), so nothing has a date.")]
            is_busy = is_locking(error)
            ledger = stack.enter_context(closing(Ledger.copy_of(None)))
        yield seen or replace(_of_copy_alone(files, data, ledger), notices=notices, is_busy=is_busy)


def _of_copy_alone(files: Files, data: bytes | None, ledger: Ledger) -> Snapshot:
    version = parse_unledgered(files, data).version
    state = ledger.state
    ledger.adopt(version.store, state)
    ledger.commit(replace(state, current=ledger.keep(version)))
    return Snapshot(version.store, ledger.held_facts(state), state, ledger)


def _with_ledger(files: Files, data: bytes | None, ledger: Ledger) -> Snapshot:
    state = ledger.state
    notices = []
    # The copy is one version behind the ledger between a commit and its rename.
    if data is not None and revision_of(data) not in (state.current, state.replaces):
        try:
            _take_in_edit(files, data, ledger)
        except UnreadableError as error:
            notices = [Notice(f"{files.copy} can't be read ({error}). This is its last version.")]
    facts = ledger.held_facts(ledger.state)
    is_edited = ledger.state.last_change > state.last_change
    return Snapshot(ledger.current.store, facts, state, ledger, notices, True, is_edited)


def _take_in_edit(files: Files, data: bytes, ledger: Ledger) -> None:
    edited = screen(ledger, parse(data).version.store)
    intake = intake_of_edit(ledger, str(files.copy), edited, ledger.state.last_change)
    saved_at = ledger.history.time_of_edit(files.copy.stat().st_mtime)
    change = replace(intake.as_change(), at=saved_at)
    store, state = ledger.record(ledger.current.store, change, "hand edit", ledger.state)
    ledger.commit(replace(state, current=ledger.keep(Version.of(store))))
