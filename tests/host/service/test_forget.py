import pytest

from tests.support.crashes import SAVE, SEND, Crash, around, at_step
from tests.support.home import Home, canonical
from tests.support.stores import item

SECRET = "ひみつの住所"


def holders(*folders):
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    texts = [text.encode(code) for text in (SECRET, "ex-friend") for code in ("utf-8", "cp932")]
    return [path.name for path in paths if any(text in path.read_bytes() for text in texts)]


@pytest.fixture
def remembered(home, wire, later, no_editor_wait):
    """The secret is in the copy, the ledger, its free pages, and the set-aside files."""
    for number in range(8):
        home.update(
            "ex-friend", important=[f"{SECRET} {number}"], notes=SECRET * 200 * (number % 2)
        )
        home.update(likes=[item(number)])
    home.update("self", notes="x")
    stale = home.copy.read_bytes()
    later()
    home.update(likes=["雨"])
    for content in (stale, stale[:-50], stale.decode().encode("cp932"), b"// hi\n" + stale):
        home.write(content)
        home.read()
    wire.board.store.update("owner", remove=["雨"])
    home.read()
    assert {path.name.split("-")[0] for path in home.set_aside()} == {
        "unapplied",
        "unreadable",
        "original",
        "before",
    }
    later()
    return stale


def test_no_file_holds_the_text_afterwards(home, wire, remembered):
    home.traffic.reset()
    assert home.relations.forget("ex-friend").value == ("ex-friend", True)
    assert holders(home.folder, wire.board.flash) == []
    assert home.traffic.commands == ["info", "patch"]
    assert home.history("ex-friend") == [] and len(home.history("owner")) > 8
    assert item(3).encode() in home.set_aside("before")[0].read_bytes()


@pytest.mark.parametrize("board_writes", [False, True])
def test_an_absent_board_forgets_at_the_next_sync(home, wire, remembered, board_writes):
    wire.is_plugged_in = False
    home.relations.forget("ex-friend")
    assert holders(home.folder) == [] and holders(wire.board.flash) == ["relations.json"]
    if board_writes:
        wire.board.store.update("owner", likes=["霧"])
    wire.is_plugged_in = True
    home.read()
    assert holders(home.folder, wire.board.flash) == []
    assert wire.board.file.read_bytes() == home.copy.read_bytes()
    assert ("霧" in home.likes) == board_writes


def test_no_old_file_brings_it_back(home, wire, remembered, tmp_path):
    home.relations.forget("ex-friend")
    home.write(b"// with a comment\n" + remembered)
    assert "forgotten" in home.read()
    (tmp_path / "old.json").write_bytes(remembered)
    home.relations.import_file(tmp_path / "old.json", None, replaces=False, dry_run=False)
    assert holders(home.folder, wire.board.flash) == []


@pytest.mark.parametrize("step", around(["writing a set-aside file", *SAVE, "vacuuming", *SEND]))
def test_a_forget_that_crashed_can_be_repeated(home, wire, remembered, step):
    with at_step(step), pytest.raises(Crash):
        home.relations.forget("ex-friend")
    home.relations.forget("ex-friend")
    assert holders(home.folder, wire.board.flash) == []


def test_a_trace_only_in_a_damaged_ledger_or_a_temp_file(home):
    home.update("ex-friend", notes=SECRET)
    home.relations.undo(None)
    home.files.ledger.write_bytes(b"junk" + home.files.ledger.read_bytes())
    home.read()
    assert "deleted" in home.call("forget_relation", target_id="ex-friend")
    assert holders(home.folder) == []
    with at_step("after writing the temp file"), pytest.raises(Crash):
        home.update("ex-friend", notes=SECRET)
    home.relations.forget("ex-friend")
    assert holders(home.folder) == []


def test_a_stamp_in_the_far_future_does_not_block_the_id(home):
    home.write({"a": {"updated_at": "9999-12-31T23:59:59+00:00"}})
    home.relations.forget("a")
    assert home.update("a", notes="n") == ""


def test_undo_after_a_forget_takes_nothing_else_back(home):
    home.update("a", likes=["x"])
    home.update(likes=["雨"])
    home.relations.forget("a")
    assert "final" in home.refusal("undo_relation_change") and home.likes == ["雨"]
    assert "no change 1" in home.refusal("undo_relation_change", change_id=1)


def test_the_id_can_be_used_again_at_once(home, later):
    home.update("a", likes=["old"])
    old = home.store
    assert home.call("forget_relation", target_id="a").startswith("forgot 'a'")
    home.update("a", likes=["new"])
    home.write(canonical(home.store).replace(b"new", b"edited"))
    home.read()
    home.write(old)
    home.read()
    assert home.store["a"]["likes"] == ["edited"]


def test_an_unknown_target_is_not_found_and_nothing_is_deleted(home, remembered):
    home.read()
    before = home.snapshot()
    assert home.relations.forget("typo").value == ("typo", False)
    assert home.snapshot() == before


def test_a_target_that_lives_on_only_in_history(home):
    home.update("ex-friend", notes=SECRET)
    home.relations.undo(None)
    assert home.call("forget_relation", target_id="ex-friend").startswith("forgot 'ex-friend'")
    assert holders(home.folder) == []


@pytest.mark.parametrize("ledger_saw_it", [True, False])
def test_what_was_written_with_the_clock_ahead_stays_forgotten(
    home, later, tmp_path, ledger_saw_it
):
    writer = home if ledger_saw_it else Home(tmp_path / "elsewhere")
    home.update("ex-friend", notes="n")
    later(3 * 24 * 3600)
    writer.update("ex-friend", notes=SECRET)
    (tmp_path / "old.json").write_bytes(writer.copy.read_bytes())
    later(-3 * 24 * 3600)
    home.relations.forget("ex-friend")
    for _ in range(1 + ledger_saw_it):  # the second time, the clock has caught up
        assert "forgotten" in home.cli("import", tmp_path / "old.json").stderr and home.store == {}
        later(4 * 24 * 3600)


def test_a_forget_with_the_clock_ahead_blocks_nothing_new(home, later):
    later(3 * 24 * 3600)
    home.update("a", likes=["old"])
    home.relations.forget("a")
    later(-3 * 24 * 3600)
    home.update("a", likes=["new"])
    home.write(canonical(home.store).replace(b"new", b"edited"))
    assert home.read() == "" and home.store["a"]["likes"] == ["edited"]


@pytest.mark.parametrize("forgotten_as", ["ex-friend", "boy"])
def test_forgetting_erases_the_past_of_an_id_that_was_folded_in(home, wire, tmp_path, forgotten_as):
    home.update("ex-friend", notes=SECRET, closeness=0.1)
    (tmp_path / "old.json").write_bytes(home.copy.read_bytes())
    home.update("boy", closeness=0.2)
    home.update("boy", merge_from="ex-friend")
    assert home.relations.forget(forgotten_as).value == ("boy", True)
    home.relations.import_file(tmp_path / "old.json", None, replaces=False, dry_run=False)
    assert home.store == {} and holders(home.folder, wire.board.flash) == []


def test_a_fold_that_was_undone_parts_the_two_again(home):
    home.update("boy", likes=["虫"])
    home.update("ex-friend", notes=SECRET)
    for _ in range(2):
        home.update("boy", merge_from="ex-friend")
        home.relations.undo(None)
    assert {event["target_id"] for event in home.history("boy")} == {"boy"}
    home.update("boy", likes=["雨"])
    home.relations.forget("ex-friend")
    assert holders(home.folder) == [] and home.store["boy"]["likes"] == ["虫", "雨"]
    assert [event["change_id"] for event in home.history("boy")] == [7, 1]
    home.relations.undo(7)
    assert home.store["boy"]["likes"] == ["虫"]


def test_an_old_id_that_is_someone_elses_by_now_keeps_its_own_past(home):
    home.update("taro", notes=SECRET)
    home.update("boy", merge_from="taro")
    home.update("boy", remove=["taro"])
    home.update("taro", notes="another")
    home.relations.forget("boy")
    assert holders(home.folder) == [] and [e["new"] for e in home.history("taro")] == ["another"]


def test_a_fold_that_was_undone_after_more_changes_leaves_the_others_history(home):
    home.update("boy", likes=["虫"])
    home.update("ex-friend", likes=[SECRET])
    home.update("boy", merge_from="ex-friend")
    home.update("boy", likes=["雨"])
    home.relations.undo(3)
    for _ in range(2):
        home.relations.undo(None)
    home.relations.forget("ex-friend")
    assert [event["change_id"] for event in home.history("boy")] == [4, 1]
    assert holders(home.folder) == [] and home.store["boy"]["likes"] == ["虫", "雨"]
    home.cli("status")


def test_an_old_id_that_is_no_alias_any_more_is_not_half_forgotten(home):
    home.update("taro", notes=SECRET)
    home.update("boy", merge_from="taro")
    assert "No longer an alias of 'boy': 'taro'" in home.update("boy", remove=["taro"])
    assert "forget 'boy'" in home.refusal("forget_relation", target_id="taro")
