"""Which target an id means. Ids and aliases match exactly, as they do on the board."""

from .entry import as_list, entry_of
from .errors import RefusalError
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
    return {a: target for target in store for a in aliases_of(store, target) if a != "self"}


def meanings(store: Entries, target_id: str, owner_id: str) -> list[str]:
    """The targets that the id can mean. Only a hand edit or an import makes that several."""
    if target_id == "self":  # whatever a hand or a program has written among some aliases
        return ["self"] if "self" in store else []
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
        raise RefusalError(
            "ambiguous-id",
            f"{target_id!r} is an alias of more than one target: {listing(targets)}. Use one of "
            "those ids, and remove the alias from the others.",
            id=target_id,
            holders=targets,
        )
    if targets:
        return targets[0]
    return owner_id if target_id == "owner" else target_id


def new_clashes(before: Entries, after: Entries) -> dict[str, list[str]]:
    """The ids that mean more targets than they did, and more than one, with those targets."""
    changed = [target for target in after if after[target] is not before.get(target)]
    if all(t in before and aliases_of(after, t) == aliases_of(before, t) for t in changed):
        return {}
    was = _claimants(before)
    return {
        name: targets
        for name, targets in _claimants(after).items()
        if len(targets) > max(1, len(was.get(name, ())))
    }


def check_ids(before: Entries, after: Entries, owner_id: str) -> None:
    """The one check that no change of ours makes an id mean two targets."""
    for name, targets in new_clashes(before, after).items():
        if name == "self":
            text = "Nothing was changed: 'self' always means you, and is no alias."
            raise RefusalError("self-is-fixed", text)
        raise _taken(name, targets, meanings(before, name, name) or targets[:1])
    claimants = [] if "owner" in after else meanings(after, "owner", "owner")
    if claimants and not meanings(before, "owner", "owner"):
        owners = meanings(after, owner_id, owner_id)
        if owners and owners != claimants:
            raise _taken("owner", [*owners, *claimants], owners)


def _claimants(store: Entries) -> dict[str, list[str]]:
    """By id: the target that has it, first, and those that have it as an alias."""
    claimants = {name: [name] for name in ("self", *store)}
    for target in store:
        for alias in set(aliases_of(store, target)) - {target}:
            claimants.setdefault(alias, []).append(target)
    return claimants


def _taken(name: str, targets: list[str], holders: list[str]) -> RefusalError:
    newcomer = next((target for target in targets if target not in holders), targets[-1])
    why = "is a target of its own" if name in holders else f"already means {listing(holders)}"
    cure = (
        f"If that is the same one as {newcomer!r}, merge them, with merge_from or "
        "`relations merge`."
    )
    if newcomer == name:
        cure = "To make it a target, first remove that alias."
    kind = "id" if newcomer == name else "alias"
    text = f"Nothing was changed: the {kind} {name!r} {why}. {cure}"
    return RefusalError("id-taken", text, id=name, holders=holders)
