import os
import time

import pytest
from hypothesis import HealthCheck, settings

from relations_mcp.board import link
from relations_mcp.disk import host_copy
from relations_sim import SimulatedBoard

pytest.register_assert_rewrite("tests.support")

from tests.support.home import Home  # noqa: E402
from tests.support.virtual_board import VirtualBoard  # noqa: E402
from tests.support.wire import Clock, Wire  # noqa: E402

pytest_plugins = ["relations_sim.fixtures"]

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=3000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch):
    """A developer's own character and board stay out of the tests."""
    for name in list(os.environ):
        if name.startswith(("CHARACTER", "PETIT_", "RELATIONS_", "OWNER_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr("serial.tools.list_ports.comports", list)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "data")


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(link, "monotonic", clock)
    return clock


@pytest.fixture
def wire(home, clock, tmp_path):
    """`home`, with a blank simulated board plugged in."""
    return home.plug(Wire(SimulatedBoard(tmp_path / "flash"), clock))


@pytest.fixture
def later(monkeypatch):
    """Stops the wall clock. Calling it moves that on."""
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])

    def advance(seconds=60):
        now[0] += seconds

    return advance


@pytest.fixture
def no_editor_wait(monkeypatch):
    monkeypatch.setattr(host_copy, "EDITOR_SECONDS", 0)


@pytest.fixture
def virtual_board(request, tmp_path):
    board = VirtualBoard(tmp_path, getattr(request, "param", "stock"))
    yield board
    board.switch_off()
