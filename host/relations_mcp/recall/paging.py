"""Cuts stores into pages of compact JSON.

A page is a stretch of the order in `order.py`. A long value stands there shortened, and again in
full at the end. The order depends on the budget but not on the room that a reply's notices leave,
so the pages together hold everything.
"""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from json.encoder import encode_basestring as quote
from typing import Any

from ..memory.entry import Household, entry_of
from ..memory.text import fitting
from .order import HEADLINE, Value, in_order

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

_FIRST_FIELDS = (*HEADLINE, "pinned")
_LONGEST_FIELD_NAME = 128
_FRAME = 300  # what a reply's outer keys and its notice of the cut take

_Chosen = dict[tuple[str, ...], dict[Any, Any]]  # contents by path, then by place


@dataclass(frozen=True)
class Page:
    stores: Household
    next_offset: int | None
    values: int  # how many it holds


@dataclass(frozen=True)
class Pages:
    stores: Household
    character: str
    owner_id: str
    budget: int

    def at(self, offset: int, room: int) -> Page:
        """The values from `offset` on that fit in `room` characters, and at least one."""
        chosen: _Chosen = {}
        opened: set[tuple[str, ...]] = set()
        values = islice(self._sized_values(), offset, None)
        for number, ((path, place, content), size) in enumerate(values, offset):
            room -= size + 1
            if path not in chosen:
                unopened = {path[:1], path[:2], path} - opened
                room -= sum(len(quote(self._key(part))) + 3 for part in unopened)
                opened |= unopened
            if room < 0 and chosen:
                return Page(self._assemble(chosen), number, number - offset)
            chosen.setdefault(path, {})[place] = content
        return Page(self._assemble(chosen), None, sum(map(len, chosen.values())))

    def _sized_values(self) -> Iterator[tuple[Value, int]]:
        targets = len(self.stores.get(self.character, ())) or sum(map(len, self.stores.values()))
        usual = self.budget // 8
        headline = max(40, min(usual, self.budget // (4 * targets or 1)))
        longest = {"closeness": headline, "feeling": headline, "pinned": self.budget // 3}
        long_values = []
        for value in in_order(self.stores, self.character, self.owner_id):
            path, place, content = value
            size, most = len(compact(content)), longest.get(path[-1], usual)
            if size <= most:
                yield value, size
            else:
                long_values.append(value)
                text = as_text(content)
                yield (path, place, text[: fitting(text, most)] + "…"), most + 1
        for value in long_values:
            yield from self._in_parts(value)

    def _in_parts(self, value: Value) -> Iterator[tuple[Value, int]]:
        """A value that no page can hold is continued from page to page."""
        path, place, content = value
        keys = sum(len(quote(self._key(path[:depth]))) for depth in (1, 2, 3))
        most = self.budget - _FRAME - keys - max(200, self.budget // 10)  # the last is for notices
        if (size := len(compact(content))) <= most:
            yield value, size
            return
        text = as_text(content)
        start = 0
        while start < len(text):
            end = start + fitting(text[start : start + most], most)
            yield (path, place, text[start:end]), self.budget  # each part has a page to itself
            start = end

    def _key(self, path: tuple[str, ...]) -> str:
        """A key can be longer than a page. Its checksum keeps shortened ones apart."""
        name = path[-1]
        if len(name) <= _LONGEST_FIELD_NAME and len(quote(name)) <= self.budget // 7:
            return name
        return f"{name[: fitting(name, 40)]}…{zlib.crc32(name.encode()):08x}"

    def _assemble(self, chosen: _Chosen) -> Household:
        page: Household = {}
        for character, target in dict.fromkeys(path[:2] for path in chosen):
            name = character if character == self.character else self._key((character,))
            entry = page.setdefault(name, {})[self._key((target,))] = {}
            for field in dict.fromkeys(
                [*_FIRST_FIELDS, *(entry_of(self.stores[character], target) or {})]
            ):
                if values := chosen.get(path := (character, target, field)):
                    is_whole = None in values
                    shown = values[None] if is_whole else [values[p] for p in sorted(values)]
                    entry[self._key(path)] = shown
        return page


def as_text(content: Any) -> str:
    return content if isinstance(content, str) else compact(content)
