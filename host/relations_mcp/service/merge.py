"""Works out a `merge_from`, for an update to commit."""

from dataclasses import dataclass, field

from ..model.entry import Entry, entry_of, without
from ..model.errors import RefusalError
from ..model.fold import fold
from ..model.text import clip
from ..model.version import Entries
from ..recall.hints import on_unknown_id
from ..recall.items import compact
from .workspace import Workspace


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
