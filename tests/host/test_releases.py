"""This release and the first one, each with the other's board and ledger."""

import json
import subprocess

import pytest

from tests.support import released
from tests.support.stores import sample_store

NOTE = "長" * 1500


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    return released.unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture
def old_cli(first_release, home):
    def run(*words):
        done = subprocess.run(**released.cli(first_release, home, *words), capture_output=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_the_two_hosts_share_a_ledger_and_todays_board(home, simulator, old_cli):
    home.env |= {"RELATIONS_PORT": simulator.port, "OWNER_ID": "aki"}
    home.write(sample_store(4_000))
    old_cli("update", "mofu", "--like", "old", "--notes", NOTE)
    assert home.update("mofu", likes=["new"], notes=NOTE + "い") == ""
    port = home.env.pop("RELATIONS_PORT")
    home.relations.forget("kuro")  # the base is blanked now
    home.env["RELATIONS_PORT"] = port
    old_cli("update", "mofu", "--like", "old again")
    assert len(json.loads(old_cli("history", "--json", "--field", "likes"))["changes"]) == 3
    old_cli("status")
    assert home.read() == "" and home.set_aside() == [] and "kuro" not in home.store
    assert home.store["mofu"]["likes"][-3:] == ["old", "new", "old again"]
    assert simulator.board.file.read_bytes() == home.copy.read_bytes()


def test_the_first_releases_board_is_served_and_status_suggests_the_upgrade(
    home, first_release, tmp_path
):
    flash = tmp_path / "flash"
    sim = released.cli(first_release, home, "sim", "--flash", flash)
    with subprocess.Popen(**sim, stdout=subprocess.PIPE) as board:
        try:
            home.env |= {"RELATIONS_PORT": board.stdout.readline().strip(), "OWNER_ID": "aki"}
            home.write(sample_store(4_000))
            for change in ({"likes": ["雨"]}, {"notes": NOTE[:300]}, {"notes": NOTE}):
                assert home.update("mofu", **change) == ""
                assert (flash / "relations.json").read_bytes() == home.copy.read_bytes()
            (flash / "relations.json").write_bytes(home.copy.read_bytes().replace(b"0.8", b"0.75"))
            assert home.read() == "" and home.store["mofu"]["closeness"] == 0.75
            assert "Upgrade it with `relations install" in home.cli("status").stdout
        finally:
            board.terminate()
