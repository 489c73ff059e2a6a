import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relations_mcp.model.blanking import blanked
from relations_mcp.model.errors import RelationsError
from relations_mcp.model.sameness import Fingerprints, fingerprints_of
from relations_mcp.model.store import Version
from relations_mcp.service.replies.changes import forgotten
from tests.support.crashes import SAVE, SEND, Crash, around, at_step
from tests.support.home import Home, canonical, files_holding

PIN = "暗証番号は4821"


@pytest.fixture
def stale(home, wire, later, no_editor_wait):
    """The PIN is in the copy, the history, the board and set-aside files. Returns the copy."""
    home.update(likes=["雨"], important=["左利き"])
    later(3600)
    home.update(important=[PIN, "猫を飼っている"])
    later(3600)
    old = home.copy.read_bytes()
    home.update(important=["妹がいる"])
    for content in (old, old[:-20], b"// hi\n" + old):
        home.write(content)
        home.read()
    later(3600)
    return old


@pytest.fixture
def gone(home, wire):
    return lambda: files_holding(PIN, home.folder, wire.board.flash) == []


def erase(home, *items, target="owner"):
    if home.port:  # a server can't reach that
        return forgotten(home.relations.forget(target, items), items)
    return home.call("forget_relation", target_id=target, items=list(items))


def test_it_is_in_no_file_and_the_rest_keeps_its_history(home, wire, stale, gone):
    past = home.history()
    assert erase(home, "暗証番号は４８２１ ").startswith("erased 1 item from 'owner'")
    assert gone() and wire.board.file.read_bytes() == home.copy.read_bytes()
    assert home.store["owner"]["important"] == ["左利き", "猫を飼っている", "妹がいる"]
    past[1] |= {"added": ["猫を飼っている"], "erased": True}
    assert home.history() == past
    assert "final" in home.refusal("undo_relation_change")
    assert "can no longer be undone" in home.refusal("undo_relation_change", change_id=2)
    home.relations.undo(3)
    assert home.store["owner"]["important"] == ["左利き", "猫を飼っている"]
    assert home.relations.status().problems == []


@pytest.mark.parametrize(
    "since",
    [
        {"remove": [PIN]},
        {"remove": [PIN], "pinned": [PIN]},
        {"private": [PIN]},
        {"important": [PIN], "until": "2031-01-01"},
        {"important": ["左利き"], "replace": True},
        {"target": "さくら", "merge_from": "owner"},
    ],
)
def test_an_item_that_was_removed_moved_or_merged(home, stale, gone, since):
    home.update(**since)
    erase(home, PIN)
    assert gone() and "左利き" in home.copy.read_text("utf-8")
    assert home.relations.status().problems == []


@pytest.mark.parametrize("field", ["notes", "feeling"])
@pytest.mark.parametrize("is_present", [True, False])
def test_a_note_or_a_feeling(home, wire, gone, field, is_present):
    for text in ["はじめ", f"{PIN}\nです", *([] if is_present else ["あと"])]:
        home.update(**{field: text})
    erase(home, f"{PIN}\nです")
    assert gone() and home.store["owner"].get(field) == (None if is_present else "あと")
    assert home.history()[-1]["new"] == "はじめ"


def test_a_note_that_a_merge_has_joined_to_another(home, wire, gone):
    home.update("hana", notes=PIN)
    home.update("taro", notes="元気")
    home.update("taro", merge_from="hana")
    erase(home, PIN, target="hana")
    assert gone() and home.store["taro"]["notes"] == "元気"


def test_an_item_that_an_undone_merge_left_with_someone_else(home, wire, gone):
    home.update("hana", likes=[PIN, "花"])
    home.update("taro", likes=["虫"])
    home.update("taro", merge_from="hana")
    wire.is_plugged_in = False
    home.relations.undo(None)
    erase(home, PIN, target="hana")
    wire.board.store.update("taro", likes=["海"])
    wire.is_plugged_in = True
    home.read()
    assert gone() and home.store["taro"]["likes"] == ["虫", "海"]


def test_one_miss_refuses_all_and_names_the_nearest(home, stale):
    home.read()
    before = home.snapshot()
    with pytest.raises(RelationsError, match=PIN):
        erase(home, "雨", "暗証番号は4812")
    assert home.snapshot() == before
    assert "not found" in home.refusal("forget_relation", target_id="nobody", items=[PIN])


@pytest.mark.parametrize("removed", [[], [PIN]])
def test_a_miss_on_the_terminal_gives_no_secret_away(home, removed):
    home.update(private=[PIN], likes=["雨"])
    home.update(remove=removed)
    assert PIN not in home.cli("forget", "owner", "--item", "暗証番号", "-y", status=1).stderr


@pytest.mark.parametrize("items", [[], [""], [" ", "　"], "", " ", "[]", '[""]', "null"])
def test_blank_items_never_forget_the_person(home, items):
    home.update(likes=["雨"])
    assert "Nothing was erased" in home.refusal("forget_relation", target_id="owner", items=items)
    home.cli("forget", "owner", "--item", " ", "--yes", status=1)
    assert home.likes == ["雨"]


def test_no_stale_editor_or_old_import_brings_it_back(home, stale, gone, tmp_path):
    erase(home, PIN)
    buffer = json.loads(stale)
    buffer["owner"]["likes"].append("雪")
    home.write(b"// a comment\n" + canonical(buffer))
    assert "erased" in home.read() and gone() and home.likes == ["雨", "雪"]
    for stamp in ({}, {"updated_at": "2099-01-01T00:00:00+09:00"}):
        (tmp_path / "old.json").write_bytes(canonical({"owner": {"pinned": [PIN], **stamp}}))
        assert PIN not in home.cli("import", tmp_path / "old.json", "--dry-run").stdout
        assert "erased" in home.cli("import", tmp_path / "old.json").stderr and gone()


def test_an_old_stamp_that_has_come_back_lets_nothing_in(home, stale, gone):
    erase(home, PIN)
    home.cli("import", "--replace", home.set_aside("unapplied")[0])
    home.write(stale)
    assert "erased" in home.read() and gone()


def test_importing_an_old_file_twice_lets_nothing_in(home, tmp_path):
    home.update("hana", likes=[PIN])
    home.relations.undo(1)
    erase(home, PIN, target="hana")
    entry = {"likes": [PIN, "花"], "updated_at": "2020-01-01T00:00:00+09:00"}
    (tmp_path / "old.json").write_bytes(canonical({"hana": entry}))
    for _ in range(2):
        home.cli("import", tmp_path / "old.json")
    assert home.store["hana"]["likes"] == ["花"]


def test_an_old_file_without_stamps_that_is_put_on_the_board(home, wire, gone):
    old = canonical({"owner": {"likes": [PIN, "雨"]}})
    home.write(old)
    erase(home, PIN)
    wire.board.file.write_bytes(old)
    wire.board.store.forget_revision()
    home.read()
    assert gone()


@pytest.mark.parametrize("program_writes", [False, True])
def test_an_absent_board_loses_it_at_the_next_sync(home, wire, stale, gone, program_writes):
    wire.is_plugged_in = False
    assert "until the next sync" in erase(home, PIN) and files_holding(PIN, home.folder) == []
    if program_writes:
        wire.board.store.update("owner", important=["早起き"])
    wire.is_plugged_in = True
    home.read()
    assert gone() and wire.board.file.read_bytes() == home.copy.read_bytes()
    assert ("早起き" in home.store["owner"]["important"]) == program_writes
    assert home.relations.status().mismatches == 0


@pytest.mark.parametrize("teller", ["Claude", "an editor", "a program"])
def test_telling_it_again_on_purpose_works(home, wire, stale, teller):
    erase(home, PIN)
    if teller == "Claude":
        home.update(likes=[PIN])
    elif teller == "an editor":
        home.write({"owner": home.store["owner"] | {"likes": ["雨", PIN]}})
    else:
        wire.board.store.update("owner", likes=[PIN])
    assert home.read() == "" and home.likes == ["雨", PIN]


def test_the_reply_says_where_the_text_still_stands(home):
    sibling = Home(home.folder, "mofu")
    sibling.update("owner", important=[PIN])
    Home(home.folder, "kuro").update("owner", private=[PIN])
    home.update("jiro", likes=[PIN])
    home.update("jiro", remove=[PIN])
    home.update("taro", likes=[PIN])
    home.update(important=[PIN], notes=f"たしか{PIN}だった")
    reply = erase(home, "暗証番号は４８２１")
    for place in ("'taro.likes'", "'owner.notes'", "history of 'jiro'", "'mofu'"):
        assert place in reply
    assert "kuro" not in reply and sibling.store["owner"]["important"] == [PIN]


def test_it_names_a_past_text_in_any_spelling_and_beside_a_present_one(home):
    home.update(important=[PIN], notes="たしか暗証番号は４８２１だった")
    home.update(notes="早起き", likes=[f"{PIN}という語呂"])
    reply = erase(home, PIN)
    assert "'owner.likes'" in reply and "history of 'owner'" in reply


@pytest.mark.parametrize("step", around(["writing a set-aside file", *SAVE, "vacuuming", *SEND]))
def test_a_kill_leaves_it_undone_or_finished_by_the_same_call(home, stale, gone, step):
    with at_step(step), pytest.raises(Crash):
        home.relations.forget("owner", [PIN])
    home.read()
    is_in_history = PIN in json.dumps(home.history(), ensure_ascii=False)
    assert (PIN in home.store["owner"]["important"]) == is_in_history
    erase(home, PIN)
    assert gone() and len(home.store["owner"]["important"]) == 3


def test_the_command_asks_first(home):
    home.update(likes=["雨", PIN])
    home.cli("forget", "owner", "--item", PIN, input="n\n", status=1)
    shown = home.cli("forget", "owner", "--item", PIN, "--yes", "--json").stdout
    assert json.loads(shown) == {"target_id": "owner", "erased": True} and home.likes == ["雨"]


TEXTS = st.sampled_from(["a", "b", "c", "x", "y", "a\nx", "x\ny"])
VALUES = st.lists(TEXTS | st.just({"deep": ["x"]}), max_size=5) | TEXTS | st.just(0.5)
ENTRIES = st.dictionaries(st.sampled_from(["likes", "notes", "other"]), VALUES)
ERASED = Fingerprints(fingerprints_of(["x", "y"]))


@given(st.dictionaries(st.sampled_from(["s", "t", "u"]), ENTRIES))
def test_blanking_leaves_every_other_byte_in_its_place(store):
    version = original = Version.of(store)
    for target in store:
        left = {t: e for t, e in ERASED.store(version.store, target).items() if t != "s"}
        version = blanked(version, left)
        assert all(new in (old, 9) for old, new in zip(original.data, version.data, strict=True))
        for name, value in version.store.get(target, {}).items():
            assert value == left[target][name]
    assert "s" not in version.store and not any(
        ERASED.caught_in(e.items()) for e in version.store.values()
    )
