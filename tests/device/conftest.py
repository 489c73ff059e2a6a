import pytest

from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_mcp.board.port import InProcessPort
from relations_sim import SimulatedBoard
from tests.device.frames import FLASH, STORE
from tests.support.micropython import FlashBoard, blank_image
from tests.support.stores import fill


@pytest.fixture(params=["cpython", "micropython"])
def port(request, tmp_path):
    if request.param == "cpython":
        yield InProcessPort(SimulatedBoard(tmp_path, FLASH))
    else:
        with FlashBoard(blank_image(tmp_path / "flash", FLASH)) as port:
            yield port


@pytest.fixture
def board(port):
    board = Board(Link(port))
    fill(board, STORE)
    return board
