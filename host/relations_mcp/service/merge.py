"""What `merge_from` does to two entries, worked out for an update to commit."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from relations_store.store import MAX_STRING

from ..model.delta import identity
from ..model.errors import RefusalError
from ..model.marks import fact_key, last_day
from ..model.store import LISTS, PROFILE, STAMP, Entries, Entry, as_list, entry_of, same, without
from ..model.text import clip
from ..recall.items import compact
from ..recall.search import on_unknown_id
from .workspace import Workspace


@dataclass(frozen=True)
class Folded:
    entry: Entry
    lost: Entry  # the old entry's values that gave way, for history to keep


def fold(old_id: str, old: Entry, new_id: str, new: Entry) -> Folded:
    """Lists are joined and both notes kept. Of any other two values, the new id's stays."""
    entry, lost = dict(new), {}
    for name, value in old.items():
        held = entry.get(name)
        if held is None or held == "":
            entry[name] = value
        elif name in (STAMP, "aliases") or value in (None, "") or same(value, held):
            continue
        elif name == PROFILE:
            entry[name] = _both_profiles(as_list(held), as_list(value))
        elif name in LISTS or (isinstance(held, list) and isinstance(value, list)):
            entry[name] = _joined(as_list(held), as_list(value))
        elif name == "notes":
            entry |= _both_notes(held, value, {**old, **entry})
        else:
            lost[name] = value
    # Aliases match exactly, so two that only look alike are both needed.
    aliases = [*as_list(new.get("aliases")), *as_list(old.get("aliases")), old_id]
    entry["aliases"] = list({identity(a): a for a in aliases if a != new_id}.values())
    return Folded(entry, lost)


def _joined(held: list[Any], others: list[Any]) -> list[Any]:
    """A fact that both have keeps its last day, if only one of them knows it."""
    dated = {_key(item): item for item in others if last_day(item)}
    known = set(map(_key, held))
    kept = [item if last_day(item) else dated.get(_key(item), item) for item in held]
    return kept + [item for item in others if _key(item) not in known]


def _both_profiles(held: list[Any], others: list[Any]) -> list[Any]:
    """The same words with another last day are the value of another time."""
    known = {(_key(item), last_day(item)) for item in held}
    return held + [item for item in others if (_key(item), last_day(item)) not in known]


def _key(item: Any) -> Any:
    return fact_key(item) if isinstance(item, str) else identity(item)


def _both_notes(held: Any, other: Any, taken: Entry) -> Entry:
    are_texts = isinstance(held, str) and isinstance(other, str)
    if are_texts and len(f"{held}\n{other}".encode()) <= MAX_STRING:
        return {"notes": f"{held}\n{other}"}
    return {next(name for n in count(2) if (name := f"notes ({n})") not in taken): other}


@dataclass(frozen=True)
class Merge:
    target: str
    store: Entries
    remarks: list[str] = field(default_factory=list)
    merged: dict[str, str] = field(default_factory=dict)  # the old id, and where it went
    lost: dict[str, Entry] = field(default_factory=dict)


def merge(workspace: Workspace, from_id: str, into_id: str) -> Merge:
    store = workspace.store
    old, target = workspace.resolve(from_id), workspace.resolve(into_id)
    if old not in store:
        refusal = f"Nothing was changed: there is no target {clip(from_id, 128)!r} to merge from."
        hints = map(str, on_unknown_id(from_id, store))
        raise RefusalError("no-such-target", " ".join([refusal, *hints]), id=from_id)
    if old == target and from_id == old and into_id not in (old, "owner"):
        target = into_id  # one of its own aliases becomes its id
    if old == target:
        return Merge(target, store, [f"{from_id!r} means {target!r} already; nothing was merged."])
    if old == "self":
        raise RefusalError(
            "self-is-fixed",
            f"Nothing was changed: 'self' always means you. If {target!r} is you, merge that into "
            "'self'.",
        )
    folded = fold(old, entry_of(store, old) or {}, target, entry_of(store, target) or {})
    verb = f"Merged {old!r} into" if target in store else f"Renamed {old!r} to"
    remarks = [f"{verb} {target!r}; the old id is now an alias. This can be undone."]
    if folded.lost:
        values = (f"{name} {clip(compact(value), 80)}" for name, value in folded.lost.items())
        remarks.append(f"Not taken over, but kept in history: {clip(', '.join(values), 400)}.")
    lost = {target: folded.lost} if folded.lost else {}
    return Merge(target, without(store, old) | {target: folded.entry}, remarks, {old: target}, lost)
