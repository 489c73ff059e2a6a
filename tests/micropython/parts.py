"""Unfinished transfers on a real file system: parts.py littlefs|fat NAME."""

import os
import sys

import vfs
from relations_store import Store, StoreError, flash
from relations_store.framing import END, ERROR

from chip import Board, content, formatted, prefix

FORMAT = vfs.VfsLfs2 if sys.argv[1] == "littlefs" else vfs.VfsFat
SORA = prefix(b"sora")
OLD, NEW = content(600), content(600, "晴れの日の昼寝")  # about 22 KB


def household():
    board = Board(formatted(FORMAT, 131072), FORMAT)
    board.ask(b'claim "petit"')
    board.ask(SORA + b'claim "sora"')
    assert board.splice(b"", OLD)[0] == END
    return board


def rebooted(board):
    return Board(board.chip.memory, FORMAT)


def unfinished():
    return [name for name in os.listdir("/flash") if name.endswith(".part")]


def fill_flash(board, leaving):
    with open("/flash/photo", "wb") as file:
        file.write(bytes(board.store.free() - leaving))


def code(answer):
    return answer[1].split()[0] if answer[0] == ERROR else None


def check_a_whole_part_is_not_the_store():
    board = household()
    board.splice(b"", NEW, SORA, stop=len(NEW))
    board.ask(b"info")
    board = rebooted(board)
    assert Store("/flash", "sora").size() == 0 and len(unfinished()) == 1
    assert board.splice(b"", NEW, SORA)[0] == END and board.held == len(NEW)
    assert flash.read(Store("/flash", "sora").path) == NEW and not unfinished()


def check_a_splice_goes_on_after_each_reboot():
    board, held = household(), 0
    for stop in (1000, 9000, 9001, 20000):
        board.splice(OLD, NEW, stop=stop)
        assert board.held == held
        board.ask(b"info")
        board, held = rebooted(board), stop
        assert flash.read(board.store.path) == OLD
    assert board.splice(OLD, NEW)[0] == END and flash.read(board.store.path) == NEW


def check_an_update_leaves_a_part_while_there_is_room():
    board = household()
    board.splice(OLD, NEW, stop=9000)
    Store("/flash").update("owner", notes="n")
    assert code(board.go_on(b"0,100:")) == b"stale"
    assert board.splice(flash.read(board.store.path), NEW)[0] == END and board.held == 9000
    assert flash.read(board.store.path) == NEW


def check_no_transfer_blocks_a_programs_write():
    for to, old in ((b"", OLD), (SORA, b"")):
        for is_left_open in (True, False):
            board = household()
            fill_flash(board, leaving=36864)  # room for one copy, but not for two
            assert not code(board.splice(old, NEW, to, stop=19000))
            if not is_left_open:
                board.ask(b"info")
            assert board.store.free() < len(OLD)
            Store("/flash").update("owner", notes="n")
            assert board.store.get("owner", "notes") == "n" and not unfinished()
            if is_left_open:
                assert code(board.go_on(b"", END)) in (b"stale", b"sequence")
            assert Store("/flash", "sora").size() == 0 and not unfinished()


def check_a_siblings_part_gives_way_to_a_splice_but_its_own_does_not():
    board = household()
    fill_flash(board, leaving=36864)
    board.splice(b"", NEW, SORA, stop=19000)
    assert not code(board.splice(OLD, NEW, stop=19000))
    assert len(unfinished()) == 1
    assert board.splice(OLD, NEW)[0] == END and board.held == 19000


def check_a_write_that_cannot_fit_says_full():
    board = household()
    fill_flash(board, leaving=12288)
    assert code(board.splice(OLD, NEW)) == b"full" and not unfinished()
    try:
        board.store.update("owner", notes="n")
    except StoreError as error:
        assert error.args[0] == "full"
    assert flash.read(board.store.path) == OLD


def check_a_splice_that_outgrows_its_promise_blocks_nothing():
    board = household()
    board.start(b"splice - " + b"f" * 16 + b" 1")
    assert code(board.go_on(b"0,19000" + b" -19000,19000" * 9 + b":")) == b"full"
    board.store.update("owner", notes="n")
    assert board.store.get("owner", "notes") == "n"


def check_opening_a_store_leaves_a_transfer_alone():
    board = household()
    board.splice(OLD, NEW, stop=len(NEW) - 2)
    assert Store("/flash").newest("owner", "likes", 1)
    Store("/flash", "sora").update("self", notes="n")
    board.go_on(b":\n}")
    assert board.go_on(b"", END)[0] == END and flash.read(board.store.path) == NEW


globals()[sys.argv[2]]()
