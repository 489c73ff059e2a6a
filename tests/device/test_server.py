"""The protocol, against the board's code under CPython and on MicroPython with littlefs."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relations_mcp.board.client import Board
from relations_mcp.board.errors import RefusedError
from relations_mcp.board.link import Link
from relations_mcp.board.patch import patch_between
from relations_mcp.board.port import InProcessPort
from relations_mcp.model.store import Version
from relations_sim import SimulatedBoard
from tests.device.frames import FLASH, STORE, answer_to, frame, revision, talk
from tests.support.micropython import FlashBoard, blank_image
from tests.support.stores import fill, sample_store


def test_a_blank_board_reports_itself_and_takes_a_claim(port):
    board = Board(Link(port))
    blank = board.info()
    assert (blank.board_id, blank.character, blank.size) == ("-", "", 0)
    assert 0.9 * FLASH < blank.free_flash <= FLASH
    board.claim("ぷち " * 42 + "x")
    assert board.info().character == "ぷち " * 42 + "x"
    assert len(board.info().board_id) == 8


def test_reads_the_store_a_target_or_a_field(board):
    assert board.read() == STORE.data
    assert json.loads(board.link.request(b'read "owner"')) == STORE.store["owner"]
    assert board.link.request(b'read "owner" "closeness"') == b"0.07"


def test_hands_over_any_bytes_as_they_are(board):
    data = bytes(range(256)) * 3 + "猫\r\n".encode("cp932") + b"\xed\xa0\x80"
    fill(board, data)
    assert board.read() == data


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b"reboot", "command"),
        (b'read "nobody"', "missing"),
        (b"read owner", "syntax"),
        (b'patch 0000000000000000 - drop "owner"', "stale"),
        (b'patch - 0000000000000000 drop "owner"', "mismatch"),
        (b'patch - - add "likes" "x"', "syntax"),
        (b'patch - - at "owner" set "closeness" high', "syntax"),
        (b'patch - - at "owner" add "likes" "open', "syntax"),
        (b'patch - - at "owner" add "likes" "\\q"', "syntax"),
        (b'patch - - at "owner" add "likes" "\\u12"', "syntax"),
        (b'patch - - at "owner" add "likes" "two\nlines"', "syntax"),
        (b'patch - - at "owner" drop "owner"', "syntax"),
        (b'patch - - at "owner" add "closeness" "x"', "layout"),
        (b'patch - - at "owner" set "notes" "' + b"x" * 4096 + b'"', "limit"),
    ],
    ids=lambda value: value[:50],
)
def test_after_an_error_it_serves_on_unchanged(board, message, code):
    with pytest.raises(RefusedError) as refusal:
        board.link.request(message)
    assert refusal.value.code == code
    assert board.read() == STORE.data


def test_a_repeated_frame_is_answered_again_and_applied_once(board, port):
    line = frame(0, b"=", b'patch - - 999 at "owner" remove "likes" "a" add "likes" "b"')
    first = answer_to(port, line, count=2)
    assert answer_to(port, b">>> \r\x02" + line) == first.splitlines(keepends=True)[1]
    assert json.loads(board.read())["owner"]["likes"] == ["雨", "b"]


def test_a_straggler_gets_no_answer_and_breaks_nothing_off(board, port):
    header = b"splice - %s 2" % revision(b"{}")
    lines = [frame(0, b"+", header), frame(1, b"+", b":{"), frame(2, b"+", b":}")]
    for line in lines:
        answer_to(port, line)
    heard = answer_to(port, lines[0] + lines[1] + frame(3, b"=", b""), count=2)
    assert [line[:11] for line in heard.splitlines()] == [b"#<00beef 3*", b"#<00beef 3="]
    assert board.read() == b"{}"


@pytest.mark.parametrize("message", [b"read", b'read "owner"', b"slice REVISION 0 900"])
def test_a_read_is_stale_once_a_program_has_written(tmp_path, message):
    simulator = SimulatedBoard(tmp_path)
    port = InProcessPort(simulator)
    simulator.store.update("owner", notes="a" * 900)
    first = frame(0, b"=", message.replace(b"REVISION", simulator.store.revision()))
    assert b" 0+" in answer_to(port, first)
    simulator.store.update("owner", notes="b" * 900)
    assert b" 1!stale" in answer_to(port, frame(1, b"+", b""))


def test_a_frame_without_its_start_is_out_of_sequence(board, port):
    assert b"!sequence" in answer_to(port, frame(3, b"=", b"{}"))


@pytest.mark.parametrize(
    ("port", "promised"),
    [("cpython", FLASH), ("micropython", FLASH), ("micropython", 1)],  # 1: runs out in mid-write
    indirect=["port"],
)
def test_a_full_flash_leaves_the_store_whole(board, port, promised):
    free = board.info().free_flash
    header = b"+splice - 0123456789abcdef %d" % promised
    answers = talk(port, header, *[b"+:" + b"x" * 200] * (FLASH // 200))
    assert next(answer for answer in answers if b"!" in answer) == b"!full"
    board.discard()
    assert (board.read(), board.info().free_flash) == (STORE.data, free)


def test_a_real_memory_error_leaves_the_store_whole(tmp_path):
    store = Version.of({"a": {}})
    greedy = b"patch - - " + b" ".join(b'at "%d"' % number for number in range(450))
    with FlashBoard(blank_image(tmp_path / "flash", FLASH), kibibytes=48) as port:
        board = Board(Link(port))
        fill(board, store)
        with pytest.raises(RefusedError) as refusal:
            board.link.request(greedy)
        assert (refusal.value.code, board.read()) == ("memory", store.data)


def test_edits_across_block_boundaries(board):
    old = Version.of(sample_store(9000))
    fill(board, old)
    for number in range(40):
        owner = old.store["owner"]
        likes = [*owner["likes"][1:], "長" * (number * 25) + "い"]
        new = Version.of(old.store | {"owner": owner | {"likes": likes}})
        if patch := patch_between(old, new, old.revision):
            board.patch(patch, 0)
        assert patch and board.info().revision == new.revision
        old = new


TEXTS = st.text('ab"\\,\n :[]{}猫', max_size=4)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(0, 1) | TEXTS
NESTED = st.recursive(
    SCALARS, lambda x: st.lists(x, max_size=2) | st.dictionaries(TEXTS, x, max_size=2)
)
VALUES = SCALARS | st.lists(TEXTS, max_size=4)
STORES = st.dictionaries(TEXTS, st.dictionaries(TEXTS, VALUES | NESTED, max_size=4), max_size=4)


@settings(max_examples=150)
@given(store=STORES, data=st.data())
def test_every_patch_gives_the_bytes_it_promises(board, store, data):
    changed = {}
    for target in {**store, **data.draw(st.dictionaries(TEXTS, st.none(), max_size=1))}:
        if data.draw(st.integers(0, 4)):
            kept = {k: v for k, v in store.get(target, {}).items() if data.draw(st.integers(0, 3))}
            names = st.sampled_from([*kept, "new"])
            changed[target] = kept | data.draw(st.dictionaries(names, VALUES, max_size=2))
    old, new = Version.of(store), Version.of(changed)
    fill(board, old)
    if patch := patch_between(old, new, old.revision):
        board.patch(patch, 0)
        assert board.read() == new.data
