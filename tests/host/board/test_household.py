"""Several characters on one board, and who `owner` is there."""

import json
import time
from datetime import date

import anyio
import pytest
import serial
from mcp import Client, StdioServerParameters

from relations_mcp.board import turns
from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_mcp.model.board_state import Pairing
from relations_mcp.model.profile import Profile
from relations_store import Store, characters
from tests.support.home import SCRIPTS, Home, text_of, unstamped
from tests.support.usb import plug_in

NAMES = ["petit", "sora", "もふ"]


@pytest.fixture
def household(home, simulator):
    homes = [Home(home.folder, name) for name in NAMES]
    for each in homes:
        each.env["RELATIONS_PORT"] = simulator.port
    homes[0].read()
    port = homes[0].relations.connect(simulator.port)
    for name in NAMES[1:]:
        Board(Link(port)).for_character(name).claim(name)
    port.close()
    return homes


def test_three_servers_take_turns_at_the_port(household, simulator):
    async def wake(home):
        server = StdioServerParameters(command=str(SCRIPTS / "relations-mcp"), env=home.env)
        async with Client(server) as client:
            for number in range(50):
                like = f"{home.env['CHARACTER_ID']} {number}"
                result = await client.call_tool(
                    "update_relation", {"target_id": "owner", "likes": [like]}
                )
                assert "board" not in text_of(result)

    async def run():
        async with anyio.create_task_group() as group:
            for home in household:
                group.start_soon(wake, home)

    anyio.run(run)
    assert simulator.board.file.read_bytes() == household[0].copy.read_bytes()
    for name, home in zip(NAMES, household, strict=True):
        on_board = Store(str(simulator.board.flash), name).get("owner", "likes")
        assert on_board == home.likes == [f"{name} {number}" for number in range(50)]


def test_another_programs_hold_costs_no_wait(household, simulator, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("it waited"))
    with serial.Serial(simulator.port, exclusive=True):
        assert "another program holds it" in household[1].update(likes=["雨"])


def test_a_turn_that_never_comes_is_a_notice(household, simulator, monkeypatch):
    monkeypatch.setattr(turns, "WAIT_SECONDS", 0.05)
    with turns.turn_at(simulator.port):
        reply = household[1].call("update_relation", target_id="owner", likes=["雨"])
    assert "Another call is still using" in reply and household[1].likes == ["雨"]


def test_a_new_computer_gets_a_further_characters_memory(household, simulator, tmp_path):
    household[2].update(notes="長" * 1500)
    second = Home(tmp_path / "second", "もふ")
    second.env["RELATIONS_PORT"] = simulator.port
    assert second.get()["my_relations"] == household[2].store
    report = json.loads(second.cli("status", "--json").stdout)
    assert report["board_characters"] == NAMES and report["in_sync"]
    assert "petit, sora, もふ" in second.cli("status").stdout


def test_a_board_that_is_not_theirs_gives_a_mistyped_character_no_folder(household, tmp_path):
    typo = Home(tmp_path / "second", "sorra")
    typo.env = household[0].env | typo.env
    for command, status in (("show", 0), ("history", 0), ("sync", 1)):
        assert "belongs to 'petit', 'sora', 'もふ'" in typo.cli(command, status=status).stderr
    assert not typo.folder.exists()


def wipe(simulator):
    for path in simulator.board.flash.iterdir():
        path.unlink()
    simulator.board.reboot()


def on_board(simulator):
    return characters(str(simulator.board.flash))


@pytest.mark.parametrize("first_caller", range(len(NAMES)))
@pytest.mark.parametrize("is_paired", [False, True])
def test_a_wiped_board_is_refilled_for_everyone(household, simulator, first_caller, is_paired):
    for name, home in zip(NAMES, household, strict=True):
        if is_paired:
            home.relations.pair(Pairing(home.env.pop("RELATIONS_PORT")))
        home.update(likes=[name])
    wipe(simulator)
    assert [home.read() for home in [household[first_caller], *household]] == [""] * 4
    assert on_board(simulator) == NAMES  # a program on the board still gets the same first one
    for name in NAMES:
        assert Store(str(simulator.board.flash), name).get("owner", "likes") == [name]


def test_a_wiped_board_gets_no_place_for_those_who_were_not_on_it(
    household, simulator, monkeypatch
):
    petit, uninstalled, moved_out = household
    for home in household:
        home.update(likes=["雨"])
    uninstalled.relations.pair(None)
    moved_out.relations.pair(Pairing(simulator.port, "303a:8120", "another board"))
    plug_in(monkeypatch, (simulator.port, 0x303A, 0x8120, "this board"))
    Home(petit.folder, "boardless").update(likes=["雨"])
    turned_away = Home(petit.folder, "turned away")
    for port in ("sim", simulator.port):
        turned_away.env["RELATIONS_PORT"] = port
        turned_away.update(likes=["雨"])
    wipe(simulator)
    assert petit.read() == "" and on_board(simulator) == ["petit"]


@pytest.mark.parametrize("name", ["petit", "neighbour"])
def test_a_wiped_board_that_another_home_has_taken_is_not_joined(
    household, simulator, tmp_path, name
):
    for home in household:
        home.update(likes=["ours"])
    wipe(simulator)
    neighbour = Home(tmp_path / "next door", name)
    neighbour.env["RELATIONS_PORT"] = simulator.port
    neighbour.update(likes=["theirs"])
    for home in household:
        assert "left alone" in home.read() and home.likes == ["ours"]
    assert on_board(simulator) == [name]
    assert simulator.board.file.read_bytes() == neighbour.copy.read_bytes()


def test_a_further_store_that_outlived_the_first_is_not_claimed_again(household, simulator):
    for home in household:
        home.update(likes=["雨"])
    for kind in ("id", "json"):
        (simulator.board.flash / f"relations.{kind}").unlink()
    further = {path: path.read_bytes() for path in simulator.board.flash.iterdir()}
    assert household[0].read() == "" and on_board(simulator) == NAMES
    assert {path: path.read_bytes() for path in further} == further


def test_a_new_computer_learns_the_owner_from_the_board(home, wire, tmp_path):
    home.env["OWNER_ID"] = "sakura"
    home.update(likes=["雨"])
    second = Home(tmp_path / "second")
    second.plug(wire)
    second.update(likes=["雪"])
    assert unstamped(second.store) == {"sakura": {"likes": ["雨", "雪"]}}
    assert wire.board.store.get("owner", "likes") == ["雨", "雪"]


def test_a_board_that_cannot_note_the_owner_says_so_and_is_told_again(home, wire, monkeypatch):
    home.update("mofu", likes=["雨"])
    home.env["OWNER_ID"] = "sakura"

    def fail(*arguments):
        raise OSError(5)

    with monkeypatch.context() as patch:
        patch.setattr(wire.board.store, "begin", fail)
        assert "yet to learn who the owner is" in home.read()
    assert home.update(likes=["雪"]) == "" and wire.board.store.get("owner", "likes") == ["雪"]


def test_owner_is_the_same_person_on_the_board(home, wire):
    home.env["OWNER_ID"] = "sakura"
    home.update(likes=["雨"])
    assert wire.board.store.get("owner", "likes") == ["雨"]
    wire.board.store.update("owner", likes=["雪"])
    home.read()
    home.traffic.reset()
    assert home.update(likes=["霧"]) == "" and home.traffic.commands == ["info", "patch"]
    assert unstamped(home.store) == {"sakura": {"likes": ["雨", "雪", "霧"]}}


def test_a_programs_profile_value_ends_the_older_one(home, wire, later):
    home.update(profile=["仕事: 花屋"])
    later(3 * 24 * 3600)
    wire.board.store.update("owner", profile="仕事: 図書館")
    version, facts = home.relations.read_with_facts().value
    profile = Profile.of(version.store["owner"], "owner", facts, date.fromtimestamp(time.time()))
    assert [value.item for value in profile.current] == ["仕事: 図書館"]
    assert [value.item for value in profile.ended] == ["仕事: 花屋"]


def test_a_program_can_go_back_to_an_earlier_value(home, wire):
    home.update(profile=["pet: cat"])
    for values in (
        ["場所：家"],
        ["場所：外"],
        ["場所：家"],
        ["場所：外", "場所：駅"],
        ["場所：家"],
    ):
        wire.board.store.update("owner", profile=values)
        assert home.read() == ""
        version, facts = home.relations.read_with_facts().value
        profile = Profile.of(version.store["owner"], "owner", facts, date.today())
        assert [value.item for value in profile.current] == ["pet: cat", *values]
