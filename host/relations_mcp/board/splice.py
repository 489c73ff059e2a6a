"""Sends a file as spans of the board's old one and new bytes, over as many calls as it takes."""

import math
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable
from json.encoder import encode_basestring as quote
from typing import NamedTuple

import relations_timing as timing
from relations_store.framing import END, MORE, ROOM, WINDOW, escape, fit

from ..model.store import Version
from .client import Board, Info
from .errors import UnfinishedError
from .link import Progress

_PAUSE_SECONDS = 0.4  # for a last frame, and the request that makes the board close its part
_SECONDS_A_BYTE = timing.rewrite_seconds(2**20) / 2**20
# The text of a string, from one quote or escape to the next; or a number.
_RUN = re.compile(rb'(?:\\.|[ \n":,\[\]{}])*+([^"\n\\]++)')
_SHORTEST_COPY = 16  # naming a span takes about half of that


class Piece(NamedTuple):
    start: int  # in the old file for a copy, and else in the new one
    size: int
    is_copy: bool


class Splice:
    def __init__(self, board: Board, info: Info, new: Version) -> None:
        """Opens the request. `kept` says how much an earlier one has left on the board."""
        self._board = board
        self._info = info
        self._new = new.data
        header = f"splice {info.revision} {new.revision} {len(new.data)}".encode()
        answer = board.link.open_request(board.prefix + header, timing.scan_seconds(len(new.data)))
        if not answer.isdigit():
            raise board.garbled("splice")
        self.kept = int(answer)

    def send(
        self,
        old: bytes,
        targets: list[str],
        progress: Progress,
        seconds_to_spare: Callable[[], float] = lambda: math.inf,
    ) -> None:
        """`old` is what may be copied of the board's file, and `targets` are for its screen."""
        link = self._board.link
        done = self.kept
        frames = _Frames(self._new, pieces_between(old, self._new, done))
        while frames.pieces:
            seconds = seconds_to_spare() - _PAUSE_SECONDS
            if seconds <= 0:
                raise self._pause(done)
            payload, size = frames.take(seconds / _SECONDS_A_BYTE)
            link.exchange(MORE, payload, timing.rewrite_seconds(size))
            done += size
            progress(done)
        committing = timing.scan_seconds(self._info.size) + timing.rewrite_seconds(0)
        if link.seconds_left() - _PAUSE_SECONDS <= committing:
            raise self._pause(done)
        names = " ".join(map(quote, targets)).encode()
        link.exchange(END, names if len(escape(names)) <= ROOM else b"", committing)

    def _pause(self, done: int) -> UnfinishedError:
        self._board.info()  # closes the part, or a reboot before the next call would lose it
        return UnfinishedError.writing(self._board.name, done, len(self._new))


def send_whole(board: Board, info: Info, new: Version) -> None:
    """Replace the file that `info` tells of, however long that takes."""
    Splice(board, info, new).send(b"", [], lambda done: None)


class _Frames:
    """Packs pieces into payloads of the form `WORDS:TEXT`."""

    def __init__(self, new: bytes, pieces: Iterable[Piece]) -> None:
        self.pieces = deque(pieces)
        self._new = new
        self._last_copy_end = 0

    def take(self, most: float) -> tuple[bytes, int]:
        """The next payload, and how many bytes it writes. Its copies stop at about `most`."""
        words: list[bytes] = []
        text = b""
        written = 0
        unannounced = 0  # bytes of the text that no word accounts for yet
        while self.pieces and written < most:
            start, size, is_copy = self.pieces[0]
            if is_copy:
                taken = int(min(size, most - written + 1))
                more = [b"%d" % unannounced] if unannounced else []
                more.append(b"%d,%d" % (start - self._last_copy_end, taken))
                if len(escape(b" ".join(words + more) + b":" + text)) > ROOM:
                    break
                words += more
                self._last_copy_end = start + taken
                unannounced = 0
            else:
                head = b" ".join(words) + b":" + text
                taken = fit(head + self._new[start : start + min(size, WINDOW)]) - len(head)
                if taken <= 0:
                    break
                text += self._new[start : start + taken]
                unannounced += taken
            written += taken
            self.pieces.popleft()
            if taken < size:
                self.pieces.appendleft(Piece(start + taken, size - taken, is_copy))
        return b" ".join(words) + b":" + text, written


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
