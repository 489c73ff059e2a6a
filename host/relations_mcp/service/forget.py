"""Works out whom or what a forget means, and has the eraser erase it."""

from collections.abc import Sequence

from ..model.errors import RefusalError, RelationsError
from ..model.limits import MAX_CALL, check_text
from ..model.matching import match, nearest
from ..model.text import item_key, listing
from ..recall.hints import on_unknown_id
from .eraser import Eraser
from .history import secrets
from .person import Person
from .remains import tell_where_text_remains
from .workspace import Workspace


def checked_items(items: Sequence[str]) -> list[str]:
    """Those that are not blank. Having none must never come to mean the whole person."""
    if sum(check_text(item, "an item") for item in items) > MAX_CALL:
        raise RefusalError(
            "too-long", "The items are longer than the limit of 64 KiB for one call."
        )
    if wanted := list(filter(item_key, items)):
        return wanted
    raise RefusalError(
        "blank",
        "Nothing was erased: items was given, but holds no text. Name the items to erase, or leave "
        "items out to forget the whole person.",
    )


def forget(workspace: Workspace, target_id: str) -> tuple[str, bool]:
    """The target, and whether there was any trace of it."""
    target = workspace.resolve(target_id)
    if target not in workspace.store:
        _refuse_while_pulling(workspace, target)
    person = _person(workspace, target)
    if person.target != target and person.entry is not None:
        raise RelationsError(
            f"Nothing was forgotten: {target!r} was merged into {person.target!r}, and is no alias "
            f"of it any more. To forget that person, forget {person.target!r}."
        )
    eraser = Eraser(workspace, person)
    workspace.host_copy.discard_stale_temp()
    if person.has_trace():
        forerunners = person.forerunners()
        eraser.erase_person()
        if forerunners:
            workspace.remark(
                f"History still holds {listing(forerunners)}, which went in the change that made "
                f"{person.target!r}. If that was the same person, forget that id too."
            )
        return person.target, True
    was_forgotten = workspace.ledger.stamps.has_tombstone(target)
    was_cut_short = was_forgotten and workspace.state.is_forget_unfinished
    if was_forgotten:
        eraser.wipe_leftovers()  # an earlier release may have been cut short without noting it
    if not was_cut_short:
        workspace.remark(*on_unknown_id(target, workspace.store))
    return target, was_cut_short


def forget_items(workspace: Workspace, target_id: str, items: list[str]) -> tuple[str, bool]:
    """Items that were erased before count as found, so that a cut-short call can be repeated."""
    _refuse_while_pulling(workspace, target_id)
    person = _person(workspace, workspace.resolve(target_id))
    held = list(dict.fromkeys(text for text in person.texts() if isinstance(text, str)))
    erased_before = workspace.ledger.erased_items.sieve(person.target)
    found, missed = match(items, held)
    if missed := [item for item in missed if not erased_before.catches(item)]:
        raise _not_found(workspace, person.target, missed, held)
    Eraser(workspace, person).erase_items(items)
    tell_where_text_remains(workspace, sorted(found.union(items)))
    if names := sorted(found & person.past_ids):
        workspace.remark(
            f"History still names {listing(names)} as an id. That goes only with the whole person."
        )
    return person.target, True


def _person(workspace: Workspace, target: str) -> Person:
    """Whoever has that id, or had it last."""
    lineage = workspace.history.lineage()
    if target not in workspace.store and (
        newest := next(workspace.history.rows_of_id(target), None)
    ):
        target = lineage.person(target, newest.change)
    return Person(workspace, lineage, target)


def _refuse_while_pulling(workspace: Workspace, target: str) -> None:
    if workspace.ledger.unfinished_pull()[1]:
        raise RelationsError(
            f"Nothing was forgotten: the board's memory is not all here yet, and {target!r} may be "
            "in the rest. Repeat this once it has been read."
        )


def _not_found(
    workspace: Workspace, person: str, missed: list[str], held: list[str]
) -> RefusalError:
    if workspace.source != "Claude":  # the owner sees private items only by asking for them
        hidden = secrets(workspace.store, workspace.history)
        held = [text for text in held if not hidden.hides(person, text)]
    near = nearest(missed, held)
    hints = [f"Nearest: {listing(near, 9)}."] if near else []
    if not near and person not in workspace.store:
        hints = on_unknown_id(person, workspace.store)
    text = f"Nothing was erased: {listing(missed)} was not found in {person!r} or its history."
    return RefusalError("no-such-item", " ".join([text, *hints]), items=missed, nearest=near)
