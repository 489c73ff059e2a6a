"""The difference between two versions of an entry, in a form that can be run backwards."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, Literal, NotRequired, TypedDict

from .entry import STAMP, Entry, entry_of
from .version import Entries, dump, same

Event = dict[str, Any]

EVENT_VALUES = ("old", "new", "removed", "added", "lost_in_conflict")  # keys with stored text
_SHOWN_MARKS = ("merged_from", "merged_into", "erased")


class FieldDelta(TypedDict, total=False):
    old: Any  # absent if the field was
    new: Any
    removed: list[tuple[int, Any]]  # between two lists: items with their places
    added: list[tuple[int, Any]]
    lost: Any  # the value that lost a conflict without ever being stored


class Delta(TypedDict):
    existed: bool
    exists: bool
    fields: dict[str, FieldDelta]
    # After a merge with a stale editor: the way back from the result to what it saved.
    saved: NotRequired["Delta"]
    # In a fold, on the target that stays and on the one that goes: the other's id.
    merged_from: NotRequired[str]
    merged_into: NotRequired[str]
    # A source that earlier releases would take for damage if it stood in its own column.
    source: NotRequired[str]
    # A forget has cut into this change, here or under another target. It can't be undone.
    erased: NotRequired[bool]


def is_delta(value: Any) -> bool:
    """Whether stored JSON has that shape."""
    try:
        places = [
            place
            for change in value["fields"].values()
            if change.keys() & {"added", "removed"}
            for place, _ in change["added"] + change["removed"]
        ]
        flags = value["existed"], value["exists"]
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return (
        all(type(place) is int for place in places)
        and all(type(flag) is bool for flag in flags)
        and ("saved" not in value or is_delta(value["saved"]))
    )


def identity(item: Any) -> Hashable:
    return item if isinstance(item, str) else (dump(item),)


def align(old: list[Any], new: list[Any]) -> tuple[list[int], list[int]]:
    """The places in `old` to take out, and the places in `new` to put in."""
    if new[: len(old)] == old:
        return [], list(range(len(old), len(new)))
    places: dict[Hashable, list[int]] = {}
    for place in reversed(range(len(old))):
        places.setdefault(identity(old[place]), []).append(place)
    removed: list[int] = []
    added: list[int] = []
    reached = 0
    for place, item in enumerate(new):
        candidates = places.get(identity(item), [])
        while candidates and candidates[-1] < reached:
            candidates.pop()
        if candidates:
            removed += range(reached, candidates[-1])
            reached = candidates[-1] + 1
        else:
            added.append(place)
    return [*removed, *range(reached, len(old))], added


def deltas_between(
    old: Entries,
    new: Entries,
    lost: Mapping[str, Entry],
    saved: Entries | None = None,
    merged: Mapping[str, str] = {},
) -> dict[str, Delta]:
    """`saved` is what an editor saved, and `merged` names the target that each old id went to."""
    deltas = {}
    for target in {**old, **new, **lost}:
        before, after = entry_of(old, target), entry_of(new, target)
        if (before is not after or target in lost) and (
            delta := _delta_between(before, after, lost.get(target, {}))
        ):
            deltas[target] = delta
            typed = entry_of(saved or {}, target)
            if typed is not None and (way_back := _delta_between(typed, after, {})):
                delta["saved"] = way_back
    for old_id, target in merged.items():
        deltas[old_id]["merged_into"] = target
        unchanged = Delta(existed=True, exists=True, fields={})
        deltas.setdefault(target, unchanged)["merged_from"] = old_id
    return deltas


def _delta_between(before: Entry | None, after: Entry | None, lost: Entry) -> Delta | None:
    old, new = before or {}, after or {}
    fields: dict[str, FieldDelta] = {}
    for name in {**old, **new}:
        if name not in old:
            fields[name] = {"new": new[name]}
        elif name not in new:
            fields[name] = {"old": old[name]}
        elif same(old[name], new[name]):
            continue
        elif isinstance(old[name], list) and isinstance(new[name], list):
            removed, added = align(old[name], new[name])
            fields[name] = {
                "removed": [(place, old[name][place]) for place in removed],
                "added": [(place, new[name][place]) for place in added],
            }
        else:
            fields[name] = {"old": old[name], "new": new[name]}
    for name, value in lost.items():
        fields.setdefault(name, {})["lost"] = value
    if not fields and (before is None) == (after is None):
        return None
    return {"existed": before is not None, "exists": after is not None, "fields": fields}


def revert(after: Entry | None, delta: Delta) -> Entry | None:
    if not delta["existed"]:
        return None
    entry = dict(after or {})
    for name, change in delta["fields"].items():
        if "added" in change:
            items = entry[name] = list(entry[name])
            for place, _ in reversed(change["added"]):
                del items[place]
            for place, item in change["removed"]:
                items.insert(place, item)
        elif "old" in change:
            entry[name] = change["old"]
        elif "new" in change:
            del entry[name]
    return entry


def values_in(delta: Delta, side: Literal["old", "new", "lost"]) -> Iterator[tuple[str, Any]]:
    """By field: what the change took away, brought, or turned down. Of a list, just those items."""
    for name, change in delta["fields"].items():
        if side in change:
            yield name, change[side]
        elif side != "lost" and "added" in change:
            yield name, [item for _, item in change["added" if side == "new" else "removed"]]


def describe(target: str, delta: Delta) -> Iterator[Event]:
    """A delta as people read it, field by field. A moved `updated_at` alone is no event."""
    head: Event = {"target_id": target}
    if delta["existed"] != delta["exists"]:
        head["target_was"] = "created" if delta["exists"] else "dropped"
    head |= {key: value for key, value in delta.items() if key in _SHOWN_MARKS}
    fields = {name: change for name, change in delta["fields"].items() if name != STAMP}
    if delta.get("erased"):
        fields = {name: change for name, change in fields.items() if not _is_hollow(change)}
    if not fields and "target_was" in head:
        yield head
    for name, change in fields.items():
        event = {**head, "field": name}
        if "added" in change:
            event["removed"] = [item for _, item in change["removed"]]
            event["added"] = [item for _, item in change["added"]]
        elif "old" in change or "new" in change:
            event |= {"old": change.get("old"), "new": change.get("new")}
        if "lost" in change:
            event["lost_in_conflict"] = change["lost"]
        yield event


def _is_hollow(change: FieldDelta) -> bool:
    """All that erasing has left of it is an empty list."""
    return all(value == [] for value in change.values())
