"""`--reclaim` deletes only what it has saved."""

from contextlib import closing

import pytest

from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_store import Store
from tests.support.home import Home


@pytest.mark.parametrize("written_to", ["petit", "sora"], ids=["the first", "a further one"])
def test_a_store_that_changed_after_it_was_saved_stays(home, simulator, written_to):
    board = simulator.board
    sora = Home(home.folder, "sora")
    taker = Home(home.folder, "mofu")
    for each in (home, sora, taker):
        each.env["RELATIONS_PORT"] = simulator.port
    home.update(likes=["雨"])
    with closing(home.relations.connect(simulator.port)) as port:
        Board(Link(port)).for_character("sora").claim("sora")
    sora.update(likes=["雨"])
    store = Store(str(board.flash), written_to)

    def write_once_all_are_saved(frame):
        if len(list(home.folder.glob("reclaimed/*/*.json"))) == 2:
            board.on_frame = lambda frame: None
            store.update("owner", likes=["雪"])

    board.on_frame = write_once_all_are_saved
    taker.cli("install", "--yes", "--reclaim", status=1)
    assert store.get("owner", "likes") == ["雨", "雪"] and store.character() == written_to
    taker.cli("install", "--yes", "--reclaim")
    assert any("雪" in path.read_text("utf-8") for path in home.folder.glob("reclaimed/*/*.json"))
