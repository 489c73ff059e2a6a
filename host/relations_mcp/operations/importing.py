"""Brings in another file: merged with the store, or in place of it."""

from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from ..disk.aside import Aside
from ..disk.files import Files, read_bounded, rename
from ..disk.host_copy import parse_unledgered
from ..disk.ledger import Ledger
from ..disk.trouble import DISK_ERRORS, DiskError, cure_for
from ..disk.workspace import Workspace
from ..errors import RelationsError
from ..formats.foreign import parse_any
from ..formats.parse import UnreadableError, parse
from ..memory.delta import Event, deltas_between, describe
from ..memory.intake import Advice, Intake, take_in_import
from ..memory.version import EMPTY, Entries, Version, same
from ..notices import Notice


class Offer(NamedTuple):
    """What a file holds, and what there is to say about how it was read."""

    store: Entries
    notices: list[Notice]


def read(path: Path, encoding: str | None) -> Offer:
    try:
        parsed = parse_any(read_bounded(path), encoding)
    except (UnreadableError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RelationsError(f"{path} can't be read: {cause}. Nothing was changed.") from None
    notices = [Notice(f"{path} has {parsed.repair}.")] if parsed.repair else []
    return Offer(parsed.version.store, notices)


def dry_run(files: Files, offer: Offer, replaces: bool) -> tuple[list[Event], list[Notice]]:
    notices = list(offer.notices)
    try:
        return preview(files, offer.store, replaces, notices), notices
    except DISK_ERRORS as error:
        text = f"Can't read {files.copy} or its ledger: {error}. {cure_for(error)}"
        raise DiskError(text) from error


def make_way(files: Files, path: Path, replaces: bool) -> list[Notice]:
    """An unreadable copy that no ledger can rebuild would refuse the import that replaces it."""
    if not replaces and path.resolve() != files.copy:
        return []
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
            return [Notice(f"{files.copy} is set aside, as it was, at ", path, ".")]


def apply(workspace: Workspace, incoming: Entries, replaces: bool) -> list[Event]:
    before, stamps = workspace.store, workspace.ledger.stamps
    intake = _intake(before, incoming, replaces, stamps.forgotten_in(incoming))
    workspace.advise(intake.advice)
    for target in incoming if replaces else ():
        stamps.lift_tombstone(target)
    workspace.commit(intake.store, stamps=intake.stamps, lost=intake.lost)
    return _events(before, intake)


def preview(files: Files, incoming: Entries, replaces: bool, notices: list[Notice]) -> list[Event]:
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
    notices += [Notice(advice.text) for advice in intake.advice if not advice.aside]
    return _events(before, intake)


def _intake(before: Entries, incoming: Entries, replaces: bool, forgotten: set[str]) -> Intake:
    if not replaces:
        return take_in_import(before, incoming, forgotten)
    way_back = Advice("To take this back, run", aside=("before", before))
    return Intake(incoming, advice=(way_back,) if before and not same(before, incoming) else ())


def _events(before: Entries, intake: Intake) -> list[Event]:
    deltas = deltas_between(before, intake.store, intake.lost)
    return [event for target, delta in deltas.items() for event in describe(target, delta)]
