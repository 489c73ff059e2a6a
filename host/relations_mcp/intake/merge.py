"""The one three-way merge, for hand edits, pulls, imports and undo. Ours is the host's side."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ..model.delta import identity
from ..model.entry import LISTS, STAMP, Entry, as_list, entry_of, instant
from ..model.version import Entries, same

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
