"""The board's code stays short, and its heap small whatever the store's size."""

import subprocess
from zlib import crc32

import pytest

from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_mcp.model.store import Version
from tests.device.frames import prefix, revision, talk, whole
from tests.support.micropython import (
    ENVIRONMENT,
    SCRIPTS,
    FlashBoard,
    blank_image,
    in_heap,
)
from tests.support.stores import fill, sample_store

HEAP = 50  # KiB
NAMES = ["petit", "mugi", "sora"]


def serve_a_household(image, store, heap):
    """Every command, for three characters."""
    old = Version.of(store).data
    new = old.replace(b"\n  }", b"\n  } ", 1)
    at = old.index(b"\n  }") + 4
    with FlashBoard(image, heap) as port:
        ask = Link(port).request
        for name in NAMES:
            to = b"" if name == NAMES[0] else prefix(name)
            ask(to + b'claim "%s"' % name.encode())
            ask(to + b'owner "sakura"')
            header = b"+" + to + b"splice - %s %d" % (revision(old), len(old))
            if to == prefix("mugi"):
                talk(port, *whole(b"{}", to))
                continue
            frames = [b"+:" + old[start : start + 70] for start in range(0, 1400, 70)]
            talk(port, header, *frames)
            ask(to + b"discard")
            fill(Board(Link(port), to), old)
            for before, after in ((old, new), (new, old)):
                header = b"+" + to + b"splice - %s %d" % (revision(after), len(after))
                talk(port, header, b"+0,%d:" % at)
                words = b"1 %d," % at if before is old else b"%d," % (at + 1)
                text = b"+%s%d:%s" % (words, len(old) - at, b" " * (before is old))
                assert talk(port, header, text, b'="owner"') == [b"*+%d" % at, b"*+", b"*="]
            step = len(old) // 26 + 1
            sums = ask(to + b"sums %s 0 %d %d" % (revision(old), len(old), step))
            assert sums[:8] == b"%08x" % crc32(old[:step]) and len(sums) == 208
            assert ask(to + b"slice - 99 3000") == old[99:3099]
        assert ask(b"characters").count(b"\n") == 2


@pytest.mark.parametrize("size", [4_000, 300_000])
def test_a_household_is_served_and_used_in_a_small_heap(tmp_path, size):
    store = sample_store(size)
    store |= {f"visitor {number}": {"aliases": ["x"]} for number in range(size // 1000)}
    image = blank_image(tmp_path / "flash", 2 * 1024 * 1024)
    serve_a_household(image, store, HEAP)
    command = [*in_heap(HEAP), "program.py", image]
    shown = subprocess.check_output(command, cwd=SCRIPTS, env=ENVIRONMENT).decode().splitlines()
    whole = f"{len(store)} 0.96 {' '.join(store['owner']['likes'][-3:])}"
    assert shown == [f"petit {whole}", "mugi 1 0.96", f"sora {whole}"]
