"""For any project's tests: put `pytest_plugins = ["relations_sim.fixtures"]` in conftest.py."""

import os
from collections.abc import Iterator

import pytest

from .home import SimulatedHome, is_setting
from .ports import Simulator, running
from .screen import DEFAULT_MODEL


@pytest.fixture
def simulator(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Simulator]:
    """A blank board: `simulator.port` reaches it, `simulator.board.file` is its relations.json."""
    with running(tmp_path_factory.mktemp("flash")) as running_simulator:
        yield running_simulator


@pytest.fixture
def petit_home(
    request: pytest.FixtureRequest,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
) -> Iterator[SimulatedHome]:
    """An empty data folder and a blank board with a screen, which the environment points to."""
    model = getattr(request, "param", DEFAULT_MODEL)
    with running(tmp_path_factory.mktemp("flash"), model=model) as simulator:
        home = SimulatedHome(tmp_path_factory.mktemp("petit_data"), simulator)
        for name in list(filter(is_setting, os.environ)):
            monkeypatch.delenv(name)
        for name, value in home.env.items():
            if value:
                monkeypatch.setenv(name, value)
        yield home
