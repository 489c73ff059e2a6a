"""Cuts stores into pages of bounded size.

All values stand in one order: each target's closeness and feeling, then the lists' items from the
newest back, then the long values in full. A page is a stretch of that order, so the first page is
an overview, and the pages together hold everything.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from .entry import entry_of
from .text import clip
from .version import Store, dump, quote

Stores = dict[str, Store]  # by character

_HEADLINE = ("closeness", "feeling")
_DEEPEST_INDENT = "\n" + " " * 10
_LINE = len(_DEEPEST_INDENT) + 1
_MEMBER = 2 * _LINE + 4  # a key's line, its brackets, and the line that closes them
_LONGEST_NAME = 40


class _Value(NamedTuple):
    path: tuple[str, ...]  # character, target and, unless the entry is empty, field
    place: int | None  # in a list
    content: Any
    ends_page: bool = False


@dataclass(frozen=True)
class Page:
    stores: Stores
    next_offset: int | None


def page_of(stores: Stores, offset: int, room: int) -> Page:
    """A page that takes at most `room` characters as indented JSON."""
    chosen: dict[tuple[str, ...], dict[int | None, Any]] = {}
    opened: set[tuple[str, ...]] = set()
    left = room
    next_offset = None
    for number, value in enumerate(islice(_in_order(stores, room), offset, None), offset):
        path = value.path
        left -= _size(value.content) + _LINE
        if path not in chosen:
            for depth in range(1, len(path) + 1):
                if path[:depth] not in opened:
                    opened.add(path[:depth])
                    left -= len(quote(_shown(path[:depth]))) + _MEMBER
        if left < 0 and chosen:
            next_offset = number
            break
        chosen.setdefault(path, {})[value.place] = value.content
        if value.ends_page:
            left = 0
    return Page(_assemble(stores, chosen), next_offset)


def count_values(store: Store, target: str) -> int:
    values = (entry_of(store, target) or {}).values()
    return sum(len(value) if isinstance(value, list) and value else 1 for value in values)


def _in_order(stores: Stores, room: int) -> Iterator[_Value]:
    entries = {
        (character, target): entry_of(store, target) or {}
        for character, store in stores.items()
        for target in store
    }
    share = room // (6 * len(entries) or 1)
    long_values: list[_Value] = []

    def abridged(value: _Value, size: int) -> _Value:
        if _size(value.content) <= size:
            return value
        long_values.append(value)
        text = _as_text(value.content)
        return value._replace(content=text[: _fitting(text, size)] + "…")

    lists, others = [], []
    for owner, entry in entries.items():
        if not any(name in entry for name in _HEADLINE):
            yield _Value(owner, None, {})
        for name, content in entry.items():
            if name in _HEADLINE:
                yield abridged(_Value((*owner, name), None, content), max(share, 40))
            elif isinstance(content, list) and content:
                lists.append(((*owner, name), content))
            else:
                others.append(_Value((*owner, name), None, content))
    for path, items in lists:
        yield abridged(_Value(path, len(items) - 1, items[-1]), max(share, 100))
    for value in others:
        yield abridged(value, max(share, 100))
    age = 2
    while lists := [(path, items) for path, items in lists if len(items) >= age]:
        for path, items in lists:
            value = _Value(path, len(items) - age, items[-age])
            if _size(value.content) <= room // 8:
                yield value
            else:
                long_values.append(value)
        age += 1
    for value in long_values:
        yield from _in_parts(value, room)


def _in_parts(value: _Value, room: int) -> Iterator[_Value]:
    """A value that no page can hold is continued from page to page."""
    size = max(40, room - _LINE - sum(len(quote(key[:128])) + _MEMBER for key in value.path))
    if _size(value.content) <= size:
        yield value
        return
    text = _as_text(value.content)
    while text:
        cut = _fitting(text, size)
        yield value._replace(content=text[:cut], ends_page=cut < len(text))
        text = text[cut:]


def _size(content: Any) -> int:
    return len(dump(content, _DEEPEST_INDENT))


def _as_text(content: Any) -> str:
    return content if isinstance(content, str) else dump(content)


def _fitting(text: str, size: int) -> int:
    """How much of `text` fits in `size` once it is escaped."""
    cut = min(len(text), size)
    while (needed := len(quote(text[:cut]))) > size:
        cut = cut * size // needed
    return cut


def _shown(path: tuple[str, ...]) -> str:
    return clip(path[-1], _LONGEST_NAME) if len(path[-1]) > 128 else path[-1]


def _assemble(stores: Stores, chosen: dict[tuple[str, ...], dict[int | None, Any]]) -> Stores:
    page: Stores = {}
    for character, target in dict.fromkeys(path[:2] for path in chosen):
        entry = page.setdefault(character, {})[target] = {}
        for name in entry_of(stores[character], target) or {}:
            if values := chosen.get(path := (character, target, name)):
                places = sorted(place for place in values if place is not None)
                entry[_shown(path)] = [values[p] for p in places] if places else values[None]
    return page
