import gc
import os
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from relations_mcp.board import link
from relations_mcp.storage import host_copy
from relations_sim import SimulatedBoard

pytest.register_assert_rewrite("tests.support")

from tests.support.home import Home  # noqa: E402
from tests.support.virtual_board import VirtualBoard  # noqa: E402
from tests.support.wire import Clock, Wire  # noqa: E402

pytest_plugins = ["relations_sim.fixtures"]

# uv keeps its cache and its settings, though HOME moves.
TOOLS_FOLDERS = {"XDG_CACHE_HOME": ".cache", "XDG_CONFIG_HOME": ".config"}

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=3000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_collection_finish():
    """What has been imported stays, and looking through it for garbage would slow every test."""
    gc.freeze()


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch):
    """A developer's own character, board and language stay out of the tests."""
    for name in list(os.environ):
        if name.startswith(("CHARACTER", "PETIT_", "RELATIONS_", "OWNER_", "PROJECT_DIR")):
            monkeypatch.delenv(name)
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setattr("serial.tools.list_ports.comports", list)


@pytest.fixture(autouse=True, scope="session")
def no_real_home(tmp_path_factory):
    """No test reaches the developer's ~/.claude or ~/petit_data, or starts their `claude`."""
    folder = tmp_path_factory.mktemp("stand-in")
    (folder / "claude").write_text('#!/bin/sh\n: > "$0.was-started"\nexit 1\n')
    (folder / "claude").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        for name, usual in TOOLS_FOLDERS.items():
            patch.setenv(name, os.environ.get(name) or str(Path.home() / usual))
        for name in list(os.environ):
            if name.startswith(("CLAUDE", "ANTHROPIC_")):
                patch.delenv(name)
        patch.setenv("HOME", str(folder))
        patch.setenv("USERPROFILE", str(folder))
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield
    assert not (folder / "claude.was-started").exists()


@pytest.fixture
def user_home(monkeypatch, tmp_path):
    """An empty home folder for this test alone, which is also the current one."""
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.chdir(folder)
    return folder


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
