"""Brings in another file: merged with the store, or in place of it."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..intake.foreign import parse_any
from ..intake.matcher import written_at
from ..intake.merge import Intake, take_in_import
from ..intake.parse import UnreadableError
from ..model.change import Change
from ..model.errors import RelationsError
from ..model.event import Event
from ..model.household import Owner
from ..model.ids import KnownTargets, Namesake, check_ids
from ..model.notices import Notice, Rollback, Run
from ..model.store import EMPTY, Entries, Version, same
from ..model.unseen import on_unseen, unseen_in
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


WhoseName = Callable[[str], Namesake | None]

_MOST_PAIRS = 10


def notices_on(before: Entries, after: Entries, whose_name: WhoseName) -> list[Notice]:
    known = set(unseen_in(before))
    unseen = [text for text in unseen_in(after) if text not in known]
    notices = _on_spellings(before, after) + _on_namesakes(before, after, whose_name)
    one_for_each_merge = {each.parts[1:]: each for each in notices}
    return [*one_for_each_merge.values(), *on_unseen(unseen)]


def _on_namesakes(before: Entries, after: Entries, whose_name: WhoseName) -> list[Notice]:
    notices = []
    for new_id in after:
        namesake = None if new_id in before else whose_name(new_id)
        if namesake:
            text = f"{new_id!r} is {namesake.whose} name. If they are one, join them with "
            notices.append(Notice(text, Run(("merge", new_id, namesake.target)), "."))
    return notices


def _on_spellings(before: Entries, after: Entries) -> list[Notice]:
    """Each new id is held against those that were there, and those ahead of it in the file."""
    new_ids = [target for target in after if target not in before]
    if not new_ids:
        return []
    targets = KnownTargets(after)
    earlier = set(before)
    notices: list[Notice] = []
    for new_id in new_ids:
        for target in targets.spelt_like(new_id):
            if target not in earlier:
                continue
            if len(notices) == _MOST_PAIRS:
                return [*notices, Notice("More of the new ids may be other spellings.")]
            text = f"{new_id!r} may be another spelling of {target!r}. If so, join them with "
            notices.append(Notice(text, Run(("merge", new_id, target)), "."))
        earlier.add(new_id)
    return notices
