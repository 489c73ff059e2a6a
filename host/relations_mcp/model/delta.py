"""The difference between two versions of a store: which values went, and which came."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from .store import STAMP, Entries, Entry, entry_of, same

ABSENT: Any = object()  # in place of a field's content


class Placed(NamedTuple):
    place: int | None  # in its list; None if it is the field's whole content
    value: Any


class FieldDelta(NamedTuple):
    went: list[Placed]
    came: list[Placed]
    was_list: bool
    is_list: bool


class Delta(NamedTuple):
    """Of one entry."""

    existed: bool
    exists: bool
    fields: dict[str, FieldDelta]
    # Its `updated_at`. Both are None if that stayed.
    old_stamp: Any = None
    new_stamp: Any = None

    def went(self) -> Iterator[tuple[str, Placed]]:
        return ((name, placed) for name, field in self.fields.items() for placed in field.went)

    def came(self) -> Iterator[tuple[str, Placed]]:
        return ((name, placed) for name, field in self.fields.items() for placed in field.came)


UNCHANGED = Delta(existed=True, exists=True, fields={})


def identity(item: Any) -> Hashable:
    return item if isinstance(item, str) else (repr(item),)  # 1, 1.0 and true differ


def align(old: list[Any], new: list[Any]) -> tuple[list[int], list[int]]:
    """The places in `old` to take out, and the places in `new` to put in."""
    if len(new) >= len(old) and all(map(_is_same_item, old, new)):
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


def _is_same_item(one: Any, other: Any) -> bool:
    return one is other or identity(one) == identity(other)


def placed_in(content: Any) -> list[Placed]:
    if isinstance(content, list):
        return [Placed(place, item) for place, item in enumerate(content)]
    return [] if content is ABSENT else [Placed(None, content)]


def deltas_between(old: Entries, new: Entries) -> dict[str, Delta]:
    """By target, for those that differ."""
    deltas = {}
    for target in {**old, **new}:
        delta = delta_between(entry_of(old, target), entry_of(new, target))
        if delta != UNCHANGED:
            deltas[target] = delta
    return deltas


def delta_between(before: Entry | None, after: Entry | None) -> Delta:
    if before is after:
        return UNCHANGED
    old, new = before or {}, after or {}
    fields = {}
    for name in {**old, **new}:
        was, now = old.get(name, ABSENT), new.get(name, ABSENT)
        if name != STAMP and not same(was, now):
            fields[name] = field_delta(was, now)
    delta = Delta(before is not None, after is not None, fields)
    if same(old.get(STAMP), new.get(STAMP)):
        return delta
    return delta._replace(old_stamp=old.get(STAMP), new_stamp=new.get(STAMP))


def field_delta(old: Any, new: Any) -> FieldDelta:
    was_list, is_list = isinstance(old, list), isinstance(new, list)
    if not (was_list and is_list):
        return FieldDelta(placed_in(old), placed_in(new), was_list, is_list)
    removed, added = align(old, new)
    went = [Placed(place, old[place]) for place in removed]
    came = [Placed(place, new[place]) for place in added]
    return FieldDelta(went, came, was_list, is_list)
