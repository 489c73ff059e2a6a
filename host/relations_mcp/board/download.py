"""Reads the board's file, paying only for where it differs from a similar one."""

import math
from collections.abc import Callable, Iterator
from zlib import crc32

import relations_timing as timing

from ..model.limits import MAX_STORE, TOO_LARGE
from ..model.store import revision_of
from .client import Board, Info
from .errors import BoardError, UnfinishedError, keeps_changing, out_of_time
from .link import Progress
from .visit import Visit

_BLOCKS = 16
_SMALLEST_BLOCK = 48
_CHEAPER_TO_READ = 320  # than one more round of checksums
_WORTH_A_CLOSER_LOOK = 2048  # a block this large may hold just one small edit


def download(visit: Visit, data: bytearray, similar: bytes) -> None:
    """Complete `data`, the start of the board's file. It keeps what came before a failure."""
    info = visit.info
    port = visit.store.name
    if info.size > MAX_STORE:
        raise BoardError("refused", f"The board on {port} is left alone: {TOO_LARGE}.")
    seconds = timing.transfer_seconds(info.size)
    try:
        with visit.transfer("Reading the board", info.size, seconds) as progress:
            fetch = Fetch(visit.store, info, data, progress, visit.seconds_to_spare)
            fetch.extend_to(info.size, similar)
            if revision_of(bytes(data)) != info.revision:  # a CRC has matched by chance
                data.clear()
                fetch.extend_to(info.size, b"")
    except BoardError as error:
        if error.kind == "too-slow":
            raise UnfinishedError.reading(port, len(data), info.size) from error
        raise
    if revision_of(bytes(data)) != info.revision:
        data.clear()
        raise keeps_changing(port)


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


def locate(checksums: list[int], step: int, size: int, similar: bytes) -> list[int | None]:
    """Where in `similar` each block is, if anywhere. The blocks are `step` bytes each, from the
    start of a stretch of `size` bytes; one at its end may be shorter."""
    places: list[int | None] = []
    shift = 0
    for number, checksum in enumerate(checksums):
        start = number * step
        length = min(step, size - start)
        # What precedes an edit is in line with the block before; what follows, with the end.
        guesses = start + shift, start + len(similar) - size
        place = next(
            (
                guess
                for guess in guesses
                if 0 <= guess <= len(similar) - length
                and crc32(similar[guess : guess + length]) == checksum
            ),
            None,
        )
        if place is not None:
            shift = place - start
        places.append(place)
    whole = range(min(len(checksums), size // step))
    missing = {checksums[number]: number for number in whole if places[number] is None}
    if len(missing) > 1:  # what lies between two edits has moved by who knows how much
        for place, checksum in enumerate(_rolling(similar, step)):
            if checksum in missing:
                places[missing.pop(checksum)] = place
    return places


def _rolling(data: bytes, size: int) -> Iterator[int]:
    """The CRC-32 of every stretch of `size` bytes. It is linear, so a byte can be taken out."""
    if len(data) < size:
        return
    zeros = bytes(size)
    singles = [bytes([byte]) for byte in range(256)]
    of_zeros = crc32(zeros)
    leaving = [crc32(zeros, crc32(single)) ^ of_zeros for single in singles]
    checksum = crc32(data[:size])
    yield checksum
    for old, new in zip(data, data[size:], strict=False):
        checksum = crc32(singles[new], checksum) ^ leaving[old]
        yield checksum
