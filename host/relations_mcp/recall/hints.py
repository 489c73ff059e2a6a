"""What to say of names: of an id that may be a known person's, and of those in a search's hits."""

from typing import Any

from ..model.aliases import every_id
from ..model.notices import Notice
from ..model.spellings import KnownTargets
from ..model.text import clip, id_key, listing
from ..model.version import Entries
from .search import matching, targets_named_in


def on_unknown_id(target_id: str, store: Entries) -> list[Notice]:
    if targets := KnownTargets(store).spelt_like(target_id):
        return [on_spelling(target_id, targets, store)]
    mentions = list(matching(store, target_id)) if target_id.strip() else []
    text = f"You hold no entry for that id, but it is mentioned under {listing(mentions)}."
    return [Notice(text)] if mentions else []


def on_spelling(unknown: str, targets: list[str], store: Entries) -> Notice:
    """`targets` are those that it is spelt like, by their ids or their aliases."""
    guess = f"{clip(unknown, 128)!r} may be another spelling of {listing(targets)}."
    ids = every_id({target: store[target] for target in targets})
    if alike := [known for known in ids if id_key(known) == id_key(unknown)]:
        sure = f"{unknown!r} differs from {listing(alike)} only in case, width or spaces."
        return Notice(f"{sure}\n{guess}")
    return Notice(guess)


def on_mentioned(hits: list[tuple[str, Any]], store: Entries) -> list[Notice]:
    """`hits` are targets, each with something that a search found under it."""
    passed_over = {"self", *(target for target, _ in hits)}
    others = {target: store[target] for target in store if target not in passed_over}
    if not hits or not (named := targets_named_in([value for _, value in hits], others)):
        return []
    text = f"What was found mentions {listing(named)}. Give that as target_id to read its entry."
    return [Notice(text)]
