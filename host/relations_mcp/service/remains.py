"""After items are erased from one target: where else the household has the same text."""

from ..model.delta import values_in
from ..model.entry import STAMP, entry_of
from ..model.fingerprints import items_and_values
from ..model.marks import marks_of
from ..model.text import listing, search_key
from ..model.version import Entries, dump, quote
from .siblings import siblings
from .workspace import Workspace


def tell_where_text_remains(workspace: Workspace, items: list[str]) -> None:
    """It may be a part of a longer text, which no guess of ours cuts into."""
    texts = [marks_of(item).words.strip() for item in items]
    places = _places_in(workspace.store, texts)
    if places:
        workspace.remark(f"The same text still stands in {_listed(places)}.")
    if in_history := pasts_with(workspace, texts):
        workspace.remark(
            f"The same text still stands in the history of {listing(in_history)}. A search of "
            "history finds the earlier texts that hold it."
        )
    for character, store in siblings(workspace.settings, workspace.notices).items():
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


def pasts_with(workspace: Workspace, texts: list[str]) -> list[str]:
    """The targets that once had it in a text that they have since dropped."""
    wanted = list(map(search_key, texts))
    targets: dict[str, None] = {}
    for row in workspace.history.rows():
        gone = items_and_values([*values_in(row.delta, "old"), *values_in(row.delta, "lost")])
        keys = [search_key(value) for value in gone if isinstance(value, str)]
        if any(text in key for key in keys for text in wanted):
            targets[row.target] = None
    return list(targets)


def _listed(places: dict[str, list[str]]) -> str:
    return listing([f"{target}.{name}" for target, names in places.items() for name in names])
