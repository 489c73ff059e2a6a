"""Works out whom or what a forget means, and has the eraser erase it."""

from collections.abc import Sequence
from json.encoder import encode_basestring as quote

from ..model.audience import Audience
from ..model.errors import RefusalError, RelationsError
from ..model.limits import MAX_CALL, check_text
from ..model.marks import marks_of
from ..model.sameness import Fingerprints, match, nearest
from ..model.store import STAMP, Entries, dump, entry_of
from ..model.text import item_key, listing, search_key
from ..recall.search import on_unknown_id
from .eraser import Eraser
from .household import namesake_of
from .siblings import Siblings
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
    eraser = _eraser_for(workspace, target)
    if eraser.target != target and eraser.target in workspace.store:
        raise RelationsError(
            f"Nothing was forgotten: {target!r} was merged into {eraser.target!r}, and is no alias "
            f"of it any more. To forget that person, forget {eraser.target!r}."
        )
    workspace.host_copy.discard_stale_temp()
    if eraser.has_trace():
        forerunners = eraser.forerunners()
        eraser.erase_person()
        if forerunners:
            workspace.remark(
                f"History still holds {listing(forerunners)}, which went in the change that made "
                f"{eraser.target!r}. If that was the same person, forget that id too."
            )
        return eraser.target, True
    was_forgotten = workspace.ledger.stamps.has_tombstone(target)
    was_cut_short = was_forgotten and workspace.state.is_forget_unfinished
    if was_forgotten:
        eraser.wipe_leftovers()  # its last step may be all that is left to do
    if namesake := namesake_of(workspace.settings, workspace.owner, workspace.store, target):
        workspace.remark(
            f"That is {namesake.whose} name. To forget them, give their id, {namesake.target!r}."
        )
    elif not was_cut_short:
        workspace.say(*on_unknown_id(target, workspace.store))
    return target, was_cut_short


def forget_items(workspace: Workspace, target_id: str, items: list[str]) -> tuple[str, bool]:
    """Items that were erased before count as found, so that a cut-short call can be repeated."""
    _refuse_while_pulling(workspace, target_id)
    eraser = _eraser_for(workspace, workspace.resolve(target_id))
    held = list(dict.fromkeys(text for text in eraser.texts() if isinstance(text, str)))
    erased_before = workspace.ledger.erased_items.fingerprints(eraser.target)
    found, missed = match(items, held)
    if missed := [item for item in missed if not erased_before.catches(item)]:
        if workspace.source != "Claude":  # the owner sees private items only by asking for them
            secrets = Fingerprints.of(eraser.secrets())
            held = [text for text in held if not secrets.catches(text)]
        raise _not_found(workspace, eraser.target, missed, held)
    eraser.erase_items(sorted(found.union(items)))
    _tell_where_text_remains(workspace, sorted(found.union(items)))
    if names := sorted(found & eraser.past_ids):
        workspace.remark(
            f"History still names {listing(names)} as an id. That goes only with the whole person."
        )
    return eraser.target, True


def pasts_with(workspace: Workspace, texts: list[str]) -> list[str]:
    """The targets that once had one of them in a text that they have since dropped. What has been
    private is looked through only for Claude."""
    wanted = list(map(search_key, texts))
    facts = workspace.ledger.facts
    targets: dict[str, None] = {}
    for fact in facts.of_people([person.id for person in facts.people]):
        key = search_key(fact.value) if isinstance(fact.value, str) and not fact.is_held else ""
        is_found = key and any(text in key for text in wanted)
        if is_found and (workspace.source == "Claude" or not facts.is_secret(fact)):
            targets[facts.people.today(fact.person).name] = None
    return list(targets)


def _eraser_for(workspace: Workspace, target: str) -> Eraser:
    """For whoever has that id, or had it last."""
    people = workspace.ledger.facts.people
    last = next(iter(people.bearers(target)), None)
    return Eraser(workspace, people.today(last.id).name if last else target)


def _refuse_while_pulling(workspace: Workspace, target: str) -> None:
    if workspace.ledger.unfinished_pull()[1]:
        raise RelationsError(
            f"Nothing was forgotten: the board's memory is not all here yet, and {target!r} may be "
            "in the rest. Repeat this once it has been read."
        )


def _not_found(
    workspace: Workspace, person: str, missed: list[str], held: list[str]
) -> RefusalError:
    near = nearest(missed, held)
    hints = [f"Nearest: {listing(near, 9)}."] if near else []
    if not near and person not in workspace.store:
        hints = list(map(str, on_unknown_id(person, workspace.store)))
    text = f"Nothing was erased: {listing(missed)} was not found in {person!r} or its history."
    return RefusalError("no-such-item", " ".join([text, *hints]), items=missed, nearest=near)


def _tell_where_text_remains(workspace: Workspace, items: list[str]) -> None:
    """It may be a part of a longer text, which no guess of ours cuts into."""
    texts = [marks_of(item).words.strip() for item in items]
    audience = Audience.CONFIDANT if workspace.source == "Claude" else Audience.ONLOOKER
    places = _places_in(audience.store(workspace.store), texts)
    if places:
        workspace.remark(f"The same text still stands in {_listed(places)}.")
    if in_history := pasts_with(workspace, texts):
        workspace.remark(
            f"The same text still stands in the history of {listing(in_history)}. A search of "
            "history finds the earlier texts that hold it."
        )
    siblings = Siblings(workspace.settings)
    workspace.say(*siblings.notices)
    for character, store in siblings.stores.items():
        if theirs := _places_in(store, texts):
            workspace.remark(
                f"The same text still stands in the file of {character!r}, in {_listed(theirs)}. "
                "Only that character, or the owner, can erase it there."
            )


def _places_in(store: Entries, texts: list[str]) -> dict[str, list[str]]:
    """Fields, by target."""
    wanted = [search_key(quote(text)[1:-1]) for text in texts]
    places: dict[str, list[str]] = {}
    for target in store:
        for name, value in (entry_of(store, target) or {}).items():
            held = search_key(dump(value)) if isinstance(value, str | list | dict) else ""
            if name != STAMP and any(text in held for text in wanted):
                places.setdefault(target, []).append(name)
    return places


def _listed(places: dict[str, list[str]]) -> str:
    return listing([f"{target}.{name}" for target, names in places.items() for name in names])
