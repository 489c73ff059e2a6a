"""Which character a command is for: a mistyped one, and all of them."""

import json
import os
import subprocess

import pytest

from tests.support.home import SCRIPTS, Home
from tests.support.petit_home import put


@pytest.fixture
def shell(home):
    home.update(likes=["雨"])
    Home(home.folder, "sora").update(likes=["雪"])
    shell = Home(home.folder)
    del shell.env["CHARACTER_ID"]
    return shell


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("peti", "petit"),
        ("pteit", "petit"),
        ("ＳＯＲＡ", "sora"),
        ("sroa", "sora"),
        ("プチちゃん", "petit"),
    ],
)
def test_a_read_makes_nothing_and_names_the_nearest(shell, typed, meant):
    config = put(shell.folder / "characters/petit/config/config.json", {"name": "ぷち"})
    for words in (["show"], ["history"], ["export"], ["show", "--port", "sim"]):
        assert f"Did you mean {meant!r}?" in shell.cli(*words, "--character", typed).stderr
    assert sorted(path.name for path in config.parents[2].iterdir()) == ["petit", "sora"]


def test_with_nothing_near_a_read_lists_them_and_a_write_says_nothing(shell):
    assert "It has 'petit', 'sora'." in shell.cli("show", "--character", "mugi").stderr
    assert not shell.cli("update", "owner", "--like", "風", "--character", "mugi").stderr


def test_a_refused_write_makes_no_character(shell):
    said = shell.cli("update", "owner", "--remove", "雨", "--character", "peti", status=1).stderr
    assert "not found" in said and "Did you mean 'petit'?" in said
    assert not (shell.folder / "characters/peti").exists()


def test_a_mistyped_export_leaves_the_backup_alone(shell, tmp_path):
    backup = put(tmp_path / "backup.json", '{"owner": {}}')
    said = shell.cli("export", backup, "--character", "peti", status=1).stderr
    assert "Did you mean 'petit'?" in said and backup.read_text() == '{"owner": {}}'


def test_a_scripts_write_says_once_that_it_made_a_character(shell):
    words = ["update", "owner", "--like", "風", "--character", "peti"]
    assert "Made a new character 'peti', beside 'petit'" in shell.cli(*words).stderr
    assert not shell.cli(*words).stderr


@pytest.mark.parametrize("answer", [b"n\n", b"y\n"])
def test_a_terminal_is_asked_first(shell, answer):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [SCRIPTS / "relations", "update", "owner", "--like", "風", "--character", "peti"]
    done = subprocess.run(
        command, env=shell.process_env, stdin=terminal, capture_output=True, timeout=60
    )
    os.close(keyboard)
    os.close(terminal)
    assert b"but there is 'petit'" in done.stderr and done.returncode == (answer == b"n\n")
    assert (shell.folder / "characters" / "peti").exists() == (answer == b"y\n")


def test_the_household_is_installed_synced_and_examined_in_one_go(shell, simulator, tmp_path):
    asked = shell.cli("install", "--household", "--port", simulator.port, input="y\n")
    assert asked.output.count("[y/N]") == 1 and asked.stdout.count("in sync") == 2
    sora = Home(shell.folder, "sora")
    sora.write(sora.store | {"mugi": {"likes": ["麦"]}})
    report = json.loads(shell.cli("status", "--household", "--json", status=1).stdout)
    states = [(one["character"], one["ok"]) for one in report["characters"]]
    assert states == [("petit", True), ("sora", False)] and not report["ok"]
    assert shell.cli("sync", "--household").stdout.count("agree") == 2
    assert shell.cli("status", "--household").stdout.count("board and host agree") == 2

    new_computer = Home(tmp_path / "new", "sora")
    new_computer.cli("sync", "--household", "--port", simulator.port)
    assert new_computer.store == sora.store and Home(tmp_path / "new").likes == ["雨"]


@pytest.mark.parametrize("command", [["install", "--yes"], ["sync"]])
def test_one_broken_memory_does_not_stop_the_others(shell, simulator, command):
    Home(shell.folder, "abe").write(b"{broken")
    said = shell.cli(*command, "--household", "--port", simulator.port, status=1).stderr
    assert "abe: " in said and "雨" in simulator.board.file.read_text()


def test_a_household_leaves_anothers_board_alone(shell, simulator, tmp_path):
    Home(tmp_path / "friend", "kuro").cli("install", "--yes", "--port", simulator.port)
    words = ["install", "--household", "--yes", "--port", simulator.port]
    assert "belongs to 'kuro'" in shell.cli(*words, status=1).stderr
    shell.cli(*words, "--character", "sora", status=2)
    shell.cli(*words, "--share")


def test_relations_path_is_one_characters(shell):
    shell.env["RELATIONS_PATH"] = str(shell.folder / "moved.json")
    assert "one character's file" in shell.cli("status", "--household", status=1).stderr
    shell.env["CHARACTER_ID"] = "sora"
    report = json.loads(shell.cli("status", "--household", "--json").stdout)
    paths = [one["host_copy"] for one in report["characters"]]
    assert paths == [str(shell.copy), shell.env["RELATIONS_PATH"]]
