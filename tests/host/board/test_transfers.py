"""Differences in both directions, and transfers that take more than one call."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relations_mcp.board import download
from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_mcp.board.port import InProcessPort
from relations_mcp.board.splice import Splice
from relations_mcp.model.blanking import blanked
from relations_mcp.model.errors import RelationsError
from relations_mcp.model.store import Version, without
from relations_sim import SimulatedBoard
from relations_store.plan import Planner
from tests.support.home import Home, canonical
from tests.support.stores import fill, item, sample_store

LARGE = 200_000
SECRET = "ひみつの住所"
GOES_ON = "The next call goes on"


def agree(home, wire):
    return wire.board.file.read_bytes() == home.copy.read_bytes()


def holders(*folders):
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in paths if SECRET.encode() in path.read_bytes()]


def calls_until_done(home, call):
    for count in range(1, 10):
        if GOES_ON not in call(count):
            return count
    raise AssertionError("it never ends")


LINES = st.lists(st.sampled_from([item(n) * (1 + n % 7) for n in range(40)] + ["#$%|~", "😀"]))
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 3000), st.binary(max_size=400)), max_size=5
)


@given(old=LINES, new=LINES, forgets=st.booleans())
def test_any_splice_gives_the_new_file(old, new, forgets):
    before = Version.of({"a": {"likes": old}, "b": {"likes": new[::2]}})
    after = Version.of({"a": {"likes": new}})
    with tempfile.TemporaryDirectory() as flash:
        board = Board(Link(InProcessPort(SimulatedBoard(Path(flash)))))
        fill(board, before)
        held = blanked(before, without(before.store, "a")) if forgets else before
        Splice(board, board.info(), after).send(held.data, [], lambda done: None)
        assert board.read() == after.data


@given(st.dictionaries(st.text(max_size=2), LINES | st.just({}), max_size=4), st.data())
def test_blanking_keeps_every_other_byte_in_its_place(store, data):
    version = whole = Version.of(store)
    for target in data.draw(st.permutations(list(store))):
        store = {name: entry for name, entry in store.items() if name != target}
        version = blanked(version, store)
        assert version.store == store == json.loads(version.data)
        assert all(a in (b, 9) for a, b in zip(version.data, whole.data, strict=True))


@given(edits=EDITS)
def test_a_fetch_gives_the_file_and_pays_for_the_edits(edits):
    base = data = canonical(sample_store(60_000))
    for share, cut, inserted in edits:
        at = int(share * len(data))
        data = data[:at] + inserted + data[at + cut :]
    with tempfile.TemporaryDirectory() as flash:
        simulated, frames = SimulatedBoard(Path(flash)), []
        simulated.file.write_bytes(data)
        board, got = Board(Link(InProcessPort(simulated))), bytearray()
        info = board.info()
        simulated.on_frame = frames.append
        download.Fetch(board, info, got, lambda done: None).extend_to(info.size, base)
    assert got == data
    assert sum(map(len, frames)) <= 300 + sum(2200 + 4 * len(inserted) for *_, inserted in edits)


def test_a_checksum_that_matches_by_chance_costs_only_time(home, wire, monkeypatch):
    home.write(sample_store(4_000))
    home.read()
    wire.board.store.update("owner", likes=["雪"])
    monkeypatch.setattr(download, "locate", lambda sums, step, *rest: [0] * len(sums))
    assert home.read() == "" and home.likes[-1] == "雪" and agree(home, wire)


def test_updates_alone_fill_a_blank_board_and_repeat_nothing(home, wire):
    home.write(sample_store(LARGE))

    def update(count):
        assert not wire.board.file.exists() or "self" in json.loads(wire.board.file.read_bytes())
        wire.board.reboot()
        return home.update("self", likes=[item(10**6 + count)])

    assert calls_until_done(home, update) > 2 and agree(home, wire)
    assert home.traffic.wire_bytes < 1.15 * LARGE
    assert sorted(path.name for path in wire.board.flash.iterdir()) == [
        "relations.id",
        "relations.json",
    ]


def test_a_program_writes_while_a_blank_board_is_filled(home, wire):
    home.write(sample_store(LARGE))

    def read(count):
        notice = home.read()
        if GOES_ON in notice:
            wire.board.store.update("self", likes=[f"起動 {count}"])
        return notice

    count = calls_until_done(home, read)
    assert home.store["self"]["likes"][1 - count :] == [f"起動 {n}" for n in range(1, count)]
    assert count > 2 and agree(home, wire) and home.traffic.wire_bytes < 1.15 * LARGE


def test_a_new_host_reads_on_after_a_program_has_written(home, wire):
    home.write(sample_store(LARGE))
    home.sync()
    second = Home(home.folder / "second")
    second.plug(wire)
    assert GOES_ON in second.update("visitor", notes="n") and list(second.store) == ["visitor"]
    wire.board.store.update("self", likes=["雪"])
    calls_until_done(second, lambda count: second.read())
    assert second.store["self"]["likes"][-1] == "雪" and second.likes == home.likes
    assert agree(second, wire) and second.traffic.wire_bytes < 1.2 * LARGE


def test_a_part_with_forgotten_text_goes_though_the_board_needs_no_change(home, wire):
    home.update(likes=["雨"])
    home.write(home.store | {"gone": {"likes": [f"{SECRET} {n}" for n in range(5000)]}})
    assert GOES_ON in home.read() and holders(wire.board.flash)
    wire.is_plugged_in = False
    home.relations.forget("gone")
    wire.is_plugged_in = True
    assert home.read() == "" and agree(home, wire) and holders(home.folder, wire.board.flash) == []


def test_a_forget_while_the_boards_file_is_half_read(home, wire):
    gone = {"notes": SECRET, "updated_at": "2026-01-01T00:00:00+09:00"}
    home.write({"gone": gone} | sample_store(2 * LARGE))
    home.sync()
    second = Home(home.folder.with_name("second"))
    second.plug(wire)
    with pytest.raises(RelationsError, match="not all here yet"):
        second.relations.forget("gone")
    assert GOES_ON in second.update("gone", likes=["雨"]) and holders(second.folder)
    assert second.relations.forget("gone").value == ("gone", True) and not holders(second.folder)
    calls_until_done(second, lambda count: second.read())
    assert agree(second, wire) and holders(second.folder, wire.board.flash) == []


def test_a_merge_copies_both_notes_on_the_board(home, wire):
    home.write(
        {
            name: {"notes": "".join(item(n + size) for n in range(150))}
            for name, size in (("a", 0), ("b", 999))
        }
    )
    home.read()
    home.traffic.reset()
    home.update("a", merge_from="b")
    assert agree(home, wire) and home.traffic.wire_bytes < 600


@pytest.mark.parametrize("board_checks", [True, False])
def test_the_boards_file_changes_during_a_pull(home, wire, monkeypatch, board_checks):
    """The start of one version and the end of the next would parse, and be neither."""
    home.write(sample_store(9_000))
    home.read()
    if not board_checks:
        monkeypatch.setattr(type(wire.board.store), "expect", lambda *arguments: None)
    second = Home(home.folder / "second")
    second.plug(wire)
    done = wire.during(b" 10+", lambda: wire.board.store.update("self", likes=["雪"]))
    assert (
        second.read().startswith("This memory came from the board alone")
        and done
        and agree(second, wire)
        and second.set_aside() == []
    )
    assert second.store["self"]["likes"][-1] == "雪" and second.likes == home.likes


def test_a_broken_add_is_worked_around_and_counted(home, simulator, monkeypatch):
    home.env["RELATIONS_PORT"] = simulator.port
    home.update(likes=["雨"])
    plan = Planner.plan
    monkeypatch.setattr(Planner, "plan", lambda *given: [*plan(*given), b" "])
    assert home.update(likes=["雪"]) == home.update(likes=["霧"]) == ""
    assert simulator.board.file.read_bytes() == home.copy.read_bytes()
    assert json.loads(home.cli("status", "--json").stdout)["mismatches"] == 2
    assert "check-board" in home.cli("status").stdout


@pytest.mark.parametrize(
    ("size", "word", "kind"),
    [(250_000, "", None), (310_000, "nearly", "nearly-full"), (475_000, "too", "full")],
)
def test_it_warns_before_the_flash_is_too_full_for_a_temp_file(home, simulator, size, word, kind):
    home.env["RELATIONS_PORT"] = simulator.port
    simulator.board.capacity = 632 * 1024
    home.write(sample_store(size))
    assert (f"{word} full" in home.cli("sync").stderr) == bool(kind)
    assert (f"{word} full" in home.update(likes=["雨"])) == (kind == "nearly-full")
    assert [problem.kind for problem in home.relations.status().problems] == [kind] * bool(kind)
