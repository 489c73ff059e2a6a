"""Works out whom or what a forget means, and has the eraser erase it."""

from collections.abc import Sequence

from ..disk.eraser import Eraser
from ..disk.workspace import Workspace
from ..errors import RefusalError, RelationsError
from ..memory.entry import PRIVATE, entry_of, texts_in
from ..memory.limits import MAX_CALL, check_text
from ..memory.matching import match, nearest
from ..memory.text import item_key, listing
from ..memory.until import fact_key
from ..recall.hints import on_unknown_id
from .remains import tell_where_text_remains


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
    person = _person(workspace, target_id)
    eraser = Eraser(workspace, person)
    workspace.host_copy.discard_stale_temp()
    if eraser.has_trace():
        eraser.erase_person()
        return person, True
    was_forgotten = workspace.ledger.stamps.has_tombstone(person)
    was_cut_short = was_forgotten and workspace.state.is_forget_unfinished
    if was_forgotten:
        eraser.wipe_leftovers()  # an earlier release may have been cut short without noting it
    if not was_cut_short:
        workspace.remark(*on_unknown_id(person, workspace.store))
    return person, was_cut_short


def forget_items(workspace: Workspace, target_id: str, items: list[str]) -> tuple[str, bool]:
    """Items that were erased before count as found, so that a cut-short call can be repeated."""
    _refuse_while_pulling(workspace, target_id)
    person = _person(workspace, target_id)
    eraser = Eraser(workspace, person)
    held = _held_texts(eraser)
    erased_before = workspace.ledger.erased_items.sieve(person)
    if missed := [item for item in match(items, held).missed if not erased_before.catches(item)]:
        raise _not_found(workspace, person, missed, held)
    eraser.erase_items(items)
    tell_where_text_remains(workspace, items)
    return person, True


def _person(workspace: Workspace, target_id: str) -> str:
    target = workspace.resolve(target_id)
    if target in workspace.store:
        return target
    _refuse_while_pulling(workspace, target)
    newest = next(workspace.history.rows_of_id(target), None)
    person = workspace.history.lineage().person(target, newest.change) if newest else target
    if person in workspace.store:
        raise RelationsError(
            f"Nothing was forgotten: {target!r} was merged into {person!r}, and is no alias of it "
            f"any more. To forget that person, forget {person!r}."
        )
    return person


def _refuse_while_pulling(workspace: Workspace, target: str) -> None:
    if workspace.ledger.unfinished_pull()[1]:
        raise RelationsError(
            f"Nothing was forgotten: the board's memory is not all here yet, and {target!r} may be "
            "in the rest. Repeat this once it has been read."
        )


def _held_texts(eraser: Eraser) -> list[str]:
    texts = dict.fromkeys(text for text in eraser.texts() if isinstance(text, str))
    return list(texts)


def _not_found(
    workspace: Workspace, person: str, missed: list[str], held: list[str]
) -> RefusalError:
    if workspace.source != "Claude":  # the owner sees private items only by asking for them
        secrets = set(map(fact_key, texts_in(entry_of(workspace.store, person) or {}, PRIVATE)))
        held = [text for text in held if fact_key(text) not in secrets]
    near = nearest(missed, held)
    hints = [f"Nearest: {listing(near, 9)}."] if near else on_unknown_id(person, workspace.store)
    text = f"Nothing was erased: {listing(missed)} was not found in {person!r} or its history."
    return RefusalError("no-such-item", " ".join([text, *hints]), items=missed, nearest=near)
