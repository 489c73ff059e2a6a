"""Describes a new file as spans of an old one and new bytes between them."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

# The text of a string, from one quote or escape to the next; or a number.
_RUN = re.compile(rb'(?:\\.|[ \n":,\[\]{}])*+([^"\n\\]++)')
_SHORTEST_COPY = 16  # naming a span takes about half of that


class Piece(NamedTuple):
    start: int  # in the old file for a copy, and else in the new one
    size: int
    is_copy: bool


def pieces_between(old: bytes, new: bytes, at: int = 0) -> list[Piece]:
    """The pieces that make up `new[at:]`. A copy starts at a run of text that both files have,
    and grows from there in both directions."""
    places: dict[bytes, list[int]] = {}
    run_end = 0
    while run := _RUN.match(old, run_end):
        places.setdefault(run[1], []).append(run.start(1))
        run_end = run.end()
    pieces = []
    done = at
    last_copy_end = 0
    while places and (run := _RUN.match(new, at)):
        at = run.end()
        if starts := places.get(run[1]):
            nearest = starts[min(bisect_left(starts, last_copy_end), len(starts) - 1)]
            start, end = _match(old, nearest, new, run.start(1), done)
            if end - start >= _SHORTEST_COPY:
                copy = Piece(nearest + start - run.start(1), end - start, True)
                pieces += [Piece(done, start - done, False), copy]
                done = end
                at = end
                last_copy_end = copy.start + copy.size
    pieces.append(Piece(done, len(new) - done, False))
    return [piece for piece in pieces if piece.size]


def _match(old: bytes, in_old: int, new: bytes, in_new: int, earliest: int) -> tuple[int, int]:
    """The stretch of `new` around `in_new` that `old` has around `in_old`, in whole characters."""
    view = memoryview(new)

    def longest(most: int, matches: Callable[[int], bool]) -> int:
        return bisect_left(range(1, most + 1), True, key=lambda size: not matches(size))

    start = in_new - longest(
        in_new - earliest, lambda size: old.endswith(view[in_new - size : in_new], 0, in_old)
    )
    end = in_new + longest(
        len(new) - in_new, lambda size: old.startswith(view[in_new : in_new + size], in_old)
    )
    while start < end and new[start] & 0xC0 == 0x80:
        start += 1
    while start < end < len(new) and new[end] & 0xC0 == 0x80:
        end -= 1
    return start, end
