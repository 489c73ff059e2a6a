"""A board that a release installed loses nothing under today's host, and upgrades with its data."""

import json
import subprocess

import pytest

from relations_mcp.install.firmware import our_main
from relations_mcp.install.packages import SCREEN
from tests.support import released
from tests.support.home import Home

LONG_NOTE = "長" * 1500  # too long for a patch
PROGRAM = "import relations_store; relations_store.Store().update('mofu', likes=['snow'])"


@pytest.mark.parametrize("virtual_board", ["uiflow"], indirect=True)
@pytest.mark.parametrize(
    ("commit", "lacks_splice", "lacks_whose"),
    [(released.FIRST, True, True), (released.SECOND, False, True), (released.THIRD, False, False)],
)
def test_the_upgrade(home, virtual_board, tmp_path, commit, lacks_splice, lacks_whose):
    board = virtual_board
    home.env["RELATIONS_PORT"] = board.port
    home.write({"owner": {"likes": ["雨"]}})
    release = released.unpack(tmp_path / "released", commit)
    subprocess.run(**released.cli(release, home, "install", "--yes"), check=True)
    board.mpremote("exec", PROGRAM)  # a memory that only the board has
    board.press_reset()

    assert ("relations install" in home.update(notes=LONG_NOTE)) == lacks_splice
    assert home.store["owner"]["notes"] == LONG_NOTE
    problems = json.loads(home.cli("status", "--json", status=int(lacks_whose)).stdout)["problems"]
    assert [problem["kind"] for problem in problems] == ["protocol"] * lacks_whose
    new_computer = Home(tmp_path / "new computer")
    new_computer.env["RELATIONS_PORT"] = board.port
    assert ("relations install" in new_computer.read()) == lacks_whose

    home.cli("install", "--yes")
    assert home.update(likes=["雪"]) == ""
    assert home.likes == ["雨", "雪"] and home.store["owner"]["notes"] == LONG_NOTE
    assert home.store["mofu"]["likes"] == ["snow"]
    assert board.mpremote("fs", "cat", "relations.json") == home.copy.read_bytes()
    assert board.mpremote("fs", "cat", "main.py") == our_main(SCREEN)
    assert not [name for name in board.listdir() if name.endswith((".new", ".part", ".tmp"))]
