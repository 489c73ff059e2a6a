import pytest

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
def no_trial(monkeypatch):
    """Starting each server takes a second, and only some tests are about that."""
    monkeypatch.setattr("relations_mcp.setup.trial.instructions_of", lambda entry, environ: "")
