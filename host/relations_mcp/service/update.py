"""An update: it is stored as it was given, and whatever looks like a mistake is pointed out."""

from dataclasses import dataclass, replace
from datetime import date

from ..model.aliases import aliases_of
from ..model.entry import (
    FACT_LISTS,
    PUBLIC_LISTS,
    Entry,
    as_list,
    entry_of,
    iso,
    now,
    without,
)
from ..model.marks import marks_of
from ..model.spellings import KnownTargets
from ..model.text import listing
from ..model.unseen import on_unseen
from ..model.update import Update
from ..model.version import Entries
from ..recall.day_words import leans_on_its_day
from ..recall.hints import on_spelling
from ..recall.leaks import on_alike_secrets, on_secrets_in_texts
from ..recall.pointers import Listed, new_items, pointers, retold_items
from ..recall.reader import Reader
from ..recall.workings import Workings
from .household import household_of
from .merge import Merge, merge
from .workspace import Workspace

_HELD_ALREADY = (
    "An item was held already, and later ones may outdate it. If it is true again, remove those."
)


@dataclass(frozen=True)
class Updated:
    target: str
    entry: Entry
    similar: list[dict[str, str]]  # field, text and perhaps learned_at; best first
    grown: set[str]  # the lists that have a new item


def update(workspace: Workspace, given: Update, reader: Reader | None) -> Updated:
    """A merge comes first, and the rest applies to its result, all as one change."""
    if given.merge_from.strip():
        start = merge(workspace, given.merge_from, given.target_id)
    else:
        start = Merge(workspace.resolve(given.target_id), workspace.store)
    if reader:
        reader.follow_merges(start.merged)
    target = start.target
    is_new = target not in start.store
    remarks = list(start.remarks)
    if target not in workspace.store:
        remarks += _on_new_id(workspace, target, without(start.store, target))
    # A terminal or a page may be looked at by the very person whom a secret is kept from.
    may_name_private = workspace.source == "Claude" or bool(given.private)

    aliases = [alias.strip() for alias in given.aliases if alias.strip() not in ("", target)]
    before = entry_of(start.store, target) or {}
    after = replace(given, aliases=aliases).apply(
        before,
        remarks,
        unread=reader.unread(target) if reader else {},
        may_name_private=may_name_private,
    )
    remarks += _on_aliases(target, before, after, workspace.owner_id)

    is_changed = given.gives_anything or bool(start.merged)
    if is_changed or is_new:
        workspace.commit(
            {**start.store, target: after},
            stamps=[target] if is_changed else [],
            lost=start.lost,
            merged=start.merged,
        )
    new = new_items(before, after)
    told = [item.text for item in new] if given.replace else given.facts
    remarks += _on_days(given, told, before)
    remarks += on_unseen([given.target_id, aliases, told, given.feeling, given.notes])
    searched = FACT_LISTS if may_name_private else PUBLIC_LISTS
    workings = reader.workings if reader else Workings()
    similar = pointers(after, new, searched, workings)
    remarks += on_alike_secrets(new, similar)
    if may_name_private:
        remarks += on_secrets_in_texts(before, after)
    retold = retold_items(given, before)
    alike = [item for item in pointers(after, retold, searched, workings) if item not in new]
    if later := _learned_after(workspace, target, retold, alike):
        remarks.append(_HELD_ALREADY)
        similar += [item for item in later if item not in similar]
    workspace.remark(*remarks)
    entry = entry_of(workspace.store, target) or {}
    return Updated(
        target, entry, _described(workspace, target, similar), {item.field for item in new}
    )


def _on_new_id(workspace: Workspace, target: str, store: Entries) -> list[str]:
    """`store` holds the others: after a renaming, the old id is not among them."""
    me = workspace.settings.character
    household = household_of(workspace.settings, workspace.owner, {me: workspace.store})
    namesake = household.nearly_named(me, target)
    renamed = workspace.store.keys() - store.keys()
    if namesake and namesake.target not in renamed:
        how = _how_to_merge(workspace, target, namesake.target)
        whose = namesake.whose
        return [f"Stored as a new target, but that is {whose} name. To join the two, use {how}."]
    if known := KnownTargets(store).spelt_like(target):
        how = _how_to_merge(workspace, target, known[0])
        return [
            on_spelling(target, known, store),
            f"Stored as a new target. If the two are one person, join them with {how}.",
        ]
    return []


def _how_to_merge(workspace: Workspace, from_id: str, into_id: str) -> str:
    if workspace.source == "Claude":
        return f"update_relation with target_id={into_id!r}, merge_from={from_id!r}"
    return f"`{workspace.settings.command('merge', from_id, into_id)}`"


def _on_aliases(target: str, before: Entry, after: Entry, owner_id: str) -> list[str]:
    earlier = set(aliases_of({target: before}, target))
    later = set(aliases_of({target: after}, target))
    remarks = []
    if gone := sorted(earlier - later):
        remarks.append(f"No longer an alias of {target!r}: {listing(gone)}.")
    if target != owner_id and (later - earlier) & {"owner", owner_id}:
        remarks.append(f"`owner` now means {target!r}. If that is not your owner, undo this.")
    return remarks


def _on_days(given: Update, told: list[str], before: Entry) -> list[str]:
    """A model may not know what day it is, or even what year."""
    today = date.fromtimestamp(now())
    its_date = f"Today is {today:%A}, {today}."
    if given.last_day:
        has_passed = given.last_day < today
        return [f"{its_date} So until {given.last_day} has passed already."] if has_passed else []
    undated = [item for item in told if not marks_of(item).until]
    texts = [*undated, given.feeling or "", given.notes or ""]
    leaning = list(filter(leans_on_its_day, filter(None, texts)))
    if not leaning:
        return []
    remarks = [
        f"{its_date} On another day {listing(leaning, 3)} will mislead: write the date itself, "
        "and give a plan its last day in until."
    ]
    held = [
        item for name in (*FACT_LISTS, "feeling", "notes") for item in as_list(before.get(name))
    ]
    if retold := [text for text in leaning if text in held]:
        remarks.append(f"Held already, so it keeps its first day: {listing(retold, 3)}.")
    return remarks


def _learned_after(
    workspace: Workspace, target: str, retold: list[Listed], alike: list[Listed]
) -> list[Listed]:
    """An item that is told again keeps its day, so those that came after it still outdate it."""
    if not alike:
        return []
    facts = workspace.facts()
    oldest = min(facts.of(target, *item).change for item in retold)
    return [item for item in alike if facts.of(target, *item).change > oldest]


def _described(workspace: Workspace, target: str, items: list[Listed]) -> list[dict[str, str]]:
    if not items:
        return []
    facts = workspace.facts()
    described = []
    for item in items:
        learned_at = facts.of(target, item.field, item.text).learned_at
        when = {"learned_at": iso(learned_at)} if learned_at else {}
        described.append({"field": item.field, "text": item.text} | when)
    return described
