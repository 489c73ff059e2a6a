"""Brings in another file: merged with the store, or in place of it."""

from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..intake.foreign import parse_any
from ..intake.newcomers import advice_on
from ..intake.outside import Advice, Intake, take_in_import
from ..intake.parse import UnreadableError, parse
from ..model.aliases import check_ids
from ..model.delta import Event, deltas_between, describe
from ..model.discretion import with_secrets_kept
from ..model.errors import RelationsError
from ..model.notices import Command, Notice
from ..model.owner import Owner
from ..model.version import EMPTY, Entries, Version, same
from ..settings import Settings
from ..storage.aside import Aside
from ..storage.files import Files, read_bounded, rename
from ..storage.host_copy import parse_unledgered
from ..storage.ledger import Ledger
from ..storage.sifting import Sifted, sift
from ..storage.state import State
from ..storage.trouble import DISK_ERRORS, DiskError, cure_for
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


def dry_run(settings: Settings, offer: Offer, replaces: bool) -> tuple[list[Event], list[Notice]]:
    """What `apply` would do and say, without a write or a word to the board."""
    files = Files(settings.copy_path)
    try:
        before, intake = _preview(settings, files, offer.store, replaces)
    except DISK_ERRORS as error:
        text = f"Can't read {files.copy} or its ledger: {error}. {cure_for(error)}"
        raise DiskError(text) from error
    notices = list(offer.notices)
    for advice in intake.advice:
        if advice.command:
            command = Command(settings.command(*advice.command))
            notices.append(Notice(f"{advice.text} ", command, "."))
        elif not advice.aside:
            notices.append(Notice(advice.text))
    return _events(before, intake), notices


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
    before = workspace.store
    ledger = workspace.ledger
    sifted = sift(ledger, incoming)
    intake = _intake(before, incoming, replaces, sifted, workspace.settings, workspace.owner)
    workspace.advise(intake.advice)
    stamps = list(intake.stamps)
    if replaces:
        for target in incoming:
            ledger.stamps.lift_tombstone(target)
    else:
        # If these kept their old stamps, any old file with one would pass for one read since.
        for target in intake.store.keys() - before.keys():
            was_cut = sifted.store.get(target) is not incoming.get(target)
            if was_cut or any(ledger.history.rows_of_id(target)):
                stamps.append(target)
    workspace.commit(intake.store, stamps=stamps, lost=intake.lost)
    return _events(before, intake)


def _preview(
    settings: Settings, files: Files, incoming: Entries, replaces: bool
) -> tuple[Entries, Intake]:
    """The store as it is, and what the import would make of it."""
    before = EMPTY.store
    state = State()
    sifted = Sifted(incoming, set(), had_erased_items=False)
    if files.ledger.exists():
        with closing(Ledger(files, read_only=True)) as ledger:
            before = ledger.current.store
            state = ledger.state
            sifted = sift(ledger, incoming)
    with suppress(UnreadableError):
        before = parse(files.read_copy() or b"").version.store
    owner = settings.given_owner.or_else(state.owner)
    return before, _intake(before, incoming, replaces, sifted, settings, owner)


def _intake(
    before: Entries,
    incoming: Entries,
    replaces: bool,
    sifted: Sifted,
    settings: Settings,
    owner: Owner,
) -> Intake:
    """It refuses what the commit would, before anything is set aside or a tombstone lifted."""
    if replaces:
        intake = _replacement(before, incoming, sifted.had_erased_text)
    else:
        intake = take_in_import(before, sifted.store, sifted.forgotten)
        intake = intake.saying(*sifted.advice("The file"))
    check_ids(before, intake.store, owner.id)
    household = household_of(settings, owner, {settings.character: before})
    whose_name = partial(household.nearly_named, settings.character)
    intake = intake.saying(*advice_on(before, intake.store, whose_name))
    return replace(intake, store=Version.of(with_secrets_kept(before, intake.store)).store)


def _replacement(before: Entries, incoming: Entries, has_erased_text: bool) -> Intake:
    intake = Intake(incoming)
    if has_erased_text:
        intake = intake.saying(
            Advice("The file holds text that was erased. --replace brings it back.")
        )
    if before and not same(before, incoming):
        intake = intake.saying(Advice("To take this back, run", aside=("before", before)))
    return intake


def _events(before: Entries, intake: Intake) -> list[Event]:
    deltas = deltas_between(before, intake.store, intake.lost)
    return [event for target, delta in deltas.items() for event in describe(target, delta)]
