"""Each state that a board can be in."""

import json
import os
import subprocess

import pytest

from relations_mcp.board import sync as driver
from relations_mcp.board.policy import ONLY_LOOKING
from relations_sim import SimulatedBoard
from relations_sim.ports import running
from relations_store import commands, patch
from tests.support.home import SCRIPTS, Home, canonical, unstamped
from tests.support.stores import sample_store


def agree(home, wire):
    return wire.board.file.read_bytes() == home.copy.read_bytes()


def test_without_a_board_there_are_no_notices(home):
    assert home.update(likes=["雨"]) == home.read() == ""


def test_an_existing_file_is_taken_over_as_it_is_and_fills_a_blank_board(home, wire):
    home.write(sample_store(40_000))
    before = home.copy.read_bytes(), home.copy.stat().st_mtime_ns
    assert home.read() == "" and agree(home, wire)
    assert (home.copy.read_bytes(), home.copy.stat().st_mtime_ns) == before
    assert wire.board.store.identity()[1] == b"petit"


def test_an_unplugged_board_costs_no_wait_and_catches_up(home, wire, clock):
    home.update(likes=["a", "b"])
    wire.is_plugged_in, clock.seconds = False, 0
    assert "sent later" in home.update(likes=["c"], remove=["a"])
    assert "unplugged" in home.read() and home.likes == ["b", "c"] and clock.seconds == 0
    wire.is_plugged_in = True
    assert home.read() == "" and agree(home, wire)


def test_a_silent_board_costs_three_seconds_once(home, wire, clock, later):
    wire.to_board = lambda data: b""
    assert "silent" in home.update(likes=["a"])
    assert 2 < clock.seconds < 3
    waited = clock.seconds
    assert "silent" in home.update(likes=["b"]) and clock.seconds == waited
    # Another process learns of it from the ledger: the CLI couldn't even open this port.
    assert "was silent just now" in home.cli("show").stderr
    wire.mend()
    later(driver.REST_SECONDS)
    assert home.read() == "" and agree(home, wire)


def test_sync_tries_a_silent_board_at_once(home, wire):
    wire.to_board = lambda data: b""
    home.update(likes=["a"])
    wire.mend()
    assert not home.relations.sync().trouble and agree(home, wire)
    assert home.read() == ""


def test_a_board_at_a_revision_sent_to_it_is_only_behind(home, wire, later):
    home.update(likes=["a"])
    wire.lose_acknowledgement()
    assert "silent" in home.update(likes=["b"])
    home.update(remove=["b"], likes=["c"])
    wire.mend()
    later()
    home.traffic.reset()
    assert home.read() == "" and home.likes == ["a", "c"] and agree(home, wire)
    assert home.traffic.commands == ["info", "patch"]


def test_a_program_writes_on_top_of_an_unacknowledged_change(home, wire, later):
    home.update(likes=["a"])
    later()
    wire.lose_acknowledgement()
    home.update(likes=["b"])
    home.update(remove=["b"])
    wire.mend()
    wire.board.store.update("owner", likes=["c"])
    later()
    home.read()
    assert home.likes == ["a", "c"] and agree(home, wire)


def test_a_spare_board_is_brought_forward_and_nothing_is_taken(home, wire, tmp_path):
    home.update(likes=["a", "b"])
    spare, wire.board = wire.board, SimulatedBoard(tmp_path / "second")
    home.update(remove=["a"], likes=["c"])
    wire.board = spare
    home.traffic.reset()
    assert home.read() == "" and home.likes == ["b", "c"] and agree(home, wire)
    assert "read" not in home.traffic.commands


def test_a_spare_with_news_is_merged_against_nothing(home, wire, tmp_path):
    home.update(likes=["a"])
    spare, wire.board = wire.board, SimulatedBoard(tmp_path / "second")
    home.update(likes=["b"])
    spare.store.update("owner", likes=["c"])
    wire.board = spare
    home.sync()
    assert home.likes == ["a", "b", "c"] and agree(home, wire)


@pytest.mark.parametrize("content", [None, b"", b"{}", b'{"owner": {"lik', b"\xff\xfe\x00", b"[]"])
def test_a_blank_or_unreadable_board_is_filled(home, wire, content):
    home.update(likes=["雨"])
    wire.board.file.unlink() if content is None else wire.board.file.write_bytes(content)
    notice = home.read()
    assert home.likes == ["雨"] and agree(home, wire)
    is_unreadable = content not in (None, b"", b"{}")
    assert [path.read_bytes() for path in home.set_aside()] == [content] * is_unreadable
    assert ("set aside" in notice) == is_unreadable


def test_a_programs_changes_are_merged_three_ways_and_stamped(home, wire, later):
    home.update(likes=["a", "b", "c"], feeling="1", notes="1")
    wire.is_plugged_in = False
    later()
    home.update(remove=["a"], likes=["host"], feeling="host")
    stamp = home.store["owner"]["updated_at"]
    wire.board.store.update("owner", remove=["b"], likes=["board"], feeling="board", notes="board")
    wire.board.store.update("visitor", closeness=0.07)
    wire.is_plugged_in = True
    later()
    home.read()
    assert unstamped(home.store) == {
        "owner": {"likes": ["c", "host", "board"], "feeling": "host", "notes": "board"},
        "visitor": {"closeness": 0.07},
    }
    assert home.store["visitor"]["updated_at"] == home.store["owner"]["updated_at"] > stamp
    assert home.history(field="feeling")[0]["lost_in_conflict"] == "board" and agree(home, wire)


def test_a_program_writes_on_a_spare_that_could_not_be_brought_forward(home, wire, later, tmp_path):
    home.update("self", notes="n")
    home.update(likes=["a"])
    spare, wire.board = wire.board, SimulatedBoard(tmp_path / "second")
    later()
    home.update(likes=["b"])
    wire.board, capacity, spare.capacity = spare, spare.capacity, 0
    assert "out of flash" in home.read()
    spare.capacity = capacity
    spare.store.update("self", feeling="f")
    home.read()
    assert home.likes == ["a", "b"] and home.store["self"]["feeling"] == "f" and agree(home, wire)


def test_an_unacknowledged_hand_edit_is_no_news_when_it_is_pulled(home, wire, later):
    home.update(likes=["a"])
    home.write({"owner": home.store["owner"] | {"likes": ["a", "x"]}})
    wire.lose_acknowledgement()
    home.read()
    home.update(remove=["x"])
    wire.mend()
    wire.board.store.update("self", notes="n")
    later()
    home.read()
    assert home.likes == ["a"] and agree(home, wire)


@pytest.mark.parametrize("blank", [b"", b"{}"])
def test_a_program_that_starts_a_new_file_removes_nothing(home, wire, blank):
    home.update(likes=["a"])
    wire.board.file.write_bytes(blank)
    wire.board.store.update("owner", likes=["b"])
    home.read()
    assert home.likes == ["a", "b"] and agree(home, wire)


def test_a_file_copied_onto_the_board_is_parsed_and_reloaded(home, wire):
    home.update(likes=["雨"])
    wire.board.file.write_text(json.dumps(home.store | {"mofu": {"notes": "猫"}}))
    home.read()
    assert home.store["mofu"]["notes"] == "猫" and agree(home, wire)


@pytest.mark.parametrize(("kept", "result"), [("ab", "ab"), ("a", "abc")])
def test_a_pull_drops_a_target_but_not_most(home, wire, kept, result):
    for target in "abc":
        home.update(target, notes=target)
    wire.board.file.write_bytes(canonical({target: home.store[target] for target in kept}) + b"\n")
    notice = home.read()
    assert list(home.store) == list(result) and agree(home, wire)
    assert ("most of its targets" in notice) == (kept != result)
    assert "relations import --replace" in notice


def test_a_new_host_takes_the_boards_memory_as_it_is(home, wire, later):
    home.update(likes=["雨"])
    later()
    second = Home(home.folder / "second")
    second.plug(wire)
    assert (
        second.read().startswith("This memory came from the board alone")
        and second.copy.read_bytes() == home.copy.read_bytes()
    )


def test_another_characters_board_is_left_alone(home, wire):
    home.update(likes=["雨"])
    other = Home(home.folder, "mofu")
    other.plug(wire)
    notice = other.update(likes=["雪"])
    assert all(part in notice for part in ("'petit'", "'mofu'", "install --share"))
    assert notice.index("--share") < notice.index("--reclaim")
    assert (
        other.likes == ["雪"]
        and agree(home, wire)
        and other.traffic.commands == ["info", "for", "characters"]
    )


def test_looking_claims_no_board(home, wire):
    home.write({"owner": {}})
    assert home.relations_on(ONLY_LOOKING).read().trouble.kind == "unclaimed"
    assert list(wire.board.flash.iterdir()) == []


def test_a_full_flash_keeps_the_change_on_the_host_until_the_store_shrinks(home, wire):
    wire.board.capacity = 3000
    home.update(likes=["雨"])
    on_board = wire.board.file.read_bytes()
    assert "out of flash" in home.update(notes="x" * 3000)
    assert len(home.store["owner"]["notes"]) == 3000 and wire.board.file.read_bytes() == on_board
    assert "board" not in home.update(notes="short") and agree(home, wire)


def test_a_board_out_of_memory(home, wire, monkeypatch):
    def exhausted(*arguments):
        raise MemoryError

    home.update(likes=["a"])
    monkeypatch.setattr(patch, "parse", exhausted)
    assert home.update(likes=["b"]) == "" and agree(home, wire)  # a splice needs less
    monkeypatch.setattr(wire.board.store, "begin", exhausted)
    assert "out of memory" in home.update(likes=["c"]) and home.likes == ["a", "b", "c"]


@pytest.mark.parametrize(("version", "side"), [(0, "the board"), (2, "this host")])
def test_a_protocol_mismatch_says_which_side_to_upgrade(home, wire, monkeypatch, version, side):
    monkeypatch.setattr(commands, "PROTOCOL", version)
    assert f"Upgrade {side}" in home.update(likes=["雨"])
    assert home.traffic.commands == ["info"]


def test_a_call_waits_ten_seconds_at_most(home, wire, clock):
    def crawl(data):
        clock.seconds += 0.1
        return data

    home.write(sample_store(40_000))
    wire.to_board = crawl
    assert "The next call goes on" in home.update(likes=["雨"])
    assert 9 <= clock.seconds < 10 and home.likes[-1] == "雨"


def test_other_calls_go_on_during_a_long_sync(home, wire):
    home.write(sample_store(40_000))
    command = [SCRIPTS / "relations", "update", "owner", "--like", "雨"]

    def carry(data):
        if b" 20+" in data:
            subprocess.run(command, env=Home(home.folder).process_env, check=True, timeout=30)
        return data

    wire.to_board = carry
    assert not home.relations.sync().trouble
    assert home.likes[-1] == "雨" and agree(home, wire)


@pytest.mark.parametrize("during", [b"=patch", b" 10+"], ids=["a patch", "a splice"])
def test_a_program_writes_in_the_middle_of(home, wire, during):
    home.write(sample_store(4_000))
    home.read()
    written = wire.during(during, lambda: wire.board.store.update("owner", likes=["board"]))
    home.update(likes=["host"], notes="" if during == b"=patch" else "長" * 2000)
    assert written and home.likes[-2:] == ["host", "board"] and agree(home, wire)


def test_a_pull_keeps_a_target_that_was_made_while_the_board_was_away(home, wire):
    for target in "abc":
        home.update(target, notes=target)
    wire.is_plugged_in = False
    home.update("newcomer", notes="n")
    wire.board.store.update("a", likes=["雨"])
    wire.is_plugged_in = True
    assert home.read() == "" and list(home.store) == [*"abc", "newcomer"] and agree(home, wire)


@pytest.mark.parametrize(
    ("write", "is_ordinary"),
    [
        ({"likes": ["雪"], "closeness": 0.6, "notes": "new"}, True),
        ({"remove": ["雨"]}, False),
        ({"feeling": "board"}, False),
    ],
)
def test_a_programs_write_is_ordinary_unless_it_takes_something_away(
    home, wire, write, is_ordinary
):
    home.update(likes=["雨"], feeling="host", closeness=0.5)
    wire.board.store.update("owner", **write)
    notice = home.read()
    assert (notice == "", "import --replace" not in notice, not home.set_aside()) == (
        is_ordinary,
    ) * 3


@pytest.fixture
def strangers(home, wire, tmp_path):
    """Our board is swapped for that of another home's `petit`. Returns what that one holds."""
    home.update(likes=["ours"])
    wire.board = SimulatedBoard(tmp_path / "their flash")
    neighbour = Home(tmp_path / "their data")
    neighbour.plug(wire)
    neighbour.update(likes=["theirs"])
    return neighbour.copy.read_bytes()


@pytest.mark.parametrize("is_claimed", [True, False])
def test_a_strangers_board_is_left_alone_by_all_but_sync(home, wire, strangers, is_claimed):
    if not is_claimed:
        (wire.board.flash / "relations.id").unlink()
    before = {path: path.read_bytes() for path in wire.board.flash.iterdir()}
    assert "may be someone else's" in home.update(likes=["more"])
    assert home.relations.import_file(home.copy, None, replaces=False, dry_run=False).trouble
    assert "left alone" in home.sync(lambda question: False)
    assert {path: path.read_bytes() for path in wire.board.flash.iterdir()} == before
    assert home.likes == ["ours", "more"]
    assert home.relations.status().problems[0].kind == ("stranger" if is_claimed else "unclaimed")
    home.sync()
    assert home.likes == ["ours", "more", "theirs"] and agree(home, wire)


@pytest.mark.parametrize(
    ("answer", "likes"),
    [(b"n\n", ["ours"]), (b"y\n", ["ours", "theirs"]), (None, ["ours", "theirs"])],
)
def test_sync_says_so_and_on_a_terminal_asks_first(home, wire, strangers, answer, likes):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer or b"")
    with running(wire.board.flash) as simulator:
        command = [SCRIPTS / "relations", "sync", "--port", simulator.port]
        stdin = terminal if answer else subprocess.DEVNULL
        done = subprocess.run(
            command, env=home.process_env, stdin=stdin, capture_output=True, timeout=60
        )
    os.close(keyboard)
    os.close(terminal)
    assert b"may be someone else's" in done.stderr and home.likes == likes


@pytest.mark.parametrize("others", [[], ["a"], ["a", "b", "c"]])
def test_a_forget_on_a_second_computer_is_pointed_out(home, wire, tmp_path, others):
    for target in ["gone", *others]:
        home.update(target, notes=f"text of {target}")
    second = Home(tmp_path / "second")
    second.plug(wire)
    second.relations.forget("gone")
    assert "`relations forget gone --character petit`" in home.read()
    home.relations.forget("gone")
    assert not any(b"text of gone" in data for data, _ in home.snapshot().values())


@pytest.mark.parametrize("knows_another", [False, True])
def test_a_program_writes_just_as_its_board_is_claimed(home, wire, tmp_path, knows_another):
    home.write({"owner": {"likes": ["host"]}})
    if knows_another:
        home.read()
        wire.board = SimulatedBoard(tmp_path / "second")
    written = wire.during(b"=claim", lambda: wire.board.store.update("owner", likes=["board"]))
    assert home.read() == "" and written and home.likes == ["host", "board"] and agree(home, wire)


def test_two_computers_that_give_the_same_stamp_lose_nothing(home, wire, later, tmp_path):
    home.update(likes=["a"])
    second = Home(tmp_path / "second")
    second.plug(wire)
    second.read()
    wire.is_plugged_in = False
    home.update("mofu", notes="n")
    wire.is_plugged_in = True
    wire.to_board = lambda data: data if b"=info" in data else b""
    assert "silent" in home.update(important=["ナッツアレルギー"])
    wire.mend()
    second.update(likes=["b"])
    assert second.store["owner"]["updated_at"] == home.store["owner"]["updated_at"]
    home.sync()
    assert unstamped(home.store) == {
        "owner": {"likes": ["a", "b"], "important": ["ナッツアレルギー"]},
        "mofu": {"notes": "n"},
    }
