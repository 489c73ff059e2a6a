"""The least heap in which the board serves and its screen draws, on 32-bit MicroPython."""

from itertools import pairwise

from relations_mcp.board.client import Board
from relations_mcp.board.errors import BoardError
from relations_mcp.board.link import Link
from relations_mcp.board.patch import patch_between
from relations_mcp.board.push import LONGEST_PATCH
from relations_mcp.board.splice import Splice
from relations_mcp.model.store import Version
from tests.screen.real import ScreenBoard
from tests.support.stores import fill, item, sample_store

LONGEST = "長" * 5461 + "."
STOPPED_CLOCK = "import M5; sys.modules['time'] = M5"  # so that a page waits for its tap
LOOKS = {
    "names": {"petit": "ぷち", "sora": "そら", "mugi": "むぎ", "owner": "さくら"},
    "colours": {"petit": 0xFFD07A, "sora": 0x8EC9FF, "mugi": 0xC9B0FF},
}


def hard_store(size, targets):
    """`size` bytes of usual entries, two of the longest texts, and that many more targets."""
    store = {f"{number}人目の友だち": {"closeness": number / 10000} for number in range(targets)}
    store = {"talker": {"closeness": 0.9, "feeling": LONGEST, "likes": [LONGEST]}} | store
    store |= sample_store(size)
    store["owner"] |= {"closeness": 0.91, "pinned": [f"{n} {item(n) * 2}" for n in range(12)]}
    return store


def send(board, old, new):
    """As the host does, but without a second way if the first finds no heap."""
    if patch := patch_between(old, new, old.revision, LONGEST_PATCH):
        board.patch(patch, 0)
    else:
        Splice(board, board.info(), new).send(old.data, ["owner"], lambda done: None)


def screen_works_in_heap(folder, size, kibibytes, targets=150, is_compiled=True, fault=""):
    """Fill three characters; rest, announce and browse around each kind of change."""
    store = hard_store(size, targets)
    versions = [Version.of(store)]
    for target, change in (
        ("talker", {"closeness": 0.95}),
        ("owner", {"closeness": 0.97, "notes": "長" * 105}),  # about the longest patch
        (
            "owner",
            {"important": [*store["owner"]["important"], *map(item, range(10**6, 10**6 + 56))]},
        ),
    ):
        store = store | {target: store[target] | change}
        versions.append(Version.of(store))
    with ScreenBoard(folder / "heap", kibibytes, STOPPED_CLOCK + fault, LOOKS, is_compiled) as port:
        board = Board(Link(port))
        shown = []
        try:
            for name, version in (
                ("petit", versions[0]),
                ("sora", Version.of({"a": {"closeness": 0.11, "feeling": LONGEST}})),
                ("mugi", Version.of({"b": {"closeness": 0.12, "feeling": item(1) * 9}})),
            ):
                place = board if name == "petit" else board.for_character(name)
                place.claim(name)
                fill(place, version)
                shown.append(port.draws({"petit": "0.91", "sora": "0.11", "mugi": "0.12"}[name]))
                if not all(shown):
                    return False
            for (old, new), number in zip(
                pairwise(versions), ("0.95", "0.97", "0.97"), strict=True
            ):
                send(board, old, new)
                if not port.draws(number):
                    return False
                port.tap()
                if not port.draws(number if number == "0.95" else "11"):
                    return False
            board.sums(versions[-1].revision, 0, 2000, 100)
            return board.read() == versions[-1].data and b"relations_screen:" not in port.heard
        except (BoardError, BrokenPipeError):
            return False


def starts(folder, kibibytes, is_compiled):
    """Without input the store ends at once. Only an attempt at the screen ends by clearing it."""
    fault = STOPPED_CLOCK + "; M5.fillScreen = print"
    with ScreenBoard(folder / "gate", kibibytes, fault, None, is_compiled) as board:
        board.process.stdin.close()
        output, board.process.stdin = board.process.stdout.read(), None
        return b"0\n" in output


def least_screen_heap(folder, size, is_compiled=True):
    """In KiB. Fragmentation makes single sizes fail or pass by luck, so it counts downwards."""
    kibibytes = 56 if is_compiled else 65
    while starts(folder, kibibytes, is_compiled):
        if not screen_works_in_heap(folder, size, kibibytes, is_compiled=is_compiled):
            break
        kibibytes -= 1
    return kibibytes + 1
