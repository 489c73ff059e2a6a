"""After items are erased from one target: where else the household has the same text."""

from ..disk.workspace import Workspace
from ..memory.entry import STAMP, entry_of
from ..memory.text import listing, search_key
from ..memory.until import fact_in
from ..memory.version import Entries, dump, quote
from .siblings import siblings


def tell_where_text_remains(workspace: Workspace, items: list[str]) -> None:
    """It may be a part of a longer text, which no guess of ours cuts into."""
    texts = [fact_in(item).text.strip() for item in items]
    places = _places_in(workspace.store, texts)
    if places:
        workspace.remark(f"The same text still stands in {_listed(places)}.")
    in_history = workspace.history.targets_mentioning(texts)
    if only_past := [target for target in in_history if target not in places]:
        workspace.remark(f"The same text still stands in the history of {listing(only_past)}.")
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


def _listed(places: dict[str, list[str]]) -> str:
    return listing([f"{target}.{name}" for target, names in places.items() for name in names])
