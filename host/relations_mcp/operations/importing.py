"""Brings in another file: merged with the store, or in place of it."""

from contextlib import closing, suppress
from pathlib import Path

from ..content.delta import Event, deltas_between, describe
from ..content.foreign import parse_any
from ..content.parse import Parsed, UnreadableError, parse
from ..content.version import EMPTY, Entries, Version, same
from ..disk.aside import Aside
from ..disk.files import Files, read_bounded, rename
from ..disk.host_copy import parse_unledgered
from ..disk.ledger import Ledger
from ..errors import RelationsError
from ..reconcile.intake import Intake, Notice, take_in_import
from ..session import Session


def read(path: Path, encoding: str | None) -> Parsed:
    try:
        return parse_any(read_bounded(path), encoding)
    except (UnreadableError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RelationsError(f"{path} can't be read: {cause}. Nothing was changed.") from None


def set_aside_unreadable_copy(files: Files) -> list[str]:
    """With no ledger to rebuild it from, it would refuse the very import that replaces it."""
    with files.locked(), closing(Ledger(files)) as ledger:
        data = files.read_copy()
        try:
            if not ledger.state.current:
                parse_unledgered(files, data)
            return []
        except UnreadableError:
            path = Aside(files).keep_file("unreadable", files.copy, data or b"")
            files.write(files.temp, EMPTY.data)
            rename(files.temp, files.copy)
            return [f"{files.copy} is set aside, as it was, at {path}."]


def apply(session: Session, incoming: Entries, replaces: bool) -> list[Event]:
    before, stamps = session.current.store, session.ledger.stamps
    intake = _intake(before, incoming, replaces, stamps.forgotten_in(incoming))
    session.tell(intake.notices)
    for target in incoming if replaces else ():
        stamps.lift_tombstone(target)
    session.commit_change(intake.store, stamps=intake.stamps, lost=intake.lost)
    return _events(before, intake)


def preview(files: Files, incoming: Entries, replaces: bool, notices: list[str]) -> list[Event]:
    """What `apply` would do, without a write or a word to the board."""
    before, forgotten = EMPTY.store, set[str]()
    if files.ledger.exists():
        with closing(Ledger(files, read_only=True)) as ledger:
            before = ledger.current.store
            forgotten = ledger.stamps.forgotten_in(incoming)
    with suppress(UnreadableError):
        before = parse(files.read_copy() or b"").version.store
    intake = _intake(before, incoming, replaces, forgotten)
    Version.of(intake.store)  # refuses what would be too large
    notices += [notice.text for notice in intake.notices if not notice.aside]
    return _events(before, intake)


def _intake(before: Entries, incoming: Entries, replaces: bool, forgotten: set[str]) -> Intake:
    if not replaces:
        return take_in_import(before, incoming, forgotten)
    way_back = Notice("To take this back, run", aside=("before", before))
    return Intake(incoming, notices=(way_back,) if before and not same(before, incoming) else ())


def _events(before: Entries, intake: Intake) -> list[Event]:
    deltas = deltas_between(before, intake.store, intake.lost)
    return [event for target, delta in deltas.items() for event in describe(target, delta)]
