"""The values of a household's stores one by one, each with the place where it stands."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model.store import Entry, Stores, entry_of

HEADLINE = ("closeness", "feeling")

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Item(NamedTuple):
    """An item of a list, or the whole value of another field. With no field, the bare entry."""

    character: str
    target: str
    field: str | None = None
    place: int = 0  # in its list, from the end: the last is -1. 0 if it is in no list.
    value: Any = None

    @property
    def position(self) -> tuple[str, str, str | None, int]:
        """A key for it, which its value may not be."""
        return self[:4]


def items_in(stores: Stores) -> Iterator[Item]:
    for character, store in stores.items():
        for target in store:
            yield from items_of(character, target, entry_of(store, target) or {})


def items_of(character: str, target: str, entry: Entry) -> list[Item]:
    items = []
    for field, content in entry.items():
        if content and isinstance(content, list):
            placed = enumerate(content, -len(content))
            items += [Item(character, target, field, place, value) for place, value in placed]
        else:
            items.append(Item(character, target, field, 0, content))
    return items


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else compact(value)
