"""Cuts stores into pages of bounded size.

All values stand in one order: each target's closeness and feeling, then the lists' items from the
newest back, then the long values in full. A page is a stretch of that order, so the first page is
an overview, and the pages together hold everything.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from relations_store.store import MAX_ID

from .entry import entry_of
from .text import clip
from .version import Entries, dump, quote, revision_of

Household = dict[str, Entries]  # by character

_HEADLINE = ("closeness", "feeling")
_DEEPEST_INDENT = "\n" + " " * 10
# What indents, commas and brackets take at most: for an item, a field, and a container's key.
_ITEM, _FIELD, _CONTAINER = 12, 12, 22


# A value's path (character, target and, unless the entry is empty, field), its place if it is in a
# list, its content, and the characters that this takes. A plain tuple: a page has hundreds.
_Value = tuple[tuple[str, ...], int | None, Any, int]
_Chosen = dict[tuple[str, ...], dict[Any, Any]]  # contents by path, then by place


@dataclass(frozen=True)
class Page:
    stores: Household
    next_offset: int | None


def page_of(stores: Household, offset: int, room: int) -> Page:
    """A page that takes at most `room` characters as indented JSON."""
    chosen: _Chosen = {}
    opened: set[tuple[str, ...]] = set()
    left = room
    next_offset = None
    values = islice(_in_order(stores, room), offset, None)
    for number, (path, place, content, size) in enumerate(values, offset):
        left -= size if place is None else size + _ITEM
        if path not in chosen:
            for depth in range(1, len(path) + 1):
                if path[:depth] not in opened:
                    opened.add(path[:depth])
                    is_field = depth == 3 and place is None
                    left -= len(quote(_shown(path[:depth]))) + (_FIELD if is_field else _CONTAINER)
        if left < 0 and chosen:
            next_offset = number
            break
        chosen.setdefault(path, {})[place] = content
    return Page(_assemble(stores, chosen), next_offset)


def count_values(store: Entries, target: str) -> int:
    values = (entry_of(store, target) or {}).values()
    return sum(len(value) if isinstance(value, list) and value else 1 for value in values)


def _in_order(stores: Household, room: int) -> Iterator[_Value]:
    entries = {
        (character, target): entry_of(store, target) or {}
        for character, store in stores.items()
        for target in store
    }
    share = room // (6 * len(entries) or 1)
    long_values: list[_Value] = []

    def abridged(path: tuple[str, ...], place: int | None, content: Any, most: int) -> _Value:
        if (size := _size(content)) <= most:
            return path, place, content, size
        long_values.append((path, place, content, size))
        text = _as_text(content)
        return path, place, text[: _fitting(text, most)] + "…", most + 1

    lists, others = [], []
    for owner, entry in entries.items():
        if not any(name in entry for name in _HEADLINE):
            yield owner, None, {}, 0
        for name, content in entry.items():
            if name in _HEADLINE:
                yield abridged((*owner, name), None, content, max(share, 40))
            elif isinstance(content, list) and content:
                lists.append(((*owner, name), content))
            else:
                others.append(((*owner, name), content))
    for path, items in lists:
        yield abridged(path, len(items) - 1, items[-1], max(share, 100))
    for path, content in others:
        yield abridged(path, None, content, max(share, 100))
    age = 2
    while lists := [pair for pair in lists if len(pair[1]) >= age]:
        for path, items in lists:
            value = path, len(items) - age, items[-age], _size(items[-age])
            if value[3] <= room // 8:
                yield value
            else:
                long_values.append(value)
        age += 1
    for long_value in long_values:
        yield from _in_parts(long_value, room)


def _in_parts(value: _Value, room: int) -> Iterator[_Value]:
    """A value that no page can hold is continued from page to page."""
    path, place, content, size = value
    most = max(40, room - _ITEM - sum(len(quote(key[:MAX_ID])) + _CONTAINER for key in path))
    if size <= most:
        yield value
        return
    text = _as_text(content)
    while text:
        cut = _fitting(text, most)
        yield path, place, text[:cut], room  # each part has a page to itself
        text = text[cut:]


def _size(content: Any) -> int:
    return len(quote(content) if isinstance(content, str) else dump(content, _DEEPEST_INDENT))


def _as_text(content: Any) -> str:
    return content if isinstance(content, str) else dump(content)


def _fitting(text: str, size: int) -> int:
    """How much of `text` fits in `size` once it is escaped."""
    cut = min(len(text), size)
    while (needed := len(quote(text[:cut]))) > size:
        cut = cut * size // needed
    return cut


def _shown(path: tuple[str, ...]) -> str:
    """A field's name can be longer than a page. Its checksum keeps shortened ones apart."""
    name = path[-1]
    return name if len(name) <= MAX_ID else f"{clip(name, 40)}{revision_of(name.encode())}"


def _assemble(stores: Household, chosen: _Chosen) -> Household:
    page: Household = {}
    for character, target in dict.fromkeys(path[:2] for path in chosen):
        entry = page.setdefault(character, {})[target] = {}
        for name in entry_of(stores[character], target) or {}:
            if values := chosen.get(path := (character, target, name)):
                whole = None in values
                entry[_shown(path)] = values[None] if whole else [values[p] for p in sorted(values)]
    return page
