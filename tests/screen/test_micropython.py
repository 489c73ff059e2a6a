"""The screen on real MicroPython: it draws the same, stays small, and never stops the store."""

import json
import shutil
import signal
import subprocess
import sys
import time
from itertools import pairwise

import pytest

from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_mcp.model.store import Version
from relations_sim import SimulatedBoard
from tests.bench.screen_heap import STOPPED_CLOCK, screen_works_in_heap, send, starts
from tests.screen.pictures import JAPANESE, put
from tests.screen.real import SCRIPTS, ScreenBoard
from tests.support.micropython import ENVIRONMENT, ROOT, likest_a_board
from tests.support.stores import fill, item, sample_store


def test_it_draws_what_the_simulator_draws(tmp_path):
    odd = {
        "odd": {"closeness": "0.07", "feeling": "café〜❤️𠮷鯖25℃ " * 30, "likes": "雨"},
        "none": None,
    }
    put(SimulatedBoard(tmp_path), odd | JAPANESE)
    words = [SCRIPTS / "draw.py", ROOT, tmp_path]
    words += ["cores3", "stickc-plus", "atoms3", "coreink", "dial"]
    real, simulated = (
        [json.loads(line) for line in subprocess.check_output(command, env=env).splitlines()]
        for command, env in (
            ([likest_a_board(), *words], ENVIRONMENT),
            ([sys.executable, *words], None),
        )
    )
    assert real == simulated and len({json.dumps(page) for page in real}) > 15


@pytest.mark.parametrize(("size", "targets"), [(2_000, 0), (400_000, 150)])
def test_52_kib_of_heap_are_enough(tmp_path, size, targets):
    assert screen_works_in_heap(tmp_path, size, 52, targets)


@pytest.mark.parametrize("is_compiled", [True, False])
def test_the_gate_opens_where_the_screen_begins_to_work(tmp_path, is_compiled):
    least = next(size for size in range(48, 70) if starts(tmp_path, size, is_compiled))
    for kibibytes in (least, least + 1):
        assert screen_works_in_heap(tmp_path, 2_000, kibibytes, is_compiled=is_compiled)
    no_gate = "\nimport relations_screen; relations_screen._NEEDED = 0"
    assert not screen_works_in_heap(tmp_path, 2_000, least - 3, 150, is_compiled, no_gate)


def test_the_heap_does_not_grow_with_the_letters_shown(home, tmp_path):
    with home.plug(ScreenBoard(tmp_path / "flash", 52)) as board:
        for start in range(0x4E00, 0x4E00 + 1500, 100):
            home.update(feeling="".join(map(chr, range(start, start + 100))))
            assert board.draws(chr(start))


BREAK = "import M5\ndef fail(*a): raise {}\nM5.{} = fail"
FAULTS = {
    "no M5": "sys.path.pop(0)",
    "no display": "import M5; M5.getDisplayCount = int; M5.fillScreen = sys.exit",
    "a module is missing": "sys.path.insert(0, 'LIB')",
    "no size": BREAK.format("AttributeError", "width"),
    "no input": BREAK.format("AttributeError", "update"),
    "no clearing": BREAK.format("AttributeError", "fillScreen"),
    "no heap to draw": BREAK.format("MemoryError", "drawString"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_store_serves_on(home, tmp_path, fault):
    copy = shutil.copytree(ROOT / "device/relations_screen", tmp_path / "lib/relations_screen")
    code = FAULTS[fault].replace("LIB", str(copy.parent))
    (copy / "text.py").unlink()
    with home.plug(ScreenBoard(tmp_path / "flash", fault=code)) as board:
        assert fault == "no display" or not board.draws("")
        assert [home.update(likes=[text]) for text in "雨雪"] == ["", ""]
        assert Board(Link(board)).read() == home.copy.read_bytes()
        assert b"drew" not in board.heard


def test_a_screen_that_cannot_start_leaves_the_store_its_speed(tmp_path):
    report = "import gc, relations_store\nrelations_store.serve = lambda: print(gc.threshold())\n"
    with ScreenBoard(tmp_path / "flash", fault=report + FAULTS["no size"]) as board:
        assert board.process.stdout.read().split()[-1] == b"-1"


# Something else takes the heap after the screen is loaded.
CROWDED = """import M5, gc
def isEPD():
 gc.collect()
 M5.kept = [bytes(480) for _ in range((gc.mem_free() - 6000) // 520)]
M5.isEPD = isEPD"""


def serves(folder, kibibytes, is_compiled, fault=""):
    """Returns what the board printed meanwhile."""
    store = sample_store(3_000)
    versions = [
        Version.of(store | {"new": {"likes": [item(number) for number in range(count)]}})
        for count in (0, 4, 56)
    ]
    with ScreenBoard(folder / "flash", kibibytes, fault, None, is_compiled) as port:
        board = Board(Link(port))
        board.claim("petit")
        fill(board, versions[0])
        for old, new in pairwise(versions):
            send(board, old, new)
        assert board.read() == versions[-1].data, kibibytes
        return port.heard


@pytest.mark.parametrize("is_compiled", [True, False])
def test_at_any_heap_the_store_serves(tmp_path, is_compiled):
    least = 44 if is_compiled else 48  # below which the store alone fits no more beside M5
    for kibibytes in (*range(least, 65), 84, 86, 88):
        serves(tmp_path, kibibytes, is_compiled)


def test_in_a_crowded_heap_the_store_comes_first(tmp_path):
    assert b"the store needs this heap" in serves(tmp_path, 100, True, CROWDED)


def test_firmware_without_is_epd_gets_its_screen(tmp_path):
    fault = """import M5
usual = M5.__getattr__
def find(name):
 if name == "isEPD": raise AttributeError(name)
 return usual(name)
M5.__getattr__ = find"""
    with ScreenBoard(tmp_path / "flash", fault=fault) as board:
        assert board.draws("Waiting")


def test_a_page_that_is_up_is_not_drawn_again_after_its_code_was_unloaded(home, tmp_path):
    home.write({"mofu": {"closeness": 0.75}})
    with home.plug(ScreenBoard(tmp_path / "flash", 52, STOPPED_CLOCK)) as board:
        home.read()
        assert board.draws("0.75")
        Board(Link(board)).claim("petit")  # from the news to the page at rest
        assert board.draws("0.75")
        Board(Link(board)).claim("petit")  # a change that leaves that page as it is
        time.sleep(0.3)  # the screen's turn comes once the line is quiet
        home.update(closeness=0.25)
        while b"drew 0.25" not in board.heard:
            board.read()
        assert b"drew 0.75" not in board.heard


def test_after_a_failure_the_next_change_is_drawn(home, tmp_path):
    fault = "import M5\ndef fail():\n del M5.fontHeight\n raise MemoryError\nM5.fontHeight = fail"
    with home.plug(ScreenBoard(tmp_path / "flash", fault=fault)) as board:
        assert not board.draws("M5 Petit")
        home.update(closeness=0.25)
        assert board.draws("0.25")


# Loading the drawing code again fails once, when most of it is in the heap.
NO_ROOM_TO_RELOAD = """import M5
def fillScreen(colour):
 print("drew fill", colour, "relations_screen.pages" in sys.modules)
def isEPD():
 M5.isEPD = fail
def fail():
 del M5.isEPD
 raise MemoryError
M5.fillScreen, M5.isEPD = fillScreen, isEPD"""


def test_code_that_fails_to_load_again_leaves_no_old_page_and_no_heap_taken(home, tmp_path):
    with ScreenBoard(tmp_path / "flash", 56, NO_ROOM_TO_RELOAD) as board:
        assert board.draws("Waiting")
        Board(Link(board)).claim("petit")
        while b"relations_screen:" not in board.heard:
            board.read()
        home.plug(board)
        assert home.update(closeness=0.25) == ""
        assert b"drew fill 0 False" in board.heard
        board.heard = b""
        assert board.draws("0.25")


def test_a_host_that_stalls_in_a_transfer_gets_it_through(tmp_path):
    """The screen takes its turn meanwhile, with the command's code still in the heap."""
    version = Version.of(sample_store(600) | {"mofu": {"closeness": 0.99}})
    with ScreenBoard(tmp_path / "flash", 52) as port:
        board = Board(Link(port))
        board.claim("petit")
        write = port.write
        port.write = lambda data: (time.sleep(0.15), write(data))
        fill(board, version)
        assert port.draws("0.99")


def test_it_serves_where_mip_has_put_the_stores_source_beside_the_bytecode(home, tmp_path):
    with home.plug(ScreenBoard(tmp_path / "flash", 52, "sys.stdin.read(1)")) as board:
        shutil.copytree(
            ROOT / "device/relations_store",
            board.folder / "device/relations_store",
            dirs_exist_ok=True,
        )
        board.write(b"\n")
        assert [home.update(likes=[text]) for text in "雨雪"] == ["", ""]


def test_the_news_gives_way_to_the_page_at_rest(home, tmp_path):
    home.write({"mofu": {"closeness": 0.75}})
    with home.plug(ScreenBoard(tmp_path / "flash")) as board:
        home.read()
        assert board.draws("0.75")
        home.update(closeness=0.25)
        assert board.draws("0.25") and board.draws("mofu")


@pytest.mark.parametrize("fault", ["", BREAK.format("KeyboardInterrupt", "drawString")])
def test_ctrl_c_gets_through(tmp_path, fault):
    with ScreenBoard(tmp_path / "flash", fault=fault) as board:
        if not fault:
            assert board.draws("M5 Petit")
            board.process.send_signal(signal.SIGINT)
        assert board.process.wait(30) and b"KeyboardInterrupt" in board.process.stdout.read()


def test_it_does_nothing_while_frames_are_waiting(tmp_path):
    """A fill is recorded, and then played to the board all at once, after a change."""
    with ScreenBoard(tmp_path / "first") as first:
        frames, write = [], first.write
        first.write = lambda data: (frames.append(data), write(data))
        board = Board(Link(first))
        board.claim("petit")
        fill(board, Version.of(sample_store(3_000)))
    with ScreenBoard(tmp_path / "second") as second:
        assert second.draws("Waiting") and len(b"".join(frames)) < 4096  # one write to a pipe
        second.write(b"".join(frames))
        while b"drew petit" not in second.heard:
            second.read()
        assert second.heard.split(b"drew petit")[0].count(b"#<") >= len(frames) > 10
