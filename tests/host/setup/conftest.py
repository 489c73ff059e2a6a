import pytest

from tests.support.petit_home import PetitHome


@pytest.fixture
def house(user_home):
    return PetitHome(user_home)


@pytest.fixture
def no_trial(monkeypatch):
    """Starting each server takes a second, and only some tests are about that."""
    monkeypatch.setattr("relations_mcp.setup.trial.instructions_of", lambda entry, environ: "")
