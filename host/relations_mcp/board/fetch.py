"""Reads the board's file, paying only for where it differs from a similar one."""

import math
from collections.abc import Callable

from .client import Board, Info
from .diff.ranges import locate
from .link import Progress
from .trouble import keeps_changing, out_of_time

_BLOCKS = 16
_SMALLEST_BLOCK = 48
_CHEAPER_TO_READ = 320  # than one more round of checksums
_WORTH_A_CLOSER_LOOK = 2048  # a block this large may hold just one small edit


class Fetch:
    """`data` grows from the start of the file, so a fetch that is broken off can be taken up."""

    def __init__(
        self,
        board: Board,
        info: Info,
        data: bytearray,
        progress: Progress,
        seconds_to_spare: Callable[[], float] = lambda: math.inf,
    ) -> None:
        self._board = board
        self._revision = info.revision
        self._size = info.size
        self._data = data
        self._progress = progress
        self._seconds_to_spare = seconds_to_spare

    def extend_to(self, end: int, similar: bytes) -> None:
        """`similar` is our best guess at the bytes from here to `end`."""
        start = len(self._data)
        size = end - start
        if size <= _CHEAPER_TO_READ or len(similar) <= 2 * _SMALLEST_BLOCK:
            self._read_to(end)
            return
        # Of a stretch much longer than the guess, only the start is worth comparing.
        step = max(math.ceil(min(size, 2 * len(similar)) / _BLOCKS), _SMALLEST_BLOCK)
        compared = min(size, _BLOCKS * step)
        self._give_way_if_due()
        checksums = self._board.sums(self._revision, start, compared, step)
        places = locate(checksums, step, size, similar)
        if all(place is None for place in places):
            if step >= _WORTH_A_CLOSER_LOOK:
                slack = step + min(abs(len(similar) - size), 4 * step)
                for at in range(0, compared, step):
                    nearby = similar[max(0, at - slack) : at + step + slack]
                    self.extend_to(min(start + at + step, end), nearby)
            self._read_to(end)
            return
        used = 0  # how far into `similar` the last block that was found reaches
        for number, place in enumerate(places):
            if place is not None:
                at = start + number * step
                self.extend_to(at, similar[used:place])
                used = place + min(step, end - at)
                self._data += similar[place:used]
        self.extend_to(end, similar[used:])

    def _read_to(self, end: int) -> None:
        if (size := end - len(self._data)) > 0:
            for data in self._board.slice(self._revision, len(self._data), size):
                self._data += data
                self._progress(len(self._data))
                self._give_way_if_due()
            if len(self._data) != end:
                raise keeps_changing(self._board.name)

    def _give_way_if_due(self) -> None:
        if len(self._data) < self._size and self._seconds_to_spare() <= 0:
            raise out_of_time(self._board.name)
