"""From `install` to a drawn screen, on real MicroPython."""

import json

import pytest

from relations_mcp.install.firmware import our_main
from relations_mcp.install.packages import SCREEN, STORE
from tests.support.petit_home import PetitHome, put

uiflow = pytest.mark.parametrize("virtual_board", ["uiflow"], indirect=True)


def install(home, board, *flags):
    return home.cli("install", "--yes", "--port", board.port, *flags).stdout


def main_and_libraries(board):
    return board.mpremote("fs", "cat", "main.py"), board.listdir(board.libraries)


@uiflow
def test_the_screen_shows_the_memory_until_it_is_switched_off(home, virtual_board):
    board = virtual_board
    home.write({"mofu": {"closeness": 0.4, "feeling": "ライバル"}})
    install(home, board)
    assert board.draws("petit") and board.draws("ライバル")
    assert home.update("mofu", feeling="なかよし") == "" and board.draws("なかよし")
    install(home, board, "--no-screen", "--no-main")
    assert main_and_libraries(board) == (our_main(SCREEN), [SCREEN, STORE])
    install(home, board, "--no-screen")
    assert main_and_libraries(board) == (our_main(STORE), [STORE])
    install(home, board, "--uninstall")
    assert main_and_libraries(board) == (b"# main.py\n", [])


@pytest.mark.parametrize("virtual_board", ["stock", "uiflow-headless"], indirect=True)
def test_no_display_no_screen(home, virtual_board):
    assert " screen" not in install(home, virtual_board)
    assert main_and_libraries(virtual_board) == (our_main(STORE), [STORE])


@uiflow
@pytest.mark.parametrize("package", [STORE, SCREEN])
def test_an_owners_main_is_never_switched(home, virtual_board, package):
    own = f"import {package}\n{package}.serve()\n"
    virtual_board.put("main.py", own)
    assert ("For the screen" in install(home, virtual_board)) == (package == STORE)
    assert main_and_libraries(virtual_board) == (own.encode(), [SCREEN, STORE])


@uiflow
def test_names_and_colours_go_to_the_board_and_leave_with_the_screen(user_home, virtual_board):
    board, home = virtual_board, PetitHome(user_home)
    config = home.servers_path("sora").with_name("config.json")
    put(config, {"name": "そら🌙", "color": "#000080"})
    home.petit.write({"sakura": {"closeness": 0.5}, "sora": {"closeness": 0.4}})
    home.shell.env = {"OWNER_ID": "sakura", "OWNER_NAME": "さくら"}
    install(home, board, "--household")
    home.petit.update("sakura", closeness=0.6)
    assert board.draws("ぷち") and board.draws("さくら") and board.draws("そら*")
    dark = json.loads(board.mpremote("fs", "cat", "relations.screen"))["colours"]["sora"]
    red, green, blue = dark.to_bytes(3)
    assert 0x70 < red == green < blue  # navy could not be read on the screen

    put(config, {"color": "#8ec9ff"})
    home.shell.env = {}  # an upgrade, from a shell that doesn't name the owner
    install(home, board, "--character", "petit")
    assert json.loads(board.mpremote("fs", "cat", "relations.screen")) == {
        "names": {"sakura": "さくら", "petit": "ぷち"},
        "colours": {"sora": 0x8EC9FF},
    }
    install(home, board, "--uninstall", "--character", "sora")
    assert "relations.screen" in board.listdir()
    install(home, board, "--uninstall", "--character", "petit")
    assert "relations.screen" not in board.listdir()
