"""`relations backup` and `relations restore`, as the owner runs them."""

import random
import re
import sqlite3
import threading
import zipfile
from contextlib import closing, suppress
from functools import partial
from unittest import mock

import pytest

from relations_mcp.model.audience import Audience
from relations_mcp.model.errors import RelationsError
from tests.host.storage.test_formats import FORMAT_1
from tests.support.crashes import Crash, at_step
from tests.support.home import Home, files_holding, unstamped


@pytest.fixture
def file(tmp_path):
    return tmp_path / "household.zip"


@pytest.fixture
def elsewhere(tmp_path):
    return Home(tmp_path / "elsewhere")


@pytest.fixture
def board(home, wire, monkeypatch):
    """Commands reach it too."""
    connect = "relations_mcp.service.relations.Relations.__init__.__defaults__"
    monkeypatch.setattr(connect, (home._connect, None))
    return wire


def restore(home, file):
    return home.cli("restore", file, "--yes").output


def facts(home):
    found = home.relations.read_with_facts().value[1]
    return {(target, fact.field, fact.value): fact.learned_at for target, fact in found}


def public_history(home):
    return str(home.relations.history(None, None, None, audience=Audience.ONLOOKER).value.events)


def holding(text, home):
    """Also inside the zip files that a restore sets aside."""
    found = files_holding(text, home.folder)
    for path in home.folder.rglob("*.zip"):
        with zipfile.ZipFile(path) as zipped:
            found += [name for name in zipped.namelist() if text.encode() in zipped.read(name)]
    return found


def test_an_empty_computer_gets_everyone_with_dates_history_and_owner(home, elsewhere, file, later):
    sister = Home(home.folder, "ぷち")
    home.env["OWNER_ID"] = "mio"
    home.update(likes=["rain"], private=["afraid of moths"])
    later(86400)
    home.update(likes=["snow"])
    sister.update("taro", notes="a neighbour")
    (home.folder / "characters" / "newborn").mkdir()
    file.write_bytes(b"")
    file.chmod(0o644)
    home.cli("backup", file)
    assert file.stat().st_mode & 0o777 == 0o600
    later(86400)
    restore(elsewhere, file)
    for old, new in (home, elsewhere), (sister, Home(elsewhere.folder, "ぷち")):
        assert new.copy.read_bytes() == old.copy.read_bytes() and not new.set_aside()
        assert new.history() == old.history() and facts(new) == facts(old)
    assert elsewhere.relations.owner.id == "mio"
    elsewhere.relations.undo(2)
    assert elsewhere.store["mio"]["likes"] == ["rain"]


def test_a_backup_has_hand_edits_and_bare_files_and_changes_neither(home, elsewhere, file):
    home.update(likes=["rain"])
    home.write({"owner": home.store["owner"] | {"notes": "typed"}})
    bare = Home(home.folder, "bare")
    bare.write({"taro": {"likes": ["tea"]}})
    before = home.files.ledger.read_bytes()
    home.cli("backup", file)
    assert home.files.ledger.read_bytes() == before and not bare.files.ledger.exists()
    restore(elsewhere, file)
    assert elsewhere.store["owner"]["notes"] == "typed"
    assert Home(elsewhere.folder, "bare").store == bare.store


def test_a_ledger_of_format_1_is_backed_up(home, elsewhere, file):
    home.copy.parent.mkdir(parents=True)
    with closing(sqlite3.connect(home.files.ledger)) as db:
        db.executescript((FORMAT_1 / "ledger.sql").read_text("utf-8"))
    home.cli("backup", file)
    restore(elsewhere, file)
    assert [event["new"] for event in elsewhere.history(field="closeness")] == [0.6, 0.3]


def test_a_backup_waits_for_a_call_that_is_saving(home, elsewhere, file):
    home.update(likes=["a"])
    backup = threading.Thread(target=home.cli, args=("backup", file))

    def start_backup():
        backup.start()
        backup.join(0.3)
        assert not file.exists()

    with at_step("after writing the temp file", start_backup):
        home.update(likes=["b"])
    backup.join()
    restore(elsewhere, file)
    assert elsewhere.likes == ["a", "b"]


def test_the_text_of_a_forget_that_was_cut_short_is_not_backed_up(home, file):
    home.update("taro", notes="owes a fortune " * 900)
    home.update(likes=["a"])
    with at_step("before vacuuming"), pytest.raises(Crash):
        home.relations.forget("taro")
    assert b"a fortune" in home.files.ledger.read_bytes()
    home.cli("backup", file)
    with zipfile.ZipFile(file) as zipped:
        assert not any(b"a fortune" in zipped.read(name) for name in zipped.namelist())


def test_a_backup_that_cannot_be_made_leaves_the_file_as_it_was(home, file):
    home.cli("backup", file, status=1)
    home.update(likes=["a"])
    home.cli("backup", home.copy, status=1)
    assert home.likes == ["a"] and not file.exists()
    home.cli("backup", file)
    good = file.read_bytes()
    with mock.patch("os.fsync", side_effect=OSError(28, "No space left")):
        home.cli("backup", file, status=1)
    home.files.ledger.write_bytes(b"damaged" * 999)
    assert "relations status" in home.cli("backup", file, status=1).output
    assert file.read_bytes() == good and not list(file.parent.glob("*.tmp"))


def test_it_shows_and_asks_and_can_be_taken_back(home, file):
    home.update(likes=["rain"], private=["afraid of moths"])
    home.cli("backup", file)
    home.update(likes=["snow", "fog"], remove=["rain", "afraid of moths"])
    sister = Home(home.folder, "sister")
    sister.update(likes=["tea"])
    before, history = home.copy.read_bytes(), home.history()
    shown = home.cli("restore", file, input="n\n", status=1).output
    assert "come back: 2" in shown and "go: 2" in shown and "sister" in shown
    assert "moths" not in shown and "board" not in shown
    assert home.copy.read_bytes() == before and not home.set_aside()
    said = home.cli("restore", file, input="y\n").output
    assert home.likes == ["rain"] and len(home.history()) < len(history) and sister.likes == ["tea"]
    restore(home, re.search(r"relations restore (\S+)", said)[1])
    assert home.copy.read_bytes() == before and home.history() == history


def test_it_replaces_only_a_backup_of_the_same_characters(home, file):
    home.update(likes=["rain"])
    Home(home.folder, "sister").update(likes=["tea"])
    with zipfile.ZipFile(file, "w") as photos:
        photos.writestr("a.jpg", "the only copy")
    before = file.read_bytes()
    home.cli("backup", file, status=1)
    assert file.read_bytes() == before
    file.unlink()
    home.cli("backup", file)
    home.cli("backup", file)
    before = file.read_bytes()
    assert "sister" in home.cli("backup", file, "--character", "petit", status=1).output
    assert file.read_bytes() == before


def test_no_change_number_is_given_twice(home, file):
    home.update(likes=["a"])
    home.cli("backup", file)
    home.update(likes=["b"])
    restore(home, file)
    home.update(likes=["c"])
    assert [event["change_id"] for event in home.history()] == [3, 1]


def test_one_character_can_be_backed_up_or_restored_alone(home, elsewhere, file):
    home.update(likes=["a"])
    Home(home.folder, "sister").update(likes=["b"])
    home.cli("backup", file)
    elsewhere.cli("restore", file, "--yes", "--character", "sister")
    assert not elsewhere.copy.exists() and Home(elsewhere.folder, "sister").likes == ["b"]
    file.unlink()
    home.cli("backup", file, "--character", "petit")
    elsewhere.cli("restore", file, "--yes", "--character", "sister", status=1)


def test_relations_path_and_a_symlink_are_followed(home, elsewhere, file, tmp_path):
    home.env["RELATIONS_PATH"] = str(tmp_path / "own.json")
    home.update(likes=["a"])
    home.cli("backup", file)
    elsewhere.copy.parent.mkdir(parents=True)
    elsewhere.copy.symlink_to(tmp_path / "real.json")
    restore(elsewhere, file)
    assert elsewhere.copy.is_symlink() and elsewhere.likes == ["a"]
    home.update(likes=["b"])
    restore(home, file)
    assert (tmp_path / "own.json").read_bytes() == (tmp_path / "real.json").read_bytes()
    assert not home.folder.exists()


@pytest.mark.parametrize("broken", [["ledger"], ["copy"], ["ledger", "copy"]])
def test_it_restores_over_damaged_files(home, file, broken, no_editor_wait):
    home.update(likes=["a"])
    home.cli("backup", file)
    history = home.history()
    for name in broken:
        getattr(home.files, name).write_bytes(f"{{ broken {name}".encode() * 99)
    assert ("is not known" in restore(home, file)) == ("ledger" in broken)
    assert home.likes == ["a"] and home.history() == history
    assert all(files_holding(f"broken {name}", home.files.aside) for name in broken)


def test_a_kill_at_any_step_leaves_the_old_memory_or_the_restored_one(tmp_path, file):
    def changed_since_backup(name):
        home = Home(tmp_path / name)
        home.update(likes=["old"])
        home.cli("backup", file)
        home.update(likes=["new"], remove=["old"])
        return home

    home = changed_since_backup("whole")
    with at_step(None) as steps:
        restore(home, file)
    outcomes = set()
    for kill_at in range(steps.index("before writing a set-aside file"), len(steps)):
        home = changed_since_backup(str(kill_at))
        with at_step(kill_at), pytest.raises(Crash):
            restore(home, file)
        assert home.likes in (["old"], ["new"]) and home.sync() == ""
        outcomes.add((*home.likes, len(home.history())))
    assert outcomes == {("new", 2), ("old", 1)}


def test_a_person_forgotten_here_stays_so_under_every_id(home, file):
    home.update("tarou", likes=["eels"], aliases=["Taro-kun"], closeness=0.4)
    home.update("tarou", likes=["sumo"], remove=["eels"])
    home.update(likes=["rain"])
    home.cli("backup", file)
    home.update("yamada", merge_from="tarou")
    home.relations.forget("yamada")
    assert "left out: people 1" in restore(home, file)
    assert list(home.store) == ["owner"] and len(home.history()) == 1
    assert not [text for text in ("tarou", "Taro-kun", "eels", "sumo") if holding(text, home)]


def test_items_erased_here_stay_so_and_an_old_file_brings_none_back(home, file, tmp_path):
    home.update(likes=["rain", "eels", "sumo"], notes="tall\nowes money")
    home.update(remove=["sumo"])
    home.cli("backup", file)
    home.cli("export", tmp_path / "old.json")
    home.update(notes="owes money")
    home.relations.forget("owner", ["eels", "sumo", "owes money"])
    restore(home, file)
    home.cli("import", tmp_path / "old.json")
    assert unstamped(home.store) == {"owner": {"likes": ["rain"], "notes": "tall"}}
    assert not [text for text in ("eels", "sumo", "owes money") if holding(text, home)]


def test_the_changes_of_another_computer_have_not_seen_an_erasure(home, elsewhere, file, later):
    home.update(likes=["rain", "eels"])
    home.cli("backup", file)
    restore(elsewhere, file)
    home.relations.forget("owner", ["eels"])
    for item in "abc":
        later()
        elsewhere.update(likes=[item])
    elsewhere.cli("backup", file)
    restore(home, file)
    home.cli("import", elsewhere.copy)
    assert home.likes == ["rain", *"abc"]


def test_someone_whom_the_backup_knows_under_a_newer_id_stays_forgotten(home, elsewhere, file):
    home.update("taro", likes=["eels"], closeness=0.3)
    home.cli("backup", file)
    restore(elsewhere, file)
    elsewhere.update("yamada", merge_from="taro")
    elsewhere.cli("backup", file)
    home.relations.forget("taro")
    restore(home, file)
    assert home.store == {} and not holding("eels", home) and not holding("taro", home)


def test_one_who_was_merged_then_and_forgotten_alone_leaves_the_other(home, file):
    home.update("hana", likes=["tea", "rain"])
    home.update("taro", likes=["eels", "rain"], closeness=0.3)
    home.update("hana", merge_from="taro")
    home.cli("backup", file)
    home.relations.undo(None)
    home.relations.forget("taro")
    restore(home, file)
    assert home.store["hana"]["likes"] == ["tea", "rain"]
    assert not holding("eels", home) and not holding("taro", home)


def test_what_was_told_again_after_its_erasure_is_restored(home, file):
    home.update(likes=["eels"])
    home.update("taro", likes=["sumo"])
    home.relations.forget("owner", ["eels"])
    home.relations.forget("taro")
    home.update(likes=["eels"])
    home.update("taro", likes=["sumo"])
    home.cli("backup", file)
    before = home.store
    for _ in range(2):
        home.update(remove=["eels"])
        home.relations.clear("taro", "")
        restore(home, file)
        assert home.store == before


def test_a_newcomer_with_a_forgotten_id_does_not_bring_the_old_one_back(home, file):
    home.update("taro", likes=["eels"], closeness=0.3)
    home.cli("backup", file)
    home.relations.forget("taro")
    home.update("taro", likes=["tea"])
    restore(home, file)
    assert home.store == {} and not holding("eels", home)


def test_forgetting_a_newcomer_spares_whoever_had_the_id_before(home, file):
    home.update("taro", likes=["tea"])
    home.cli("backup", file)
    home.update("yamada", merge_from="taro")
    home.update("yamada", remove=["taro"])
    home.update("taro", likes=["eels"])
    home.relations.forget("taro")
    restore(home, file)
    assert unstamped(home.store) == {"taro": {"likes": ["tea"]}}


def test_what_is_private_here_stays_so_with_its_earlier_wordings(home, file):
    home.update("taro", likes=["rain"], important=["sees a doctor", "has debts"])
    home.update("taro", important=["sees a doctor weekly"], remove=["sees a doctor"])
    home.update("taro", remove=["has debts"])
    home.cli("backup", file)
    home.update("yamada", merge_from="taro")
    home.update("yamada", private=["sees a doctor daily"], remove=["sees a doctor weekly"])
    home.update("yamada", private=["has debts"])
    shown = restore(home, file)
    entry = home.store["taro"]
    assert entry["private"] == ["sees a doctor weekly"] and not entry["important"]
    for text in shown, public_history(home), home.cli("show").output:
        assert "doctor" not in text and "debts" not in text
    home.cli("undo", status=1)
    home.relations.forget("taro")
    assert not holding("doctor", home) and not holding("debts", home)


def test_a_secret_that_the_backup_never_knew_is_not_published_by_an_old_file(home, file, tmp_path):
    home.update(likes=["rain"])
    home.cli("backup", file)
    home.update("taro", important=["has debts"])
    home.cli("export", tmp_path / "old.json")
    home.update("taro", private=["has debts"])
    restore(home, file)
    home.cli("import", tmp_path / "old.json")
    assert home.store["taro"]["private"] == ["has debts"] and "debts" not in public_history(home)


@pytest.mark.parametrize("forgotten", [("taro", None), ("owner", ["eels"])])
def test_a_later_forget_reaches_what_only_the_replaced_history_held(home, file, forgotten):
    home.update(likes=["rain"])
    home.cli("backup", file)
    target, items = forgotten
    home.update(target, likes=["eels"])
    home.relations.undo(None)
    home.update("hana", likes=["tea"])
    restore(home, file)
    assert holding("eels", home)
    outcome = home.relations.forget(target, items)
    assert outcome.value == (target, True) and "what a restore replaced" in str(outcome.notices)
    assert not holding("eels", home) and holding("tea", home)


def test_the_boards_news_is_merged_and_what_was_removed_here_comes_back(home, board, file):
    home.update(likes=["rain", "snow"], important=["lives in Kobe"], notes="tall")
    home.update("taro", likes=["tea"])
    home.update("hana", likes=["eels"])
    home.cli("backup", file)
    home.update(remove=["snow"])
    home.update(important=["lives in Nara"], remove=["lives in Kobe"])
    home.relations.clear("owner", "notes")
    home.relations.clear("taro", "")
    home.relations.forget("hana")
    board.board.store.update("owner", likes=["fog"])
    assert "board's newer changes" in restore(home, file)
    assert unstamped(home.store) == {
        "owner": {
            "likes": ["rain", "snow", "fog"],
            "important": ["lives in Nara"],
            "notes": "tall",
        },
        "taro": {"likes": ["tea"]},
    }
    assert board.board.file.read_bytes() == home.copy.read_bytes()
    assert home.sync() == "" and not holding("eels", home)


def test_an_absent_board_is_announced_and_brings_back_no_erased_or_secret_text(home, board, file):
    home.update(likes=["rain", "eels", "moths"])
    home.update("hana", likes=["sumo"])
    home.cli("backup", file)
    home.update(important=["has debts", "is tall"])
    board.is_plugged_in = False
    home.relations.forget("hana")
    home.relations.forget("owner", ["eels"])
    home.update(private=["moths", "has debts"])
    assert "board's newer changes" in restore(home, file)
    assert not holding("eels", home) and not holding("sumo", home)
    board.is_plugged_in = True
    home.sync()
    assert unstamped(home.store) == {
        "owner": {"likes": ["rain"], "private": ["moths", "has debts"], "important": ["is tall"]}
    }
    assert board.board.file.read_bytes() == home.copy.read_bytes()


def test_a_board_that_missed_a_secrets_return_to_private_does_not_disclose_it(home, board, file):
    home.update(private=["moths"])
    home.cli("backup", file)
    home.update(likes=["moths"], remove=["moths"])
    assert home.likes == ["moths"]
    board.is_plugged_in = False
    home.update(private=["moths"])
    restore(home, file)
    board.is_plugged_in = True
    home.sync()
    assert home.store["owner"]["private"] == ["moths"] and not home.store["owner"].get("likes")


def test_a_new_computer_takes_all_that_the_board_has_had_since(home, board, elsewhere, file):
    home.update(likes=["rain", "snow"])
    home.cli("backup", file)
    home.update(likes=["fog"], remove=["snow"])
    assert "board's newer changes" in restore(elsewhere, file)
    elsewhere.plug(board)
    elsewhere.sync()
    assert elsewhere.likes == ["rain", "fog"] and len(elsewhere.history()) == 2


def test_a_board_that_came_after_the_backup_is_no_stranger(home, board, file):
    port = home.env.pop("RELATIONS_PORT")
    home.update(likes=["rain"], important=["lives in Kobe"])
    home.cli("backup", file)
    home.env["RELATIONS_PORT"] = port
    home.update(important=["lives in Nara"], remove=["lives in Kobe"])
    home.update(remove=["rain"])
    restore(home, file)
    assert unstamped(home.store) == {"owner": {"likes": ["rain"], "important": ["lives in Nara"]}}
    assert board.board.file.read_bytes() == home.copy.read_bytes()


def test_a_program_that_reads_the_ledger_stops_a_restore_and_nothing_is_lost(home, file):
    home.update(likes=["old"])
    home.cli("backup", file)
    home.update(likes=["new"])
    impatient = partial(sqlite3.connect, timeout=0)
    with closing(sqlite3.connect(home.files.ledger)) as db:
        db.executescript("BEGIN; SELECT * FROM state")
        with mock.patch("sqlite3.connect", lambda path, seconds=0: impatient(path)):
            assert "Locking failed" in home.cli("restore", file, "--yes", status=1).output
    assert home.sync() == "" and home.likes == ["old", "new"]


@pytest.mark.parametrize("seed", range(3))
def test_any_story_around_a_backup(home, file, seed):
    """Each text is told once, so whatever was erased or made private must never show again."""
    chance = random.Random(seed)
    people, texts = ["ann", "bob", "cy"], []
    erased, secrets = set(), set()

    def act():
        who, other = chance.sample(people, 2)
        texts.append(f"text-{len(texts)}.")
        entry = home.store.get(home.relations.resolve(who, home.store), {})
        old = chance.choice(entry.get("likes") or [texts[-1]])
        match chance.randrange(10):
            case 0:
                home.update(who, merge_from=other)
            case 1:
                home.relations.undo(None)
            case 2:
                home.relations.forget(who)
                erased.update(entry.get("likes", []))
            case 3:
                home.relations.forget(who, [old])
                erased.add(old)
            case 4:
                home.update(who, private=[old])
                secrets.add(old)
            case 5:
                home.update(who, likes=[texts[-1]], remove=[old])
            case 6:
                home.update(who, notes=texts[-1], closeness=chance.random())
            case _:
                home.update(who, likes=[texts[-1]])

    def play(acts):
        for _ in range(acts):
            with suppress(RelationsError):
                act()

    home.update(likes=["rain"])
    play(20)
    home.cli("backup", file)
    play(12)
    in_the_open = public_history(home) + home.cli("show").output
    restore(home, file)
    assert not [text for text in erased if holding(text, home)]
    shown = public_history(home) + home.cli("show").output
    assert not [text for text in secrets if text in shown and text not in in_the_open]
    play(8)
    assert home.sync() == ""
    for who in people:
        with suppress(RelationsError):
            home.relations.forget(who)
    assert not holding("text-", home)
