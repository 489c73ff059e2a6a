"""Cuts a read into pages, whether it is told as JSON or as a brief.

A page is a stretch of the order in `order.py`. A long value stands there shortened, and again in
full at the end. The order depends on the budget but not on the room that a reply's notices leave,
so the pages together hold everything.
"""

import zlib
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, tee
from typing import Any

from .by_need import ByNeed
from .memories import Memories, Value, as_text
from .order import Order

# An offset is a position in the order, and then four digits that stand for the memories. So the
# server that gets it back can tell that they have changed, though it may be another process.
# Any other number is a plain position, as a caller's own 10000 or 99999 is meant to be.
_CHECKS = 10_000
_OUR_CHECKS = range(1_001, 9_000)
FRAME = 300  # what a reply takes beside its values, with its notice of the cut
_LEAST_PART = 20

Cost = Callable[[Value, int], int]  # of adding a value of that size to a page, headings and all


@dataclass(frozen=True)
class Page:
    values: list[Value]
    is_first: bool
    next_offset: int | None
    size: int  # what its values were reckoned to take


class Pages:
    def __init__(
        self,
        memories: Memories,
        budget: int,
        size_of: Callable[[Any], int],
        new_cost: Callable[[], Cost],
    ) -> None:
        self.memories = memories
        self.budget = budget
        self._size_of = size_of
        self._new_cost = new_cost
        self._priced = ByNeed(self._priced_values)  # by start; a page may take several tries

    def at(self, offset: int, room: int) -> Page:
        """The values from `offset` on that fit in `room` characters, and at least one."""
        start = offset // _CHECKS if _has_check(offset) else offset
        values: list[Value] = []
        size = 0
        for value, cost in copy(self._priced[start]):
            if size + cost > room and values:
                next_offset = (start + len(values)) * _CHECKS + self._check
                return Page(values, not offset, next_offset, size)
            values.append(value)
            size += cost
        return Page(values, not offset, None, size)

    def have_changed_since(self, offset: int) -> bool:
        return _has_check(offset) and offset % _CHECKS != self._check

    @cached_property
    def _check(self) -> int:
        """Plans move with the day, so that counts too."""
        text = f"{self.memories.today}{self.memories.as_json}"
        return _OUR_CHECKS[zlib.crc32(text.encode(errors="replace")) % len(_OUR_CHECKS)]

    def _priced_values(self, start: int) -> Iterator[tuple[Value, int]]:
        """Each copy of the result goes through them again, without working them out again."""
        cost = self._new_cost()
        sized = islice(self._sized_values(), start, None)
        (priced,) = tee(((value, cost(value, size)) for value, size in sized), 1)
        return priced

    def _sized_values(self) -> Iterator[tuple[Value, int]]:
        targets = len(self.memories.own) or len(self.memories.holders())
        usual = self.budget // 8
        headline = max(40, min(usual, self.budget // (4 * targets or 1)))
        longest = {"closeness": headline, "feeling": headline, "pinned": self.budget // 3}
        long_values = []
        for value in Order(self.memories, self.budget - FRAME):
            path, place, content = value
            size = self._size_of(content)
            most = longest.get(path[-1], usual)
            if size <= most:
                yield value, size
            else:
                long_values.append(value)
                shortened = self._start_of(as_text(content), most) + "…"
                yield (path, place, shortened), self._size_of(shortened)
        for value in long_values:
            yield from self._in_parts(value)

    def _in_parts(self, value: Value) -> Iterator[tuple[Value, int]]:
        """A value that no page can hold is continued from page to page."""
        path, place, content = value
        for_notices = max(200, self.budget // 10)
        most = max(_LEAST_PART, self.budget - FRAME - for_notices - self._new_cost()(value, 0))
        if (size := self._size_of(content)) <= most:
            yield value, size
            return
        rest = as_text(content)
        while rest:
            part = self._start_of(rest, most)
            yield (path, place, part), self.budget  # each part has a page to itself
            rest = rest[len(part) :]

    def _start_of(self, text: str, size: int) -> str:
        start = text[:size]
        while len(start) > 1 and (needed := self._size_of(start)) > size:
            start = start[: max(1, len(start) * size // needed)]
        return start


def _has_check(offset: int) -> bool:
    return offset >= _CHECKS and offset % _CHECKS in _OUR_CHECKS
