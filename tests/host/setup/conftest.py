import subprocess
import sys

import pytest

from tests.support import released
from tests.support.petit_home import PetitHome


@pytest.fixture
def house(user_home):
    return PetitHome(user_home)


@pytest.fixture(autouse=True)
def kits_projects(monkeypatch, tmp_path):
    """Making this folder puts the test in the Docker kit."""
    folder = tmp_path / "repos"
    monkeypatch.setattr("relations_mcp.setup.places._KITS_PROJECTS", folder)
    monkeypatch.delenv("TZ", raising=False)
    return folder


@pytest.fixture
def last_release(tmp_path):
    """Runs a command of it. Its setup starts no server, since that would be ours."""
    folder = released.unpack(tmp_path / "release", released.THIRD)
    program = (
        "import sys, types\n"
        "trial = types.SimpleNamespace(instructions_of=lambda entry, environ: '')\n"
        "sys.modules['relations_mcp.setup.trial'] = trial\n"
        "from relations_mcp.cli.main import main\n"
        "main()"
    )

    def run(home, line):
        command = [sys.executable, "-c", program, *line.split()]
        subprocess.run(**released.cli(folder, home) | {"args": command}, check=True)

    return run


@pytest.fixture
def no_trial(monkeypatch):
    """Starting each server takes a second, and only some tests are about that."""
    monkeypatch.setattr("relations_mcp.setup.trial.instructions_of", lambda entry, environ: "")
