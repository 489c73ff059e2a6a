"""Giving a board away: `--uninstall` leaves the memory, and `--erase` deletes it."""

import json
import shlex

import pytest

from relations_mcp.install.repl import Repl
from relations_store import Store, characters
from tests.support.home import Home, files_holding

SECRET = "贈り物は傘"
PROGRAM = "import relations_store; relations_store.Store().update('mofu', likes=['snow'])"


def install(home, board, *flags, **keywords):
    return home.cli("install", "--yes", "--port", board.port, *flags, **keywords)


def erase(home, board, **keywords):
    return install(home, board, "--uninstall", "--erase", **keywords)


@pytest.mark.parametrize("virtual_board", ["uiflow"], indirect=True)
def test_it_takes_the_boards_news_and_then_that_characters_files_alone(home, virtual_board):
    board, sora = virtual_board, Home(home.folder, "sora")
    before = board.listdir()
    home.env["OWNER_ID"] = "aki"
    home.update(private=[SECRET])
    sora.update(likes=["雨"])
    install(home, board, "--household")
    board.mpremote("exec", PROGRAM)
    board.press_reset()

    erase(home, board)
    assert home.store["mofu"]["likes"] == ["snow"] and home.store["aki"]["private"] == [SECRET]
    assert home.relations.pairing().value is None and sora.sync() == ""
    assert not {"relations.json", "relations.id", "relations.owner"} & set(board.listdir())
    erase(sora, board)
    assert board.listdir() == before and sora.likes == ["雨"]


def test_an_uninstall_offers_it_for_later(home, virtual_board, monkeypatch):
    board = virtual_board
    home.update(private=[SECRET])
    install(home, board)
    offer = install(home, board, "--uninstall").stdout.split("`")[-2]
    _, *words = shlex.split(offer)
    home.update(likes=["雨"])  # the board is behind now, which loses nothing
    board.put("relations.json.0123456789abcdef.part", SECRET)

    stranger = Home(home.folder / "another computer")
    stranger.update(likes=["雪"])
    assert "nothing was erased" in erase(stranger, board, status=1).stderr
    with monkeypatch.context() as patch:
        patch.setattr(Repl, "remove", lambda self, path: None)
        assert "relations.json" in home.cli(*words, "--yes", status=1).stderr
    home.cli(*words, input="n\n", status=1)
    assert SECRET.encode() in board.mpremote("fs", "cat", "relations.json")

    assert "erase-flash" in home.cli(*words, input="y\n").stdout
    assert board.listdir() == []


@pytest.mark.parametrize("leaver", ["petit", "sora"], ids=["the first", "a further one"])
def test_on_a_board_without_a_repl(home, simulator, leaver):
    flash = simulator.board.flash
    homes = {name: Home(home.folder, name) for name in ("petit", "sora")}
    for name, each in homes.items():
        each.update(private=[f"{name}の秘密"])
        install(each, simulator, "--share")
    Store(str(flash), leaver).update("owner", likes=["雪"])
    gone = homes.pop(leaver)
    erase(gone, simulator)
    assert gone.likes == ["雪"] and files_holding(leaver, flash) == []
    assert characters(str(flash)) == list(homes)
    assert [each.update(likes=["霧"]) for each in homes.values()] == [""]


def test_a_memory_that_nobody_has_claimed_is_not_called_gone(home, virtual_board, simulator):
    home.update(likes=["雨"])
    virtual_board.put("relations.json", json.dumps({"owner": {"private": [SECRET]}}))
    Store(str(simulator.board.flash)).update("owner", private=[SECRET])
    for board in (virtual_board, simulator):
        assert "relations install" in erase(home, board, status=1).stderr
    assert virtual_board.listdir() == ["relations.json"]


def test_an_absent_board_is_not_called_erased(home):
    home.update(private=[SECRET])
    home.cli("install", "--uninstall", "--erase", "--yes", "--port", "/dev/no-such-port", status=1)
    home.cli("install", "--erase", "--yes", status=2)


def test_the_questions_follow_the_locale(home, simulator):
    home.update(likes=["雨"])
    home.env |= {"LANGUAGE": "ja"}
    for flags in ([], ["--uninstall"], ["--uninstall", "--erase"]):
        asked = home.cli("install", "--port", simulator.port, *flags, input="y\n").stderr
        assert "ますか？" in asked and simulator.port in asked and "'petit'" in asked
