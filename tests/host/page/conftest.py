import pytest

from tests.support.home import Home
from tests.support.page import Visitor, name_it


@pytest.fixture
def petit(home):
    """`home`, with a name and an owner whom it knows a little."""
    name_it(home, "ぷち")
    home.env["OWNER_NAME"] = "さくら"
    home.update(likes=["コーヒー"], important=["図書館で働いている"], closeness=0.8)
    return home


@pytest.fixture
def mofu(petit):
    return Home(petit.folder, "mofu")


@pytest.fixture
def visitor(petit):
    return Visitor(petit.env)
