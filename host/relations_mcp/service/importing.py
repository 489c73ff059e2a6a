"""Brings in another file: merged with the store, or in place of it."""

from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..intake.foreign import parse_any
from ..intake.matcher import written_at
from ..intake.newcomers import notices_on
from ..intake.outside import Intake, take_in_import
from ..intake.parse import UnreadableError
from ..model.aliases import check_ids
from ..model.change import Change
from ..model.errors import RelationsError
from ..model.event import Event
from ..model.notices import Notice, Rollback
from ..model.owner import Owner
from ..model.version import EMPTY, Entries, Version, same
from ..settings import Settings
from ..storage.aside import Aside
from ..storage.files import Files, read_bounded, rename
from ..storage.host_copy import parse_unledgered
from ..storage.ledger import Ledger
from ..storage.screening import Screened, screen, with_former_secrets_kept
from ..storage.snapshot import snapshot
from .household import household_of
from .workspace import Workspace


class Offer(NamedTuple):
    """What a file holds, and what there is to say about how it was read."""

    store: Entries
    notices: list[Notice]


def read(path: Path, encoding: str | None, replaces: bool) -> Offer:
    try:
        parsed = parse_any(read_bounded(path), encoding, takes_any_keys=replaces)
    except (UnreadableError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RelationsError(f"{path} can't be read: {cause}. Nothing was changed.") from None
    notices = [Notice(f"{path} has {parsed.repair}.")] if parsed.repair else []
    return Offer(parsed.version.store, notices)


def dry_run(settings: Settings, offer: Offer, replaces: bool) -> tuple[Event | None, list[Notice]]:
    """What `apply` would do and say. It is done to a copy of the ledger, in memory."""
    with ExitStack() as stack:
        try:
            ledger = stack.enter_context(snapshot(Files(settings.copy_path))).ledger
        except UnreadableError:  # such a copy is what an import is for
            ledger = None
        ledger = ledger or stack.enter_context(closing(Ledger.copy_of(None)))
        owner = settings.given_owner.or_else(ledger.state.owner)
        change, said = _planned(ledger, offer.store, replaces, settings, owner)
        ledger.record(ledger.current.store, change, "CLI", ledger.state)
        event = ledger.history.event(ledger.state.last_change + 1)
    said = [notice for notice in said if Rollback not in map(type, notice.parts)]
    return event, offer.notices + [notice.with_commands(settings.command) for notice in said]


def make_way(files: Files, path: Path, replaces: bool) -> list[Notice]:
    """An unreadable copy that no ledger can rebuild would refuse the import that replaces it."""
    if not replaces and path.resolve() != files.copy:
        return []
    with files.locked(), closing(Ledger.open(files)) as ledger:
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


def apply(workspace: Workspace, incoming: Entries, replaces: bool) -> Event | None:
    ledger = workspace.ledger
    change, notices = _planned(ledger, incoming, replaces, workspace.settings, workspace.owner)
    workspace.say(*notices)
    for target in incoming if replaces else ():
        ledger.stamps.lift_tombstone(target)
    return workspace.commit(change)


def _planned(
    ledger: Ledger, incoming: Entries, replaces: bool, settings: Settings, owner: Owner
) -> tuple[Change, list[Notice]]:
    """It refuses what the commit would, before anything is set aside or a tombstone lifted."""
    before = ledger.current.store
    screened = screen(ledger, incoming)
    if replaces:
        intake = _replacement(before, incoming, screened.had_erased_text)
    else:
        intake = _addition(ledger, incoming, screened)
    intake = with_former_secrets_kept(ledger, "The file", intake, may_disclose=False)
    check_ids(before, intake.store, owner.id)
    Version.of(intake.store)  # too large a store is refused
    household = household_of(settings, owner, {settings.character: before})
    whose_name = partial(household.nearly_named, settings.character)
    notices = [*intake.notices, *notices_on(before, intake.store, whose_name)]
    return replace(intake.as_change(), written_at=written_at(incoming, intake.store)), notices


def _addition(ledger: Ledger, incoming: Entries, screened: Screened) -> Intake:
    before = ledger.current.store
    intake = take_in_import(before, screened.store, screened.forgotten)
    stamps = list(intake.stamps)
    # If these kept their old stamps, any old file with one would pass for one read since.
    for target in intake.store.keys() - before.keys():
        was_cut = screened.store.get(target) is not incoming.get(target)
        if was_cut or ledger.facts.people.bearers(target):
            stamps.append(target)
    return replace(intake, stamps=stamps).saying(*screened.notices("The file"))


def _replacement(before: Entries, incoming: Entries, has_erased_text: bool) -> Intake:
    intake = Intake(incoming)
    if has_erased_text:
        intake = intake.saying(
            Notice("The file holds text that was erased. --replace brings it back.")
        )
    if before and not same(before, incoming):
        intake = intake.saying(Notice("To take this back, run ", Rollback("before", before), "."))
    return intake
