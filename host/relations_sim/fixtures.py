"""For any project's tests: put `pytest_plugins = ["relations_sim.fixtures"]` in conftest.py."""

from collections.abc import Iterator

import pytest

from .ports import Simulator, running


@pytest.fixture
def simulator(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Simulator]:
    """A blank board: `simulator.port` reaches it, `simulator.board.file` is its relations.json."""
    with running(tmp_path_factory.mktemp("flash")) as running_simulator:
        yield running_simulator
