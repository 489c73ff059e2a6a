"""What an update costs on the wire, on the flash and in the heap. None of it depends on time."""

from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from unittest import mock

import relations_timing as timing
from relations_mcp.board import link
from relations_mcp.board.client import Board
from relations_mcp.board.errors import BoardError
from relations_mcp.board.link import Link
from relations_mcp.board.patch import patch_between
from relations_mcp.model.store import Version
from tests.support.home import Home
from tests.support.micropython import FlashBoard, blank_image
from tests.support.stores import fill, item, sample_store

FLASH = 2 * 1024 * 1024
SMALLEST_FLASH = 632 * 1024  # UIFlow2's, on a 4 MB board


def littlefs_blocks(size):
    """A block also holds a pointer for each power of two that divides its place in the file."""
    blocks = 0
    while size > 0:
        size -= timing.BLOCK - 4 * (blocks & -blocks).bit_length()
        blocks += 1
    return blocks


@dataclass
class Cost:
    round_trips: int
    wire_bytes: int
    commands: list
    erased: list
    programmed: int

    @property
    def modelled_seconds(self):
        flash = timing.flash_seconds(len(self.erased), self.programmed)
        cpu = timing.cpu_seconds(frames=self.round_trips, written=self.programmed)
        return flash + cpu + timing.wire_seconds(self.wire_bytes)


class Rig:
    """The bridge, with the board's code on real MicroPython and littlefs."""

    def __init__(self, home, board):
        self.home = home
        self.board = home.plug(board)

    def cost(self, action):
        traffic = self.home.traffic
        traffic.reset()
        self.board.take_wear()
        action()
        wear = self.board.take_wear()
        return Cost(len(traffic.sent), traffic.wire_bytes, traffic.commands, *wear)

    @property
    def size(self):
        return self.home.copy.stat().st_size

    def load(self):
        # Or a busy computer would run out of the call's time, and count a second request.
        with mock.patch.object(link, "monotonic", lambda: 0.0):
            return self.cost(self.home.read)

    def read(self):
        before = self.home.snapshot()
        cost = self.cost(self.home.read)
        return cost, self.home.snapshot() != before

    def updates(self, count):
        """Each update's cost, and its erases beyond the blocks that the file fills."""
        for number in range(count):
            # A minute apart, so that each patch also carries a new updated_at.
            with mock.patch("time.time", lambda n=number: 1_800_000_000 + 60 * n):
                cost = self.cost(lambda n=number: self.home.update(likes=[item(10**6 + n)]))
            yield cost, len(cost.erased) - littlefs_blocks(self.size)


@contextmanager
def rig(folder, size, flash=FLASH):
    home = Home(folder / "data")
    home.write(sample_store(size))
    with FlashBoard(blank_image(folder / "flash", flash)) as board:
        Board(Link(board)).claim("petit")  # formatting and claiming are no part of any cost
        yield Rig(home, board)


def works_in_heap(folder, size, kibibytes, script="serve.py", is_compiled=True):
    """Fill, patch around a 16 KiB string, a patch of 4 KiB, and read."""
    store = sample_store(size)
    store["owner"]["notes"] = "長" * 5461 + "."
    versions = [Version.of(store)]
    for change in (
        {"likes": [*store["owner"]["likes"][1:], "新しい好み"]},
        {"important": store["owner"]["important"] + [item(n) for n in range(10**6, 10**6 + 56)]},
        {"notes": "短い"},
    ):
        store = store | {"owner": store["owner"] | change}
        versions.append(Version.of(store))
    with FlashBoard(blank_image(folder / "heap", FLASH), kibibytes, script, is_compiled) as port:
        board = Board(Link(port))
        try:
            board.claim("petit")
            fill(board, versions[0])
            if board.read() != versions[0].data:
                return False
            for old, new in pairwise(versions):
                board.patch(patch_between(old, new, old.revision), 0)
            return board.info().revision == versions[-1].revision
        except (BoardError, BrokenPipeError):
            return False


def least_heap(folder, size, script="serve.py", is_compiled=True):
    """In KiB. Fragmentation makes single sizes fail or pass by luck, so it counts downwards."""
    kibibytes = 50
    while works_in_heap(folder, size, kibibytes, script, is_compiled):
        kibibytes -= 1
    return kibibytes + 1
