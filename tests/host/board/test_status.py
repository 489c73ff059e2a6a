import json
import os
import re
import shlex

import pytest
import serial

from relations_store import commands


def status(home, expected):
    before = home.snapshot()
    report = json.loads(home.cli("status", "--json", status=1 if expected else 0).stdout)
    assert [problem["kind"] for problem in report["problems"]] == expected
    assert home.snapshot() == before and report["ok"] == (not expected)
    return report


@pytest.fixture
def synced(home, simulator):
    home.env["RELATIONS_PORT"] = simulator.port
    home.update(likes=["雨"])
    return home


def test_no_board_is_no_problem(home):
    assert status(home, [])["port"] is None and not home.folder.exists()


def test_all_is_well(synced, simulator):
    report = status(synced, [])
    assert report["in_sync"] and report["store_size"] == report["board_size"] > 0
    shown = synced.cli("status", "--verbose")
    for fact in ("petit", str(synced.copy), simulator.port, "free flash", "simulator", "agree"):
        assert fact in shown.stdout
    assert "=info$" in shown.stderr and "=info$" not in shown.stdout


def test_it_takes_in_no_edit_and_claims_no_board(synced, simulator):
    synced.write({"owner": {"likes": ["雪"]}})
    assert status(synced, ["differs"])["in_sync"] is False
    (simulator.board.flash / "relations.id").unlink()
    status(synced, ["unclaimed"])
    assert [path.name for path in simulator.board.flash.iterdir()] == ["relations.json"]


def test_its_cure_works_in_a_shell_that_names_no_port(home):
    home.cli("update", "owner", "--like", "雨", "--port", "sim")
    home.update(likes=["雪"])
    said = home.cli("status", "--port", "sim", status=1).stdout
    [cure] = re.findall("`relations (sync .*?)`", said)
    home.cli(*shlex.split(cure))
    home.cli("status", "--port", "sim")


def test_a_port_that_is_missing_busy_or_silent(synced, simulator):
    with serial.Serial(simulator.port, exclusive=True):
        status(synced, ["busy"])
    synced.env["RELATIONS_PORT"] = "/dev/no-such-board"
    status(synced, ["no-port"])
    ours, theirs = os.openpty()
    synced.env["RELATIONS_PORT"] = os.ttyname(theirs)
    status(synced, ["silent"])
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("virtual_board", ["uiflow"], indirect=True)
def test_a_boot_that_switched_the_menu_back_on_has_its_cure(home, virtual_board):
    home.env["RELATIONS_PORT"] = virtual_board.port
    home.cli("install", "--yes", "--no-screen")
    home.update(likes=["雨"])
    virtual_board.mpremote(
        "exec", "import esp32; n = esp32.NVS('uiflow'); n.set_u8('boot_option', 1); n.commit()"
    )
    virtual_board.press_reset()
    (problem,) = status(home, ["silent"])["problems"]
    assert "UIFlow2's menu" in problem["message"]
    assert (
        f"`relations install --port {virtual_board.port} --character petit`" in problem["message"]
    )
    virtual_board.press_reset()
    home.cli("install", "--yes", "--no-screen")
    assert status(home, [])["in_sync"] and home.likes == ["雨"]


def test_another_character_another_protocol_and_a_full_flash(synced, simulator, monkeypatch):
    simulator.board.capacity = 150
    status(synced, ["full"])
    simulator.board.store.claim(b"mofu")
    assert status(synced, ["other-character"])["board_character"] == "mofu"
    monkeypatch.setattr(commands, "PROTOCOL", 2)
    status(synced, ["protocol"])


def test_broken_files(home):
    home.update(likes=["雨"])
    home.write(b"{")
    status(home, ["host-copy"])
    home.files.ledger.write_bytes(b"junk" * 99)
    status(home, ["ledger", "host-copy"])
