"""An update: it is stored as it was given, and whatever looks like a mistake is pointed out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial

from ..model.audience import Audience
from ..model.change import Change, Meaning, Spot
from ..model.errors import RefusalError
from ..model.fact import Fact
from ..model.ids import KnownTargets, Namesake, aliases_of, every_id
from ..model.lists import Listed
from ..model.marks import has_an_unread_mark
from ..model.notices import Command, Notice, Part
from ..model.store import (
    FACT_LISTS,
    PROFILE,
    PUBLIC_LISTS,
    STAMP,
    Entries,
    Entry,
    as_list,
    entry_of,
    iso,
    now,
    texts_in,
    without,
)
from ..model.text import listing
from ..model.unseen import on_unseen
from ..model.update import Applied, Update
from ..recall.day_words import relative_day_in
from ..recall.search import on_spelling, on_unknown_id
from ..recall.similar import Pointers
from ..recall.terms import Lexicon
from .household import household_of, namesake_of, target_for
from .merge import Merge, merge
from .reader import Guarded, Reader
from .siblings import Siblings
from .workspace import Workspace

_HELD_ALREADY = Notice(
    "An item was held already, and later ones may outdate it. If it is true again, remove those."
)


@dataclass(frozen=True)
class Updated:
    target: str
    entry: Entry
    similar: list[dict[str, str]]  # field, text and perhaps learned_at; best first
    written: Entry  # the part of the entry that this call gave


def update(workspace: Workspace, given: Update, reader: Reader | None) -> Updated:
    """A merge comes first, and the rest applies to its result, all as one change."""
    given, notices = _with_id_for_name(workspace, given)
    if given.merge_from.strip():
        start = merge(workspace, given.merge_from, given.target_id)
    else:
        start = Merge(workspace.resolve(given.target_id), workspace.store)
    target = start.target
    is_new = target not in start.store
    aliases = [alias.strip() for alias in given.aliases if alias.strip() not in ("", target)]
    notices += map(Notice, start.remarks)
    if target not in workspace.store:
        notices += _on_new_id(workspace, target, aliases, without(start.store, target))
    # A terminal or a page may be looked at by the very person whom a secret is kept from.
    may_name_private = workspace.source == "Claude" or bool(given.private)

    before = entry_of(start.store, target) or {}
    guarded = Guarded(replace(given, aliases=aliases))
    if reader:
        guarded = reader.guarded(guarded.update, workspace.ledger, [target, *start.merged], before)
    value_of = _profile_facts(workspace, [target, *start.merged])
    applied = guarded.update.apply(
        before, value_of=value_of, unread=guarded.unread, may_name_private=may_name_private
    )
    is_changed = given.gives_anything or bool(start.merged)
    if is_changed or is_new:
        store = {**start.store, target: applied.entry}
        stamps = [target] if is_changed else []
        meaning = _meaning(start, given, applied, _told_last_by_the_other(workspace, start))
        workspace.commit(Change(store, meaning, stamps, start.lost))

    workspace.notices += notices + guarded.notices + applied.notices
    workspace.notices += _on_aliases(target, before, applied.entry, workspace.owner_id)
    workspace.notices += _on_days(given, applied, before)
    workspace.notices += on_unseen([given.target_id, *applied.written.values()])
    names = [*every_id(workspace.store), workspace.owner.name]
    pointers = Pointers(reader.lexicon if reader else Lexicon(), names, date.fromtimestamp(now()))
    if may_name_private:
        workspace.notices += pointers.on_secrets(workspace.store, target, applied.written)
    lists = FACT_LISTS if may_name_private else PUBLIC_LISTS
    similar = _similar(workspace, target, applied, pointers, lists)
    return Updated(target, entry_of(workspace.store, target) or {}, similar, applied.written)


def _meaning(
    start: Merge, given: Update, applied: Applied, tellings: dict[Spot, int | None]
) -> Meaning:
    """Only in a profile does it matter when a held item was last told."""

    def spot(item: Listed) -> Spot:
        return Spot.of(start.target, *item)

    confirmed = dict.fromkeys(spot(item) for item in applied.confirmed if item.field == PROFILE)
    return Meaning(
        merged=start.merged,
        is_merge_asked=True,
        corrected={spot(new): spot(old) for new, old in applied.corrected.items()},
        are_corrections_stated=not given.replace,
        told_anew={spot(item) for item in applied.new if item.field == PROFILE},
        confirmed=tellings | confirmed,
    )


def _told_last_by_the_other(workspace: Workspace, start: Merge) -> dict[Spot, int | None]:
    """A value that both sides of a merge hold counts from the change that last told it."""
    tellings: dict[Spot, int | None] = {}
    for other in start.merged:
        for item in texts_in(entry_of(workspace.store, start.target) or {}, PROFILE):
            told_by = _fact(workspace, other, PROFILE, item).told_by
            if told_by > _fact(workspace, start.target, PROFILE, item).told_by:
                tellings[Spot.of(start.target, PROFILE, item)] = told_by
    return tellings


def _profile_facts(workspace: Workspace, targets: list[str]) -> Callable[[str], Fact]:
    """`targets` are the one that is updated, and any that is being merged into it."""

    def value_of(item: str) -> Fact:
        found = [_fact(workspace, target, PROFILE, item) for target in targets]
        return max(found, key=lambda fact: fact.told_by)

    return cache(value_of)


def _fact(workspace: Workspace, target: str, field: str, item: str) -> Fact:
    """An update needs few, and loading them all would double its time."""
    facts = workspace.ledger.facts
    return facts.holding(field, item, facts.people.known_as(target)) or Fact(0, 0, field, item)


# Names


def _named(workspace: Workspace, name: str) -> Namesake | None:
    return namesake_of(workspace.settings, workspace.owner, workspace.store, name)


def _with_id_for_name(workspace: Workspace, given: Update) -> tuple[Update, list[Notice]]:
    if source := _named(workspace, given.merge_from):
        raise RefusalError(
            "no-such-target",
            f"Nothing was changed: {given.merge_from!r} is {source.whose} name, and no target. A "
            f"merge needs the id itself, which is {source.target!r}.",
            id=given.merge_from,
        )
    namesake = _named(workspace, given.target_id)
    if not namesake or namesake.target == given.merge_from:  # that is a renaming
        return given, []
    notice = Notice(
        f"{given.target_id!r} is {namesake.whose} name, and was taken for {namesake.target!r}. If "
        "you meant someone else of that name, undo this and give them another id."
    )
    return replace(given, target_id=namesake.target), [notice]


def _on_new_id(
    workspace: Workspace, target: str, aliases: list[str], store: Entries
) -> list[Notice]:
    """`store` holds the others: after a renaming, the old id is not among them."""
    me = workspace.settings.character
    stores = {me: workspace.store} | Siblings(workspace.settings).stores
    household = household_of(workspace.settings, workspace.owner, stores)
    namesake = household.nearly_named(me, target)
    if namesake and namesake.target not in workspace.store.keys() - store.keys():
        how = _how_to_merge(workspace, target, namesake.target)
        text = f"Stored as a new target, but that is {namesake.whose} name. To join the two, use "
        return [Notice(text, how, ".")]
    if known := KnownTargets(store).spelt_like(target):
        how = _how_to_merge(workspace, target, known[0])
        return [
            on_spelling(target, known, store),
            Notice("Stored as a new target. If the two are one person, join them with ", how, "."),
        ]
    for sibling, theirs in household.spelt_otherwise(me, target):
        if theirs not in (*every_id(workspace.store), *aliases):
            return [
                Notice(
                    f"Stored as a new target, but {sibling!r} knows someone as {theirs!r}. If the "
                    "two are one person, share what you know of them with ",
                    _how_to_alias(workspace, target, theirs),
                    ".",
                )
            ]
    return []


def _how_to_merge(workspace: Workspace, from_id: str, into_id: str) -> Part:
    if workspace.source == "Claude":
        return f"update_relation with target_id={into_id!r}, merge_from={from_id!r}"
    return Command(workspace.settings.command("merge", from_id, into_id))


def _how_to_alias(workspace: Workspace, target: str, alias: str) -> Part:
    if workspace.source == "Claude":
        return f"update_relation with target_id={target!r}, aliases=[{alias!r}]"
    return Command(workspace.settings.command("update", target, options=["--alias", alias]))


def _on_aliases(target: str, before: Entry, after: Entry, owner_id: str) -> Iterator[Notice]:
    earlier = set(aliases_of({target: before}, target))
    later = set(aliases_of({target: after}, target))
    if gone := sorted(earlier - later):
        yield Notice(f"No longer an alias of {target!r}: {listing(gone)}.")
    if target != owner_id and (later - earlier) & {"owner", owner_id}:
        yield Notice(f"`owner` now means {target!r}. If that is not your owner, undo this.")


# Days


def _on_days(given: Update, applied: Applied, before: Entry) -> Iterator[Notice]:
    """A model may not know what day it is, or even what year."""
    today = date.fromtimestamp(now())
    its_date = f"Today is {today:%A}, {today}."
    if given.last_day and given.last_day < today:
        yield Notice(f"{its_date} So until {given.last_day} has passed already.")
    if unread := [item.text for item in applied.new if has_an_unread_mark(item.text)]:
        yield Notice(
            f"{its_date} Stored as plain text, with no day: {listing(unread, 3)}. A mark ends "
            "the item and holds only a date: (on 2027-05-03), or (every 05-03) for each year."
        )
    texts = [item.text for item in applied.new + applied.confirmed]
    texts += filter(None, (given.feeling, given.notes))
    words = {text: word for text in texts if (word := relative_day_in(text))}
    if not words:
        return
    yield Notice(
        f"{its_date} On another day {listing(list(dict.fromkeys(words.values())), 3)} will "
        f"mislead, in {listing(list(words), 3)}. Write the date itself; for an event, end the "
        "item with (on YYYY-MM-DD)."
    )
    held = [v for name in (*FACT_LISTS, "feeling", "notes") for v in as_list(before.get(name))]
    if retold := [text for text in words if text in held]:
        yield Notice(f"Held already, so it keeps its first day: {listing(retold, 3)}.")


# Likenesses


def _similar(
    workspace: Workspace, target: str, applied: Applied, pointers: Pointers, lists: Sequence[str]
) -> list[dict[str, str]]:
    similar = pointers.outdated_by(applied.new, applied.entry, lists)
    # An item that is told again keeps its day, so those that came after it still outdate it.
    retold = [i for i in applied.confirmed if i.field != PROFILE and i not in applied.moved]
    alike = [i for i in pointers.outdated_by(retold, applied.entry, lists) if i not in applied.new]
    fact_of = partial(_fact, workspace, target)
    oldest = min(fact_of(*item).change for item in retold) if alike else 0
    if later := [item for item in alike if fact_of(*item).change > oldest]:
        workspace.say(_HELD_ALREADY)
    return [_described(item, fact_of(*item)) for item in dict.fromkeys(similar + later)]


def _described(item: Listed, fact: Fact) -> dict[str, str]:
    when = {"learned_at": iso(fact.learned_at)} if fact.learned_at else {}
    return {"field": item.field, "text": item.text} | when


def clear(workspace: Workspace, target_id: str, field: str) -> tuple[str, bool]:
    """The target, and whether it had the field."""
    store = workspace.store
    target = target_for(workspace.settings, workspace.owner, store, target_id)
    if target not in store:
        workspace.say(*on_unknown_id(target, Audience.ONLOOKER.store(store)))
    entry = dict(entry_of(store, target) or {})
    if field == STAMP or field not in entry:
        return target, False
    del entry[field]
    workspace.commit(Change({**store, target: entry}, Meaning(), stamps=[target]))
    return target, True
