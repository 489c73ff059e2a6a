"""The one three-way merge, for a hand edit, a pull or an import. Ours is the host's side.

Each of them works out an `Ancestry`, which says what its author had seen. The merge and its
result are the same for all; only what needs saying differs.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..model.change import Change
from ..model.delta import identity
from ..model.ids import aliases_of, holders_by_alias
from ..model.notices import Notice, Rollback
from ..model.store import (
    LISTS,
    STAMP,
    Entries,
    Entry,
    as_list,
    entry_of,
    instant,
    same,
    without_stamp,
)
from ..model.text import listing

_ABSENT: Any = object()


@dataclass(frozen=True)
class Merged:
    store: Entries
    lost: dict[str, Entry]  # their values that lost a conflict, for history to keep


def merge(
    ours: Entries,
    theirs: Entries,
    ancestors: Mapping[str, Entry | None],
    drops: Collection[str] = (),
) -> Merged:
    store = {target: value for target, value in ours.items() if target not in drops}
    lost: dict[str, Entry] = {}
    for target in theirs:
        our, their = entry_of(ours, target), entry_of(theirs, target) or {}
        ancestor = ancestors.get(target)
        if same(their, ancestor) or same(their, our):
            continue
        if same(our, ancestor):
            store[target] = theirs[target]
            continue
        # A stamp that they left alone dates our earlier change, not theirs.
        their_time = None if their.get(STAMP) == (ancestor or {}).get(STAMP) else instant(their)
        theirs_is_later = (their_time or -math.inf) > (instant(our) or -math.inf)
        entry, conflicts = merge_entry(our or {}, their, ancestor or {}, theirs_is_later)
        if our is not None or entry.keys() - {STAMP}:
            store[target] = entry
        if not theirs_is_later and (losers := their.keys() & conflicts):
            lost[target] = {name: their[name] for name in conflicts if name in losers}
    return Merged(store, lost)


def merge_entry(
    ours: Entry, theirs: Entry, ancestor: Entry, theirs_wins: bool
) -> tuple[Entry, list[str]]:
    """The merged entry, and the fields that were in conflict."""
    entry: Entry = {}
    conflicts = []
    for name in {**ours, **theirs}:
        our, their, old = (side.get(name, _ABSENT) for side in (ours, theirs, ancestor))
        if same(their, old) or same(their, our):
            value = our
        elif same(our, old):
            value = their
        elif _are_lists(name, our, their):
            value = _merge_items(*([] if v is _ABSENT else as_list(v) for v in (our, their, old)))
            if not value and _ABSENT in (our, their):
                value = _ABSENT
        else:
            value = their if theirs_wins else our
            if name != STAMP:
                conflicts.append(name)
        if value is not _ABSENT:
            entry[name] = value
    return entry, conflicts


def drops_most(missing: Collection[str], of: Collection[str]) -> bool:
    return 2 * len(missing) > len(of)


def _are_lists(name: str, *values: Any) -> bool:
    return name in LISTS or all(value is _ABSENT or isinstance(value, list) for value in values)


def _merge_items(ours: list[Any], theirs: list[Any], ancestor: list[Any]) -> list[Any]:
    old = set(map(identity, ancestor))
    removed = old.difference(map(identity, theirs))
    known = old.union(map(identity, ours))
    return [item for item in ours if identity(item) not in removed] + [
        item for item in theirs if identity(item) not in known
    ]


@dataclass(frozen=True)
class Ancestry:
    ancestors: Mapping[str, Entry | None] = field(default_factory=dict)
    # The targets that the version lacks, unless its author can't have seen them:
    drops: Collection[str] = ()  # deleted on purpose
    spared: Collection[str] = ()  # perhaps never seen
    refused: Collection[str] = ()  # too many to be meant
    is_later: bool = False  # than the host's version, where no stamp says so


@dataclass(frozen=True)
class Intake:
    store: Entries
    theirs: Entries = field(default_factory=dict)  # the outside version, less what is forgotten
    lost: Mapping[str, Entry] = field(default_factory=dict)
    stamps: Collection[str] = ()  # the targets whose `updated_at` has to move
    notices: tuple[Notice, ...] = ()

    def as_change(self) -> Change:
        return Change(self.store, None, self.stamps, self.lost)

    def saying(self, *notices: Notice) -> "Intake":
        return replace(self, notices=(*self.notices, *notices))

    def rehomed(self, homes: Mapping[str, str], strays_win: bool) -> "Intake":
        """With each stray entry joined to that of the target whom its id means."""
        store, lost, stamps = dict(self.store), dict(self.lost), dict.fromkeys(self.stamps)
        for stray, target in homes.items():
            news = without_stamp(entry_of(store, stray))
            entry = entry_of(store, target) or {}
            joined, conflicts = merge_entry(entry, news, {}, strays_win)
            losers = dict(lost.pop(stray, {}))
            if not strays_win:
                losers |= {name: news[name] for name in conflicts}
            if losers:
                lost[target] = lost.get(target, {}) | losers
            store.pop(stray, None)
            stamps.pop(stray, None)
            if not same(joined, entry):
                store[target] = joined
                stamps[target] = None
        return replace(self, store=store, lost=lost, stamps=stamps)

    def without_aliases(
        self, name: str, ours: Entries, clashes: Mapping[str, list[str]]
    ) -> "Intake":
        """For a version that can't be refused. Whoever had such an id here keeps it."""
        store, lost, notices = dict(self.store), dict(self.lost), []
        for alias, targets in clashes.items():
            had_it = [t for t in targets if t == alias or alias in aliases_of(ours, t)]
            keepers = had_it or targets[:1]
            newcomers = [target for target in targets if target not in keepers]
            for target in newcomers:
                entry = entry_of(store, target) or {}
                left = [other for other in as_list(entry["aliases"]) if other != alias]
                store[target] = entry | {"aliases": left}
                lost[target] = lost.get(target, {}) | {"aliases": entry["aliases"]}
                text = f"{name} gave {target!r} the alias {alias!r}, which means someone else."
                notices.append(Notice(f"{text} That alias was left out."))
        return replace(self, store=store, lost=lost).saying(*notices)


def take_in(
    name: str, ours: Entries, offered: Entries, ancestry: Ancestry, forgotten: Collection[str]
) -> Intake:
    theirs = {target: entry for target, entry in offered.items() if target not in forgotten}
    merged = merge(ours, theirs, ancestry.ancestors, set(ancestry.drops))
    changed = [t for t, entry in merged.store.items() if t not in ours or not same(ours[t], entry)]
    intake = Intake(merged.store, theirs, merged.lost, changed)
    intake = intake.rehomed(_homes_by_alias(ours, intake), ancestry.is_later)
    if ancestry.refused:
        text = (
            f"{name} was missing most of its targets ({listing([*ancestry.refused])}). They were "
            "kept. If that was meant, run "
        )
        return intake.saying(Notice(text, Rollback("unapplied", theirs), "."))
    return intake


def _homes_by_alias(ours: Entries, intake: Intake) -> dict[str, str]:
    """For entries that the author knew under an id of their own, which is an alias by now."""
    unknown_to_author = holders_by_alias(ours).keys() - holders_by_alias(intake.theirs).keys()
    holders = holders_by_alias(intake.store)
    homes = {}
    for target in [*intake.stamps, *intake.lost]:
        if target in unknown_to_author and target in holders and target not in ours:
            homes[target] = holders[target]
    return homes


def take_in_import(ours: Entries, offered: Entries, forgotten: Collection[str]) -> Intake:
    """It has no ancestor, so it removes nothing. A new target keeps its own date."""
    intake = take_in("The file", ours, offered, Ancestry(), forgotten)
    intake = replace(intake, stamps=[target for target in intake.stamps if target in ours])
    return intake.saying(*left_out("The file", forgotten))


def left_out(name: str, forgotten: Collection[str]) -> list[Notice]:
    return [Notice(f"{name} held a forgotten entry, which was left out.")] if forgotten else []
