"""Today's code and each release's, with the other's board and ledger."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from relations_mcp.board.policy import BoardPolicy
from relations_mcp.model.update import Update
from relations_mcp.service.relations import Relations
from tests.support import released
from tests.support.stores import sample_store

NOTE = "長" * 1500


class Release(NamedTuple):
    commit: str
    folder: Path

    @property
    def can_merge(self):
        return self.commit != released.FIRST


@pytest.fixture(scope="module", params=[released.FIRST, released.SECOND])
def release(request, tmp_path_factory):
    folder = released.unpack(tmp_path_factory.mktemp("released"), request.param)
    return Release(request.param, folder)


@pytest.fixture
def old_cli(release, home):
    def run(*words, saying=""):
        done = subprocess.run(**released.cli(release.folder, home, *words), capture_output=True)
        assert (done.returncode, done.stderr) == (0, saying), done.stdout
        return done.stdout

    return run


@pytest.fixture
def old_flash(release, home, tmp_path):
    """Plugs that release's simulator in."""
    flash = tmp_path / "old flash"
    sim = released.cli(release.folder, home, "sim", "--flash", flash)
    with subprocess.Popen(**sim, stdout=subprocess.PIPE) as board:
        try:
            home.env["RELATIONS_PORT"] = board.stdout.readline().strip()
            yield flash
        finally:
            board.terminate()


def test_the_two_hosts_share_a_ledger_and_todays_board(home, simulator, old_cli):
    home.env |= {"RELATIONS_PORT": simulator.port, "OWNER_ID": "aki"}
    home.write(sample_store(4_000))
    old_cli("update", "mofu", "--like", "old", "--notes", NOTE)
    assert "board" not in home.update("mofu", likes=["new"], notes=NOTE + "い")
    port = home.env.pop("RELATIONS_PORT")
    home.relations.forget("kuro")  # the base is blanked now
    home.env["RELATIONS_PORT"] = port
    old_cli("update", "mofu", "--like", "old again")
    assert len(json.loads(old_cli("history", "--json", "--field", "likes"))["changes"]) == 3
    old_cli("status")
    assert home.read() == "" and home.set_aside() == [] and "kuro" not in home.store
    assert home.store["mofu"]["likes"][-3:] == ["old", "new", "old again"]
    assert simulator.board.file.read_bytes() == home.copy.read_bytes()


def test_its_board_is_served(home, release, old_flash):
    file = old_flash / "relations.json"
    home.env["OWNER_ID"] = "aki"
    home.write(sample_store(4_000))
    for change in (
        {"likes": ["雨"]},
        {"private": ["秘密"]},
        {"notes": NOTE[:300]},
        {"notes": NOTE},
    ):
        assert not home.relations.update(Update("mofu", **change)).trouble
        assert file.read_bytes() == home.copy.read_bytes()
    file.write_bytes(home.copy.read_bytes().replace(b"0.8", b"0.75"))
    assert home.read() == "" and home.store["mofu"]["closeness"] == 0.75
    suggests_upgrade = "Upgrade it with `relations install" in home.cli("status").stdout
    assert suggests_upgrade == (release.commit == released.FIRST)
    file.unlink()
    (old_flash / "relations.id").unlink()
    assert home.sync() == "" and file.read_bytes() == home.copy.read_bytes()


def test_what_it_stored_opens_whole(home, release, old_flash, old_cli, tmp_path):
    old_cli("update", "hana", "--like", "雨", "--notes", "花屋")
    old_cli("update", "taro", "--like", "雪")
    old_cli("update", "gone", "--notes", "忘れる話")
    stale = tmp_path / "stale.json"
    stale.write_bytes(home.copy.read_bytes())
    if release.can_merge:
        said = "Merged 'hana' into 'taro'; the old id is now an alias. This can be undone.\n"
        old_cli("merge", "hana", "taro", saying=said)
    old_cli("forget", "gone", "--yes")
    stored = home.copy.read_bytes()
    its_history = json.loads(old_cli("history", "--json"))["changes"]

    assert home.sync() == "" and home.copy.read_bytes() == stored and home.set_aside() == []
    assert (
        its_history and json.loads(home.cli("history", "--json").stdout)["changes"] == its_history
    )
    if release.can_merge:
        home.relations.undo(its_history[0]["change_id"])
    assert "forgotten" in home.cli("import", stale).stderr
    assert {target: entry["likes"] for target, entry in home.store.items()} == {
        "hana": ["雨"],
        "taro": ["雪"],
    }
    home.relations.forget("hana")
    assert not any("花屋".encode() in data for data, _ in home.snapshot().values())
    assert (old_flash / "relations.json").read_bytes() == home.copy.read_bytes()


def test_it_opens_a_ledger_with_all_that_is_new_since(home, simulator, old_cli):
    home.env["RELATIONS_PORT"] = simulator.port
    home.update("hana", likes=["雨", "暗証番号は1234"], private=["贈り物は傘"])
    home.update("hana", important=["歯医者"], until="2099-03-02")
    home.update("taro", likes=["雪"])
    home.update("taro", merge_from="hana")
    page = Relations(home.relations.settings, "page", BoardPolicy())
    page.update(Update("taro", pinned=["そばアレルギー"]))
    home.relations.forget("taro", ["暗証番号は1234"])
    home.get()  # which notes the days of the items
    stored = home.store

    assert json.loads(old_cli("export")) == stored
    changes = json.loads(old_cli("history", "--json"))["changes"]
    assert "そばアレルギー" in str(changes)
    assert "歯医者 (until 2099-03-02)" in old_cli("history")
    assert "暗証番号" not in str(changes)
    old_cli("update", "taro", "--like", "霧")
    old_cli("undo")
    old_cli("update", "taro", "--like", "虹")
    old_cli("sync")  # the second release checks the whole ledger here

    assert home.sync() == "" and home.set_aside() == []
    assert [event["source"] for event in home.history(field="pinned")] == ["page"]
    taro = home.store["taro"]
    assert taro["likes"] == [*stored["taro"]["likes"], "虹"] and taro["private"] == ["贈り物は傘"]
    assert simulator.board.file.read_bytes() == home.copy.read_bytes()
