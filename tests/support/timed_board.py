"""Real MicroPython and littlefs, at the modelled pace of a board, on a test's clock."""

import math
import re
from collections import deque

import relations_timing as timing
from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_store import framing

from .micropython import FlashBoard, blank_image


class TimedBoard:
    """A port. The time of each answer comes from the bytes, erases and programs that it took."""

    is_instant = False

    def __init__(self, image, clock, flash=2 * 1024 * 1024):
        self.name = str(image)
        self.clock = clock
        self.poll_seconds = 0  # how long the board's loop sleeps between polls
        self.erased = []
        self.program_writes = 0
        self._image = blank_image(image, flash)
        self._board = FlashBoard(image)
        self._arriving = deque()
        self._busy_until = self._size = 0
        self._next_write, self._writes_every = math.inf, 0
        self._has_checksum = False
        self._last_frame = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._board.__exit__()

    def reboot(self):
        self._board.__exit__()
        self._board = FlashBoard(self._image)
        self._has_checksum = False

    def file(self):
        return Board(Link(self._board)).read()

    def program_adds(self, since=None):
        """What `store.update` does: a patch without revisions."""
        since = self.clock.seconds if since is None else since
        self.program_writes += 1
        text = f"ボタンが押された {self.program_writes}"
        self._board.write(f'#:patch - - at "owner" add "likes" "{text}"\n'.encode())
        assert self._board.read() == b"ok\r\n"
        self._busy_until = max(self._busy_until, since) + self._writing_seconds()
        return text

    def program_adds_every(self, seconds):
        self._next_write, self._writes_every = self.clock.seconds + seconds, seconds

    def write(self, frame):
        self.clock.seconds += timing.wire_seconds(len(frame))
        while self._next_write <= max(self.clock.seconds, self._busy_until):
            self.program_adds(since=self._next_write)
            self._next_write += self._writes_every
        at = max(self.clock.seconds, self._busy_until) + self.poll_seconds
        at += timing.cpu_seconds(frames=1)
        self._board.write(frame)
        if not frame.startswith(framing.REQUEST):
            return  # the host is looking for a REPL
        output = b""
        while not output.endswith(b"\n") or _mark(output.splitlines()[-1]) == framing.WAIT:
            output += self._board.read()
        *waits, answer = output.splitlines(keepends=True)
        self._arriving += [(at + timing.wire_seconds(len(wait)), wait) for wait in waits]
        if frame != self._last_frame:
            at += self._writing_seconds() + timing.scan_seconds(self._scanned(frame, answer))
        self._busy_until, self._last_frame = at + timing.wire_seconds(len(answer)), frame
        self._arriving.append((self._busy_until, answer))

    def read(self):
        if not self._arriving or self._arriving[0][0] > self.clock.seconds + 0.02:
            self.clock.seconds += 0.02
            return b""
        at, data = self._arriving.popleft()
        self.clock.seconds = max(self.clock.seconds, at)
        return data

    def close(self):
        self._arriving.clear()

    def _writing_seconds(self):
        erased, programmed = self._board.take_wear()
        self.erased += erased
        cpu = timing.REWRITE_INSTRUCTIONS_A_BYTE * programmed * timing.INSTRUCTION_SECONDS
        return timing.flash_seconds(len(erased), programmed) + cpu

    def _scanned(self, frame, answer):
        """How many bytes the board read only to checksum them."""
        if sums := re.search(rb" 0=sums \w+ \d+ (\d+)", frame):
            return int(sums[1])
        if info := re.search(rb" 0=1 \S+ \w+ (\d+)", answer):
            had_checksum, self._has_checksum, self._size = self._has_checksum, True, int(info[1])
            return 0 if had_checksum else self._size
        if kept := b" 0+splice" in frame and re.search(rb"\+(\d+)\$", answer):
            return int(kept[1])
        is_a_commit = _mark(frame.rstrip()) == framing.END and b" 0=" not in frame
        return self._size if is_a_commit else 0


def _mark(line):
    return framing.decode(line[:2], line)[2]
