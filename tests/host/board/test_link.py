"""On a bad line the result is right, and each change lands once."""

import random

import pytest

from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_mcp.model.store import Version
from relations_sim.line import BOOT_NOISE
from tests.support.home import Home
from tests.support.stores import fill, item, sample_store


def faults(pick):
    earlier = []

    def at(data):
        return pick.randrange(len(data))

    def splice(data, cut, new):
        place = at(data)
        return data[:place] + new(data[place : place + 1]) + data[place + cut :]

    def stale(data):
        earlier.append(data)
        return pick.choice(earlier) + data

    return {
        "dropped byte": lambda data: splice(data, 1, lambda byte: b""),
        "changed byte": lambda data: splice(data, 1, lambda byte: pick.randbytes(1)),
        "repeated byte": lambda data: splice(data, 0, lambda byte: byte),
        "log line": lambda data: splice(data, 0, lambda byte: b"W (812) wifi: #3 lost\r\n"),
        "junk first": lambda data: b"\r\x02>>> " + data[: at(data)] + data,
        "lost frame": lambda data: b"",
        "repeated frame": lambda data: data * 2,
        "stale frame": stale,
        "boot log": lambda data: BOOT_NOISE + data,
    }


CASES = [(kind, direction) for kind in faults(None) for direction in ("to_board", "to_host")]
CASES.remove(("stale frame", "to_board"))  # only the host's end is opened with old data waiting


@pytest.mark.parametrize(("kind", "direction"), CASES)
def test_every_command_on_a_bad_line(home, wire, kind, direction):
    pick = random.Random(kind)
    fault = faults(pick)[kind]
    setattr(wire, direction, lambda data: fault(data) if pick.random() < 0.2 else data)
    home.write(sample_store(5_000))
    assert home.read() == ""
    for number in range(12):
        assert home.update(likes=[item(1000 + number) * (1 + number)]) == ""
    second = Home(home.folder / "second")
    second.plug(wire)
    assert second.read().startswith("This memory came from the board alone")
    assert wire.board.file.read_bytes() == home.copy.read_bytes() == second.copy.read_bytes()
    assert wire.board.store.commits == 13

    wire.board.store.update("mofu", likes=["雪"])
    home.env["OWNER_ID"] = "aki"
    assert home.sync() == "" and home.store["mofu"]["likes"][-1] == "雪"
    board = Board(Link(home.traffic))
    board.for_character("sora").claim("sora")
    fill(board, Version.of(home.store))
    assert board.characters() == ["petit", "sora"] and board.read() == home.copy.read_bytes()
    assert {"splice", "sums", "owner", "discard", "for"} < set(home.traffic.commands)
    assert "slice" in second.traffic.commands and home.relations.status().mismatches == 0


def test_a_reboot_at_each_frame_of_a_pull(home, wire):
    home.write(sample_store(9_000))
    home.read()
    for frame_number in range(1, 7):
        wire.board.store.update("owner", likes=[f"雪 {frame_number}"])
        home.traffic.reset()

        def carry(data, wanted=frame_number):
            if len(home.traffic.sent) == wanted:
                wire.board.reboot()
            return data

        wire.to_board = carry
        assert home.read() == "" and home.likes[-1] == f"雪 {frame_number}"
        assert wire.board.file.read_bytes() == home.copy.read_bytes()


@pytest.mark.parametrize(
    "notes", ["短", "中" * 200, "長" * 1500], ids=["frame", "frames", "splice"]
)
@pytest.mark.parametrize("after_commit", [False, True])
def test_a_reboot_at_each_frame_of_a_message(home, wire, notes, after_commit):
    rewrites = []
    wire.board.on_rewrite = rewrites.append
    home.update(notes=notes)
    home.traffic.reset()
    home.update(notes=notes + "数")
    for frame_number in range(len(home.traffic.sent)):
        home.traffic.reset()
        rewrites.clear()
        rebooted = []

        def carry(data, wanted=frame_number + 1, rebooted=rebooted):
            if len(home.traffic.sent) != wanted or rebooted:
                return data
            if after_commit:
                wire.to_host = lambda answer: b""
                wire.board.feed(data)
                wire.to_host = lambda answer: answer
            rebooted.append(wire.board.reboot())
            return b""

        wire.to_board = carry
        assert "board" not in home.update(notes=f"{notes}{frame_number:03}")
        assert rebooted and len(rewrites) == 1
        assert wire.board.file.read_bytes() == home.copy.read_bytes()


def test_a_lost_frame_is_retried_quickly_and_only_a_flash_write_is_waited_for(wire, clock):
    board, patch = Board(Link(wire)), b'patch - - at "a"'
    lost = [b""]
    wire.to_board = lambda data: lost.pop() if lost else data
    board.patch(patch, size_after=400_000)
    assert clock.seconds < 0.25

    writes, held = [], []
    wire.to_board = lambda data: writes.append(data) or data
    wire.to_host = lambda data: data if b"*$" in data else held.append(data) or b""
    read, done_at = wire.read, clock.seconds + 5
    wire.read = lambda: read() + (held[0] if clock.seconds > done_at else b"")
    board.patch(patch, size_after=400_000)
    assert len(writes) == 1


def test_an_echoing_line_is_not_taken_for_the_board(wire):
    def echo(data):
        wire._carry_back(data)
        return data

    wire.to_board = echo
    board, version = Board(Link(wire)), Version.of(sample_store(2_000))
    fill(board, version)
    assert board.read() == version.data
