"""Merge, undo and forget keep each other's promises."""

import json
import subprocess

import pytest

from tests.support import released
from tests.support.home import Home, canonical, files_holding, unstamped

SECRET = "ひみつの住所"
LATEST_RELEASE = "8bf4e73"


@pytest.fixture
def merged(home, wire):
    """Change 3 merges hana, who has a secret, into taro."""
    home.update("hana", important=[SECRET], notes=f"{SECRET}の\nメモ", feeling=f"{SECRET}が心配")
    home.update("taro", likes=["虫"], notes="元気", feeling="楽しい")
    home.update("taro", merge_from="hana")


@pytest.fixture
def gone(home, wire):
    return lambda text=SECRET: files_holding(text, home.folder, wire.board.flash) == []


@pytest.mark.parametrize("later", [("太郎", "taro"), ("taro", "jiro")])
def test_a_merge_is_not_undone_under_a_later_one(home, merged, gone, later):
    home.update("jiro", likes=["海"])
    home.update(later[0], merge_from=later[1])
    before = home.store
    assert "Undo change 5 first" in home.refusal("undo_relation_change", change_id=3)
    assert home.store == before
    home.relations.undo(5)
    home.relations.undo(3)
    home.relations.forget("hana")
    assert gone() and gone("hana")
    assert unstamped(home.store) == {
        "taro": {"likes": ["虫"], "notes": "元気", "feeling": "楽しい"},
        "jiro": {"likes": ["海"]},
    }
    assert "can no longer be undone" in home.refusal("undo_relation_change", change_id=3)
    assert [event["change_id"] for event in home.history("jiro")][-1] == 4


def test_a_tangle_that_the_last_release_let_happen_is_erased_too(home, tmp_path):
    old = released.unpack(tmp_path / "old", LATEST_RELEASE)
    for words in (
        ["update", "hana", "--important", SECRET],
        ["update", "taro", "--like", "虫"],
        ["merge", "hana", "taro"],
        ["merge", "taro", "太郎"],
        ["undo", 3],
    ):
        subprocess.run(**released.cli(old, home, *words), check=True, capture_output=True)
    home.relations.forget("hana")
    assert files_holding(SECRET, home.folder) == [] and home.store["太郎"]["likes"] == ["虫"]
    assert "can no longer be undone" in home.refusal("undo_relation_change", change_id=4)


def test_an_alias_that_has_passed_on_takes_no_past_with_it(home):
    home.update("ken", likes=["釣り"])
    home.update("健一", likes=["将棋"])
    home.update("健一", merge_from="ken")
    home.update("健一", remove=["ken"])
    home.update("健太", aliases=["ken"], notes=SECRET)
    past = home.history("健一")
    assert "already means '健太'" in home.refusal("undo_relation_change", change_id=3)
    home.relations.forget("健太")
    assert home.history("健一") == past and files_holding(SECRET, home.folder) == []
    home.relations.undo(3)
    assert (home.store["ken"]["likes"], home.store["健一"]["likes"]) == (["釣り"], ["将棋"])


def test_an_old_change_is_undone_on_the_person_and_not_on_who_has_the_alias_now(home):
    home.update("ken", likes=["釣り"])
    home.update("健一", merge_from="ken")
    home.update("健一", remove=["ken"])
    home.update("健太", aliases=["ken"], likes=["釣り"])
    home.relations.undo(1)
    assert "likes" not in home.store["健一"] and home.store["健太"]["likes"] == ["釣り"]


def test_a_merge_is_not_undone_into_someone_else(home, merged):
    home.update("taro", remove=["hana"])
    home.update("hana", likes=["another"])
    assert "another target" in home.refusal("undo_relation_change", change_id=3)


def test_no_undo_makes_an_id_mean_two(home):
    home.update("a", likes=["x"])
    home.update("b", merge_from="a")
    home.relations.undo(2)
    assert "undone it already" in home.refusal("undo_relation_change", change_id=2)
    home.update("c", merge_from="a")
    assert "change 4" in home.refusal("undo_relation_change", change_id=2)
    home.update("c", remove=["a"])
    home.update("d", aliases=["a"])
    assert "already means 'd'" in home.refusal("undo_relation_change", change_id=5)


def test_undoing_a_merge_hands_back_what_has_moved_since_and_keeps_it_private(home, merged):
    home.update("taro", private=[SECRET])
    home.relations.undo(3)
    assert home.store["hana"]["private"] == [SECRET] and home.store["hana"]["important"] == []
    assert SECRET not in json.dumps(home.store["taro"], ensure_ascii=False)


@pytest.mark.parametrize("program_writes", [False, True])
def test_a_merge_undone_while_the_board_is_away(home, wire, merged, gone, program_writes):
    wire.is_plugged_in = False
    home.relations.undo(3)
    home.relations.forget("hana")
    assert files_holding(SECRET, home.folder) == []
    if program_writes:
        wire.board.store.update("taro", likes=["海"])
    wire.is_plugged_in = True
    home.sync()
    assert gone() and gone("hana") and wire.board.file.read_bytes() == home.copy.read_bytes()
    assert home.store["taro"]["notes"] == "元気"
    assert ("海" in home.store["taro"]["likes"]) == program_writes
    assert home.relations.status().mismatches == 0


def test_forgetting_the_other_spares_the_past_of_the_one_who_came_back(home, merged):
    home.relations.undo(3)
    home.update("hana", remove=[SECRET])
    home.relations.forget("taro")
    home.relations.undo(5)
    assert home.store["hana"]["important"] == [SECRET] and files_holding("虫", home.folder) == []


@pytest.mark.parametrize("entry", [{"notes": SECRET, "closeness": 0.4}, {"closeness": 0.4}])
def test_an_entry_without_a_stamp_stays_forgotten(home, wire, tmp_path, entry):
    store = {"hana": entry, "owner": {"likes": ["雨"]}}
    home.write(store)
    home.read()
    wire.is_plugged_in = False
    home.relations.forget("hana")
    wire.board.store.update("owner", likes=["霧"])
    wire.is_plugged_in = True
    home.read()
    assert list(home.store) == ["owner"] and home.likes == ["雨", "霧"]
    (tmp_path / "old.json").write_bytes(canonical(store))
    home.cli("import", tmp_path / "old.json")
    home.write(store)
    home.read()
    assert list(home.store) == ["owner"] and files_holding(SECRET, home.folder) == []
    wire.board.store.update("hana", **entry)  # it has seen her go, so it means this
    home.read()
    assert unstamped(home.store)["hana"] == entry


def test_a_person_is_forgotten_under_an_alias_that_history_never_saw(home, tmp_path):
    stamp = {"updated_at": "2026-01-01T00:00:00+09:00"}
    (tmp_path / "old.json").write_bytes(canonical({"hana": {"notes": SECRET, **stamp}}))
    home.write({"花子": {"aliases": ["hana"], **stamp}})
    home.relations.forget("花子")
    home.cli("import", tmp_path / "old.json")
    assert home.store == {}


@pytest.mark.parametrize("as_alias", [True, False])
def test_a_renaming_by_hand_is_followed(home, as_alias):
    home.update("hana", notes=SECRET)
    home.update(likes=["雨"])
    store = home.store
    store["花子"] = store.pop("hana") | ({"aliases": ["hana"]} if as_alias else {})
    home.write(store)
    home.relations.forget("花子")
    assert files_holding(SECRET, home.folder) == []


def test_a_change_of_several_targets_is_not_half_undone(home):
    home.update(likes=["雨"])
    home.write(home.store | {"hana": {"notes": SECRET}, "jiro": {"likes": ["海"]}})
    home.relations.forget("hana")
    assert "can no longer be undone" in home.refusal("undo_relation_change", change_id=2)
    assert home.history("jiro")[0]["erased"] is True


def test_an_import_goes_to_whom_an_alias_means_or_is_refused(home, tmp_path):
    home.update("taro", aliases=["hana"])
    file = tmp_path / "old.json"
    file.write_bytes(canonical({"hana": {"likes": ["花"]}}))
    home.cli("import", file)
    assert unstamped(home.store) == {"taro": {"aliases": ["hana"], "likes": ["花"]}}
    before = home.snapshot()
    for store, flags in (
        ({"jiro": {"aliases": ["hana"]}}, []),
        ({"jiro": {"aliases": ["taro"]}}, ["--dry-run"]),
        ({"a": {}, "b": {"aliases": ["a"]}}, ["--replace"]),
        ({"jiro": {"aliases": ["self"]}}, []),
    ):
        file.write_bytes(canonical(store))
        assert "Nothing was changed" in home.cli("import", file, *flags, status=1).stderr
    assert home.snapshot() == before


@pytest.mark.parametrize("alias", ["self", "ken", "owner2"])
def test_an_alias_from_the_board_that_means_someone_else_is_left_out(home, wire, alias):
    home.update("taro", likes=["虫"])
    wire.is_plugged_in = False
    home.update("owner2", aliases=["ken"])
    wire.board.feed(f'#:patch - - at "taro" add "aliases" "{alias}"\n'.encode())
    wire.is_plugged_in = True
    assert "That alias was left out" in home.read() and home.store["taro"]["aliases"] == []


def test_self_is_no_alias_even_if_a_hand_says_so(home):
    home.write({"taro": {"aliases": ["self"]}})
    home.update("self", likes=["雨"])
    assert "likes" not in home.store["taro"] and home.store["self"]["likes"] == ["雨"]


def test_a_stale_editor_adds_to_the_one_whom_its_target_was_merged_into(home):
    home.update("hana", likes=["花"], feeling="好き")
    home.update("taro", likes=["虫"])
    buffer = home.store
    home.update("taro", merge_from="hana")
    buffer["hana"] |= {"likes": ["花", "歌"], "feeling": SECRET}
    home.write(buffer)
    home.read()
    assert list(home.store) == ["taro"] and home.store["taro"]["likes"] == ["虫", "花", "歌"]
    home.relations.forget("taro")
    assert files_holding(SECRET, home.folder) == []


def test_a_fact_that_either_side_holds_private_stays_private(home, tmp_path):
    home.update("taro", likes=[SECRET])
    (tmp_path / "old.json").write_bytes(home.copy.read_bytes())
    home.update("hana", private=[SECRET])
    home.update("taro", merge_from="hana")
    home.cli("import", tmp_path / "old.json")
    store = home.store
    assert (store["taro"]["likes"], store["taro"]["private"]) == ([], [SECRET])
    store["taro"]["likes"] = ["虫"]
    home.write(store)
    home.read()
    store["taro"]["private"].append("虫")
    home.write(store)
    home.read()
    assert (home.store["taro"]["likes"], home.store["taro"]["private"]) == ([], [SECRET, "虫"])


def test_undoing_a_merge_takes_the_note_out_of_a_later_one(home, merged, gone):
    home.update("taro", notes=home.store["taro"]["notes"] + "\n背が伸びた")
    home.relations.undo(3)
    home.relations.forget("hana")
    assert gone() and home.store["taro"]["notes"] == "元気\n背が伸びた"


def test_a_fact_of_both_that_was_made_private_is_private_with_both(home):
    home.update("hana", likes=[SECRET])
    home.update("taro", likes=[SECRET])
    home.update("taro", merge_from="hana")
    home.update("taro", private=[SECRET])
    home.relations.undo(3)
    kept = {"likes": [], "private": [SECRET]}
    assert unstamped(home.store) == {"hana": kept, "taro": kept}


@pytest.mark.parametrize("has_its_alias", [True, False])
def test_a_merge_is_not_half_redone(home, merged, has_its_alias):
    home.update("taro", likes=["海"], remove=[] if has_its_alias else ["hana"])
    home.relations.undo(3)
    home.update("hana", likes=["歌"])
    assert "changed since it was parted" in home.refusal("undo_relation_change", change_id=5)


def test_forgetting_a_later_bearer_of_an_id_leaves_the_earlier_ones_past_theirs(home):
    home.update("hana", likes=[SECRET])
    home.update("花子", merge_from="hana")
    home.relations.undo(2)
    home.update("花子", likes=["歌"])
    home.update("hana", merge_from="花子")
    home.relations.undo(5)
    home.relations.forget("花子")
    home.relations.forget("hana")
    assert files_holding(SECRET, home.folder) == []


def test_a_number_is_forgotten_like_a_text(home):
    home.write({"hana": {"tel": 9012345678}, "taro": {}})
    home.update("taro", merge_from="hana")
    home.relations.undo(None)
    home.relations.forget("hana")
    assert files_holding("9012345678", home.folder) == []


@pytest.mark.parametrize("items", [None, [SECRET]])
@pytest.mark.parametrize("new_id", ["taro", "花子"])
def test_another_computers_merge_brings_nothing_back(home, wire, gone, tmp_path, items, new_id):
    home.update("hana", likes=[SECRET, "花"])
    home.update("taro", likes=["虫"])
    other = Home(tmp_path / "other")
    other.plug(wire)
    other.read()
    other.update(new_id, merge_from="hana")
    wire.is_plugged_in = False
    home.relations.forget("hana", items)
    wire.is_plugged_in = True
    home.read()
    assert gone() and "虫" in home.store["taro"]["likes"]
    assert gone("花") == (items is None)


def test_an_imported_stamp_does_not_show_what_an_editor_has_seen(home, tmp_path):
    home.update("taro", likes=["虫"])
    home.update("hana", likes=["花"])
    old = tmp_path / "old.json"
    old.write_bytes(home.copy.read_bytes())
    home.relations.undo(2)
    home.update("jiro", likes=["海"])
    home.cli("import", old)
    home.write(old.read_bytes())
    home.read()
    assert home.store["jiro"]["likes"] == ["海"]


def test_the_other_keeps_the_past_of_the_same_words_told_of_them_later(home):
    home.update("hana", likes=["雨", SECRET], feeling="好き")
    home.update("taro", feeling="普通")
    home.update("taro", merge_from="hana")
    home.relations.undo(3)
    home.update("taro", likes=["雨"], feeling="好き")
    home.update("taro", remove=["雨"], feeling="大好き")
    home.relations.forget("hana")
    home.relations.undo(6)
    assert unstamped(home.store) == {"taro": {"feeling": "好き", "likes": ["雨"]}}
    assert files_holding(SECRET, home.folder) == []


@pytest.mark.parametrize(("forgotten", "other"), [("hana", "虫"), ("taro", SECRET)])
def test_an_id_that_was_swapped_and_swapped_back_while_they_were_merged(home, forgotten, other):
    for target, text in (("hana", SECRET), ("taro", "虫")):
        home.update(target, likes=[text, "雨"])
        home.update(target, remove=[text])
    home.update("taro", merge_from="hana")
    home.update("hana", merge_from="taro")
    home.relations.undo(6)
    home.relations.undo(5)
    home.relations.forget(forgotten)
    assert [text for text in (SECRET, "虫") if files_holding(text, home.folder)] == [other]


@pytest.mark.parametrize("into", ["taro", "a new id"])
@pytest.mark.parametrize("undos", [1, 2, 3])
def test_what_an_undo_gave_back_while_they_were_merged_leaves_with_its_person(home, into, undos):
    home.update("hana", private=[SECRET], likes=["花"])
    home.update("taro", likes=["虫"])
    home.update("hana", remove=[SECRET])
    home.update(into, merge_from="hana")
    for change in [3, 5, 6][:undos]:
        home.relations.undo(change)
    home.relations.undo(4)
    assert list(home.store) == ["taro", "hana"] and home.store["taro"]["likes"] == ["虫"]
    assert home.store["hana"]["private"] == [SECRET] * (undos % 2)
    home.relations.forget("hana")
    assert files_holding(SECRET, home.folder) == []


def test_no_undo_takes_from_one_what_both_had_before_their_merge(home):
    home.update("hana", likes=["花"], feeling="古い")
    home.update("hana", likes=["雨"], feeling="同じ")
    home.update("taro", likes=["雨"], feeling="同じ")
    home.update("taro", merge_from="hana")
    assert "later changes" in home.refusal("undo_relation_change", change_id=2)
    home.relations.undo(4)
    home.relations.undo(2)
    assert unstamped(home.store) == {
        "taro": {"likes": ["雨"], "feeling": "同じ"},
        "hana": {"likes": ["花"], "feeling": "古い"},
    }


def test_someone_whose_every_fact_was_undone_is_still_parted(home, merged, gone):
    home.relations.undo(1)
    home.relations.undo(3)
    assert unstamped(home.store)["hana"] == {"important": []}
    home.relations.forget("hana")
    assert gone() and home.store["taro"]["notes"] == "元気"


@pytest.mark.parametrize("taking", [{"remove": [SECRET]}, {"private": [SECRET]}, {"notes": "新"}])
def test_no_undo_gives_one_what_has_gone_back_to_the_other(home, merged, gone, taking):
    home.update("taro", **taking)
    home.update("taro", remove=["虫"])
    home.relations.undo(3)
    if "notes" in taking:
        assert "something of 'hana'" in home.refusal("undo_relation_change", change_id=4)
    else:
        home.relations.undo(4)
        assert home.store["hana"]["important"] == [SECRET]
    home.relations.undo(5)
    home.relations.forget("hana")
    assert gone() and home.store["taro"]["likes"] == ["虫"]


def test_a_forget_names_an_id_that_a_hand_may_have_renamed(home):
    home.update("hana", important=[SECRET])
    home.update("jiro", likes=["海"])
    home.update("taro", likes=["虫"])
    hanako = home.store["hana"] | {"likes": ["花"]}
    home.relations.edit(home.store, {"hanako": hanako, "taro": home.store["taro"]})
    reply = home.call("forget_relation", target_id="hanako")
    assert "History still holds 'hana', which" in reply and "jiro" not in reply
    home.relations.forget("hana")
    assert files_holding(SECRET, home.folder) == []


def test_and_one_that_a_backup_has_put_an_end_to(home, tmp_path):
    home.update("hana", likes=["花"])
    backup = tmp_path / "backup.json"
    backup.write_bytes(home.copy.read_bytes())
    home.update("hanako", merge_from="hana", important=[SECRET])
    home.relations.import_file(backup, None, replaces=True, dry_run=False)
    assert "History still holds 'hanako'" in home.call("forget_relation", target_id="hana")
    home.relations.forget("hanako")
    assert files_holding(SECRET, home.folder) == []


def test_erasing_an_old_name_says_that_history_has_it_as_an_id(home, merged):
    reply = home.call("forget_relation", target_id="taro", items=["hana"])
    assert "History still names 'hana' as an id" in reply


def test_what_a_replace_adds_in_place_of_the_movers_fact_stays_with_the_holder(home):
    home.update("hana", likes=["花"])
    home.update("taro", likes=["虫"])
    home.update("taro", merge_from="hana")
    home.update("taro", likes=["虫", "海"], replace=True)
    home.relations.undo(3)
    assert unstamped(home.store) == {"taro": {"likes": ["虫", "海"]}, "hana": {"likes": []}}
