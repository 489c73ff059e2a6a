"""For any project's tests: put `pytest_plugins = ["relations_sim.fixtures"]` in conftest.py."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import pytest

from relations_store.flash import revision_of

from .ports import Simulator, running
from .screen import DEFAULT_MODEL

CHARACTER = "petit"
SETTINGS = ("CHARACTER_ID", "CHARACTERS_DIR", "OWNER_ID", "OWNER_NAME", "PETIT_DATA_DIR")
_OUR_SETTINGS = ("RELATIONS_PATH", "RELATIONS_READ_BUDGET", "RELATIONS_BRIEF")


def is_setting(name: str) -> bool:
    return name in SETTINGS or name.startswith("RELATIONS_")


class SimulatedHome:
    """A data folder and a simulated board, for a test to use in place of the developer's own."""

    def __init__(self, folder: Path, simulator: Simulator) -> None:
        self.folder = folder
        self.board = simulator.board
        self.screen = simulator.board.screen
        # Empty means unset. Naming them all overrides any other environment that this is laid on.
        self.env = dict.fromkeys([*SETTINGS, *_OUR_SETTINGS], "") | {
            "PETIT_DATA_DIR": str(folder),
            "CHARACTER_ID": CHARACTER,
            "RELATIONS_PORT": simulator.port,
        }

    def seed(self, store: Mapping[str, Any], character: str = CHARACTER) -> None:
        """Make that the character's whole memory, on the host and on the board."""
        with self.board.lock:
            first = self.board.store
            if not first.character():
                first.claim(character.encode())
            elif first.character() != character:
                further = first.sibling(revision_of(sha256(character.encode())).decode())
                if not further.character():
                    further.claim(character.encode())
        file = self.folder / "seed.json"
        file.write_text(json.dumps(store))
        self.run("import", str(file), "--replace", "--character", character)
        file.unlink()

    def store(self, character: str = CHARACTER) -> Any:
        """The character's memory, with whatever a program on the board has written."""
        return json.loads(self.run("export", "--character", character))

    def run(self, *words: str) -> str:
        """Run a `relations` command, and return its output. It raises if the command fails."""
        done = subprocess.run(
            [sys.executable, "-m", "relations_mcp.cli", *words],
            env={**os.environ, **self.env, "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise RuntimeError(f"relations {' '.join(words)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout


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
