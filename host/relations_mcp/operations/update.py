from dataclasses import replace

from ..content.aliases import aliases_of, check_new_aliases
from ..content.entry import Entry, entry_of
from ..content.hints import lookalikes, probable_target
from ..content.text import listing
from ..content.update import Update
from ..session import Session
from .merge import Merge, merge


def update(session: Session, given: Update, owner_name: str) -> tuple[str, Entry]:
    """A merge comes first, and the rest applies to its result, all as one change."""
    before, owner_id = session.current.store, session.owner_id
    if given.merge_from.strip():
        start = merge(session, given.merge_from, given.target_id)
    else:
        start = Merge(session.resolve(given.target_id), before)
    target, store, remarks = start.target, start.store, list(start.remarks)
    if target not in store:
        remarks += _on_new_target(session, target, owner_name)
    aliases = [alias.strip() for alias in given.aliases if alias.strip() not in ("", target)]
    held = set(aliases_of(store, target))
    check_new_aliases(store, target, [alias for alias in aliases if alias not in held], owner_id)
    entry = replace(given, aliases=aliases).apply(entry_of(store, target) or {}, remarks)
    now_held = set(aliases_of({target: entry}, target))
    if gone := sorted(held - now_held):
        remarks.append(f"No longer an alias of {target!r}: {listing(gone)}.")
    if target != owner_id and (now_held - held) & {"owner", owner_id}:
        remarks.append(f"`owner` now means {target!r}. If that is not your owner, undo this.")
    is_changed = given.gives_anything or bool(start.merged)
    if is_changed or target not in store:
        session.commit_change(
            {**store, target: entry},
            stamps=[target] * is_changed,
            lost=start.lost,
            merged=start.merged,
        )
    session.notices.extend(remarks)
    return target, entry_of(session.current.store, target) or {}


def _on_new_target(session: Session, target: str, owner_name: str) -> list[str]:
    store, settings = session.current.store, session.settings
    usual = probable_target(target, store, settings.character, session.owner_id, owner_name)
    if usual is None:
        return lookalikes(target, store)
    how = f"update_relation with target_id={usual!r}, merge_from={target!r}"
    if session.source == "CLI":
        how = f"`{settings.command('merge', target, usual)}`"
    whose = "the character's own" if usual == "self" else "the owner's"
    return [f"Stored as a new target, but that is {whose} name. To join the two, use {how}."]
