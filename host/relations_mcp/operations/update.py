from dataclasses import dataclass, replace

from ..disk.workspace import Workspace
from ..memory.aliases import aliases_of, check_new_aliases
from ..memory.entry import Entry, entry_of
from ..memory.text import listing
from ..memory.update import Update
from ..recall.hints import lookalikes, probable_target
from ..recall.reader import Reader
from .merge import Merge, merge


@dataclass(frozen=True)
class Updated:
    target: str
    entry: Entry


def update(workspace: Workspace, given: Update, reader: Reader | None) -> Updated:
    """A merge comes first, and the rest applies to its result, all as one change."""
    before, owner_id = workspace.store, workspace.owner_id
    if given.merge_from.strip():
        start = merge(workspace, given.merge_from, given.target_id)
    else:
        start = Merge(workspace.resolve(given.target_id), before)
    target, store, remarks = start.target, start.store, list(start.remarks)
    if target not in store:
        remarks += _on_new_target(workspace, target)
    aliases = [alias.strip() for alias in given.aliases if alias.strip() not in ("", target)]
    held = set(aliases_of(store, target))
    check_new_aliases(store, target, [alias for alias in aliases if alias not in held], owner_id)
    entry = replace(given, aliases=aliases).apply(
        entry_of(store, target) or {}, remarks, unread=reader.unread(target) if reader else {}
    )
    now_held = set(aliases_of({target: entry}, target))
    if gone := sorted(held - now_held):
        remarks.append(f"No longer an alias of {target!r}: {listing(gone)}.")
    if target != owner_id and (now_held - held) & {"owner", owner_id}:
        remarks.append(f"`owner` now means {target!r}. If that is not your owner, undo this.")
    is_changed = given.gives_anything or bool(start.merged)
    if is_changed or target not in store:
        workspace.commit(
            {**store, target: entry},
            stamps=[target] * is_changed,
            lost=start.lost,
            merged=start.merged,
        )
    workspace.remark(*remarks)
    return Updated(target, entry_of(workspace.store, target) or {})


def _on_new_target(workspace: Workspace, target: str) -> list[str]:
    store, settings = workspace.store, workspace.settings
    usual = probable_target(
        target, store, settings.character, workspace.owner_id, workspace.owner.name
    )
    if usual is None:
        return lookalikes(target, store)
    how = f"update_relation with target_id={usual!r}, merge_from={target!r}"
    if workspace.source == "CLI":
        how = f"`{settings.command('merge', target, usual)}`"
    whose = "the character's own" if usual == "self" else "the owner's"
    return [f"Stored as a new target, but that is {whose} name. To join the two, use {how}."]
