"""Each thing that can happen to the host copy and the ledger."""

import re
import shlex
import shutil
import sqlite3
from contextlib import closing

import pytest

from relations_mcp.model.errors import RelationsError
from relations_mcp.storage.aside import KEPT_OF_EACH_KIND
from tests.support.home import canonical, unstamped

pytestmark = pytest.mark.usefixtures("no_editor_wait")


def run_the_command_in(home, notice):
    words = shlex.split(re.search(r"`relations (import --replace .*?)`", notice)[1])
    port = home.env.pop("RELATIONS_PORT", None)
    home.cli(*words)
    if port:
        home.env["RELATIONS_PORT"] = port
        home.read()


def test_a_hand_edit_goes_to_the_board_and_into_history(home, wire):
    home.update(likes=["雨", "雪"])
    edited = canonical(home.store).replace("雪".encode(), "霧".encode())
    home.write(edited)
    assert home.read() == ""
    assert wire.board.file.read_bytes() == home.copy.read_bytes() == edited
    event = home.history()[0]
    assert (event["source"], event["removed"], event["added"]) == ("hand edit", ["雪"], ["霧"])


def test_a_stale_buffer_keeps_later_changes(home, later):
    home.update(likes=["a", "b", "gone"], feeling="1", notes="1")
    buffer = home.store
    later()
    home.update(likes=["later"], remove=["gone"], feeling="Claude's")
    home.update("newcomer", notes="n")
    buffer["owner"] |= {"likes": ["a", "gone", "typed"], "feeling": "typed", "notes": "typed"}
    home.write(buffer)
    notice = home.read()
    assert unstamped(home.store) == {
        "owner": {"likes": ["a", "later", "typed"], "feeling": "Claude's", "notes": "typed"},
        "newcomer": {"notes": "n"},
    }
    assert "later changes were kept" in notice and "'newcomer'" in notice and "forget" in notice
    assert home.history(field="feeling")[0]["lost_in_conflict"] == "typed"


def test_an_editor_that_saves_again_without_reloading(home, later):
    home.update(likes=["a"])
    buffer = home.store
    later()
    home.update(likes=["later"])
    buffer["owner"]["likes"] += ["typo", "disputed"]
    home.write(buffer)
    later()
    home.update(remove=["disputed"])
    buffer["owner"]["likes"][1] = "mended"
    home.write(buffer)
    home.read()
    assert home.likes == ["a", "later", "mended"]


def test_an_older_target_can_be_cut_out_and_pasted_back(home, later):
    for target in "abc":
        home.update(target, likes=[target])
        later()
    whole = home.store
    home.write({target: whole[target] for target in "bc"})
    assert home.read() == "" and list(home.store) == ["b", "c"]
    home.write(whole)
    assert home.read() == "" and home.store == whole


def test_an_entry_retyped_without_its_stamp_is_merged_with_the_old_one(home):
    home.update(likes=["old"])
    home.write({"owner": {"likes": ["new"]}})
    home.read()
    assert home.likes == ["old", "new"]


@pytest.mark.parametrize("kept", [[], ["c"]])
def test_a_copy_without_most_targets_drops_none_until_asked(home, later, kept):
    for target in "abc":
        home.update(target, likes=[target])
        later()
    edited = {target: home.store[target] | {"notes": "edited"} for target in kept}
    home.write(edited)
    notice = home.read()
    assert sorted(home.store) == ["a", "b", "c"]
    assert all(home.store[target] == edited[target] for target in kept)
    run_the_command_in(home, notice)
    assert home.store == edited


def test_a_missing_copy_is_rebuilt(home):
    home.update(likes=["雨"])
    home.copy.unlink()
    assert "was missing" in home.read() and home.likes == ["雨"]


@pytest.mark.parametrize("broken", [b"", b'{"self":{}}\n{"x"', '{"a": "猫"}'.encode("cp932")])
def test_an_unreadable_copy_is_set_aside_and_rebuilt(home, broken):
    home.update(likes=["雨"])
    home.write(broken)
    notice = home.update(likes=["雪"])
    (aside,) = home.set_aside()
    assert str(aside) in notice and "line " in notice and aside.read_bytes() == broken
    assert home.likes == ["雨", "雪"]


def test_a_copy_caught_in_mid_save_is_waited_for(home, monkeypatch):
    home.update(likes=["雨"])
    edited = home.copy.read_bytes().replace("雨".encode(), "雪".encode())
    home.write(b"")
    monkeypatch.setattr("time.sleep", lambda seconds: home.write(edited))
    assert home.read() == "" and home.likes == ["雪"]


def test_a_notice_survives_a_refused_call(home):
    home.update(likes=["雨"])
    home.write(b"{")
    assert "set aside" in home.refusal("update_relation", target_id="owner", remove=["雪"])


def test_only_the_latest_files_are_kept_aside(home):
    home.update(likes=["雨"])
    for number in range(KEPT_OF_EACH_KIND + 3):
        home.write(b"broken %d" % number)
        home.read()
    kept = [path.read_bytes() for path in home.set_aside()]
    assert len(kept) == KEPT_OF_EACH_KIND and b"broken %d" % number in kept


def test_without_a_ledger_an_unreadable_copy_fails_calls_and_is_untouched(home):
    home.write(b'{\n  "a": oops\n}')
    for tool, arguments in (("get_relations", {}), ("update_relation", {"target_id": "a"})):
        text = home.refusal(tool, **arguments)
        assert str(home.copy) in text and "line 2" in text and "Expecting value" in text
    assert home.copy.read_bytes() == b'{\n  "a": oops\n}' and not home.files.ledger.exists()


def flip_the_content(data):
    return data.replace("雨".encode(), "雲".encode())


@pytest.mark.parametrize(
    "damage",
    [
        None,
        lambda data: b"",
        lambda data: b"junk" * 999,
        lambda data: data[:6000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b'"current"', b'"currant"'),
        flip_the_content,
    ],
)
def test_a_new_ledger_starts_from_the_copy(home, wire, damage):
    home.update(likes=["雨"])
    ledger = home.files.ledger
    ledger.write_bytes(damage(ledger.read_bytes())) if damage else ledger.unlink()
    home.update(likes=["雪"])
    assert home.likes == ["雨", "雪"] and wire.board.file.read_bytes() == home.copy.read_bytes()
    assert [event["added"] for event in home.history()] == [["雪"]]


def test_a_ledger_from_a_later_release_is_left_alone(home):
    home.update(likes=["雨"])
    with closing(sqlite3.connect(home.files.ledger)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
        db.execute("PRAGMA user_version = 3")
    before = home.snapshot()
    with pytest.raises(RelationsError, match=r"format 3.*Upgrade"):
        home.update(likes=["雪"])
    assert home.snapshot() == before


def test_a_restored_backup_gets_the_boards_changes_and_can_really_roll_back(
    home, wire, later, tmp_path
):
    home.update(likes=["a", "b"])
    backed_up = home.copy.read_bytes()
    shutil.copytree(home.folder, tmp_path / "backup")
    later()
    home.update(likes=["c"], remove=["a"])
    shutil.rmtree(home.folder)
    shutil.copytree(tmp_path / "backup", home.folder)
    notice = home.read()
    assert home.likes == ["b", "c"]
    run_the_command_in(home, notice)
    assert wire.board.file.read_bytes() == home.copy.read_bytes() == backed_up


def test_a_symlink_stays_and_permissions_hold(home, tmp_path):
    real = tmp_path / "elsewhere" / "real.json"
    real.parent.mkdir()
    real.write_bytes(b"// mine\n{}")
    real.chmod(0o640)
    home.copy.parent.mkdir(parents=True)
    home.copy.symlink_to(real)
    home.update(likes=["雨"])
    assert home.copy.is_symlink() and "雨".encode() in real.read_bytes()
    modes = {path.stat().st_mode & 0o777 for path in (real, home.files.ledger, *home.set_aside())}
    assert modes == {0o640}
    real.unlink()
    home.read()
    assert home.copy.is_symlink() and real.stat().st_mode & 0o777 == 0o640


def test_a_copy_that_becomes_a_symlink_under_a_running_server(home, tmp_path):
    async def use(client):
        await client.call_tool("update_relation", {"target_id": "owner", "likes": ["雨"]})
        home.copy.symlink_to(home.copy.rename(tmp_path / "moved.json"))
        await client.call_tool("update_relation", {"target_id": "owner", "likes": ["雪"]})

    home.session(use)
    assert home.copy.is_symlink() and home.likes == ["雨", "雪"]
