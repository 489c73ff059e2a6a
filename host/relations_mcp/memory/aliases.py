"""Which target an id means. Ids and aliases match exactly, as they do on the board."""

from ..errors import RelationsError
from .entry import as_list, entry_of, without
from .text import listing
from .version import Entries


def aliases_of(store: Entries, target: str) -> list[str]:
    aliases = as_list((entry_of(store, target) or {}).get("aliases"))
    return [alias for alias in aliases if isinstance(alias, str)]


def every_id(store: Entries) -> list[str]:
    """The targets' ids and aliases."""
    return [name for target in store for name in (target, *aliases_of(store, target))]


def holders_by_alias(store: Entries) -> dict[str, str]:
    """For looking up many ids, where `meanings` would scan the store for each."""
    return {alias: target for target in store for alias in aliases_of(store, target)}


def meanings(store: Entries, target_id: str, owner_id: str) -> list[str]:
    """The targets that the id can mean. Only a hand edit or an import makes that several."""
    for name in (target_id, owner_id) if target_id == "owner" else (target_id,):
        if name in store:
            return [name]
        if holders := [target for target in store if name in aliases_of(store, target)]:
            return holders
    return []


def resolve(store: Entries, target_id: str, owner_id: str) -> str:
    """The target with that id or alias, or else the id that a new one would get.

    `owner` means OWNER_ID, unless it is a target or an alias itself.
    """
    targets = meanings(store, target_id, owner_id)
    if len(targets) > 1:
        raise RelationsError(
            f"{target_id!r} is an alias of more than one target: {listing(targets)}. Use one of "
            "those ids, and remove the alias from the others."
        )
    if targets:
        return targets[0]
    return owner_id if target_id == "owner" else target_id


def check_new_aliases(store: Entries, target: str, aliases: list[str], owner_id: str) -> None:
    """Refuses an alias for `target` that would mean two targets."""
    others = without(store, target) if aliases else {}
    in_use = {"self", "owner", *every_id(others)}
    for alias in filter(in_use.__contains__, aliases):
        taken = meanings(others, alias, owner_id)
        if alias == "self" != target:
            raise RelationsError("Nothing was changed: 'self' always means you, and is no alias.")
        if taken:
            why = "is a target of its own" if alias in taken else f"already means {listing(taken)}"
            raise RelationsError(
                f"Nothing was changed: the alias {alias!r} {why}. If that is the same one as "
                f"{target!r}, merge them, with merge_from or `relations merge`."
            )
