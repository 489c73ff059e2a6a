"""A fact is more than its text: nothing loses, revives or publishes one that it didn't mean."""

import gc
import json
import os
import re
import stat
import sys
import time
from datetime import datetime

import pytest

from relations_mcp.storage import history
from tests.support.conversation import conversation
from tests.support.dates import DAY, days_learned, today
from tests.support.home import Home, files_holding, unstamped

pytestmark = pytest.mark.usefixtures("later")


def items(home, target="owner"):
    """The target's lists that hold something."""
    entry = home.store.get(target, {})
    return {name: value for name, value in entry.items() if value and isinstance(value, list)}


def last_change(home):
    return json.loads(home.cli("history", "--json", "--private").stdout)["changes"][0]["change_id"]


def type_in(home, target="owner", **values):
    store = home.store
    store[target] |= values
    home.write(store)


def stamp_of_now():
    return datetime.fromtimestamp(int(time.time())).astimezone().isoformat()


def seen_by_others(home):
    """All that a terminal without --private, and another character, are shown."""
    views = [("history",), ("history", "--json"), ("show", "--json"), ("brief",)]
    views += [("history", target, "--json") for target in home.store]
    outputs = [home.cli(*words).output for words in views]
    return "\n".join([*outputs, Home(home.folder, "mofu").call("get_relations")])


# `replace` from a list that is out of date

TAKINGS_OUT = {
    "erased": lambda home: home.cli("forget", "owner", "--item", "coffee", "--yes"),
    "removed": lambda home: home.cli("update", "owner", "--remove", "coffee"),
    "corrected": lambda home: home.cli("update", "owner", "--remove", "coffee", "--like", "decaf"),
    "moved": lambda home: home.cli("update", "owner", "--remove", "coffee", "--dislike", "coffee"),
    "made private": lambda home: home.cli("update", "owner", "--private", "coffee"),
    "removed by hand": lambda home: type_in(home, likes=["tea"]),
    "corrected by hand": lambda home: type_in(home, likes=["tea", "decaf"]),
    "undone": lambda home: home.cli("undo"),
}


@pytest.fixture
def tea_and_coffee(home):
    home.update(likes=["tea"])
    home.update(likes=["coffee"])


@pytest.mark.usefixtures("tea_and_coffee")
@pytest.mark.parametrize("server", ["the same", "a new one"])
@pytest.mark.parametrize("how", TAKINGS_OUT)
def test_replace_brings_back_nothing_that_the_owner_took_out(home, how, server):
    with conversation(home) as claude:
        claude.read()
        TAKINGS_OUT[how](home)
        with conversation(home) as resumed:
            writer = claude if server == "the same" else resumed
            reply = writer.update(likes=["tea", "coffee", "cocoa"], replace=True)
    assert set(home.likes) - {"decaf"} == {"tea", "cocoa"}
    assert ("decaf" in home.likes) == how.startswith("corrected")
    assert reply.splitlines()[1:], "the reply must say what it left out"
    if how == "erased":
        assert not files_holding("coffee", home.folder)


@pytest.mark.usefixtures("tea_and_coffee")
@pytest.mark.parametrize("how", ["erased", "removed", "corrected", "moved"])
def test_a_plain_update_tells_it_again(home, how):
    with conversation(home) as claude:
        claude.read()
        TAKINGS_OUT[how](home)
        claude.update(likes=["coffee"])
        assert "coffee" in home.likes
        claude.update(likes=["coffee"], replace=True)
    assert set(home.likes) - {"decaf"} == {"coffee"}


@pytest.mark.usefixtures("tea_and_coffee")
@pytest.mark.parametrize("how", ["erased", "removed"])
@pytest.mark.parametrize("spelling", ["ｃｏｆｆｅｅ", " coffee ", "coffee (until 2099-01-01)"])
def test_replace_brings_it_back_in_no_other_spelling(home, how, spelling):
    TAKINGS_OUT[how](home)
    home.call("update_relation", target_id="owner", likes=["tea", spelling], replace=True)
    assert home.likes == ["tea"]


@pytest.mark.parametrize("taking_out", [("forget", "--yes", "--item"), ("update", "--remove")])
def test_replace_brings_nothing_back_after_a_renaming(home, taking_out):
    command, *flags = taking_out
    home.update("hana", likes=["tea", "coffee"])
    with conversation(home) as claude:
        claude.read()
        home.cli(command, "hana", *flags, "coffee")
        home.cli("merge", "hana", "hanako")
        claude.update("hana", likes=["tea", "coffee"], replace=True)
    assert home.store["hanako"]["likes"] == ["tea"]


def test_what_was_taken_from_one_person_may_be_told_of_another(home):
    home.update("hana", likes=["tea", "coffee"])
    home.cli("forget", "hana", "--item", "coffee", "--yes")
    home.call("update_relation", target_id="owner", likes=["coffee"], replace=True)
    assert home.likes == ["coffee"]


@pytest.mark.usefixtures("tea_and_coffee")
@pytest.mark.parametrize("how", ["removed", "corrected", "undone"])
def test_replace_brings_it_back_in_no_other_list(home, how):
    TAKINGS_OUT[how](home)
    home.call("update_relation", target_id="owner", important=["tea", "coffee"], replace=True)
    assert items(home)["important"] == ["tea"]


def test_replace_brings_back_no_forgotten_id(home):
    home.update("hana", likes=["tea"])
    home.cli("forget", "hana", "--yes")
    assert "tea" in home.refusal("update_relation", target_id="hana", likes=["tea"], replace=True)
    assert not files_holding("hana", home.folder)


def test_replace_brings_back_nothing_that_went_with_an_undone_merge(home):
    home.update("hana", likes=["tea"])
    home.update("taro", likes=["rum"])
    home.update("hana", merge_from="taro")
    home.cli("undo")
    home.call("update_relation", target_id="hana", likes=["tea", "rum", "jam"], replace=True)
    assert items(home, "hana") == {"likes": ["tea", "jam"]}


# `replace` drops only what it has been shown


@pytest.mark.parametrize("brief", ["", "4000"])
def test_a_server_that_has_shown_nothing_drops_nothing(home, brief):
    home.env["RELATIONS_BRIEF"] = brief
    home.cli("update", "owner", "--important", "peanut allergy")
    reply = home.call("update_relation", target_id="owner", important=["nurse"], replace=True)
    assert set(items(home)["important"]) == {"peanut allergy", "nurse"}
    assert "peanut allergy" in reply.partition("\n")[2]


@pytest.mark.parametrize(
    ("read", "left"),
    [
        ({}, set()),
        ({"brief": True}, set()),
        ({"query": "cello"}, {"peanut allergy"}),
        ({"target_id": "hana"}, {"peanut allergy", "plays cello"}),
    ],
)
def test_replace_drops_what_a_reply_has_shown(home, read, left):
    home.update(important=["peanut allergy", "plays cello"])
    home.update("hana", important=["peanut allergy"])
    with conversation(home) as claude:
        claude.read(**read)
        claude.update(important=["nurse"], replace=True)
    assert set(items(home)["important"]) == {"nurse", *left}


def test_replace_drops_what_the_server_wrote_and_not_what_it_only_echoed(home):
    home.update(likes=["tea"])
    with conversation(home) as claude:
        claude.update(likes=["coffee"])
        claude.update(likes=["cocoa"], replace=True)
    assert set(home.likes) == {"tea", "cocoa"}


def test_a_text_that_was_told_again_since_the_read_has_not_been_shown(home):
    home.update(likes=["tea"])
    with conversation(home) as claude:
        claude.read()
        home.cli("update", "owner", "--remove", "tea")
        home.cli("update", "owner", "--like", "tea")
        claude.update(likes=["cocoa"], replace=True)
    assert set(home.likes) == {"tea", "cocoa"}


# Claude's undo with no id


def hide_by_hand(home):
    type_in(home, likes=[], private=["in debt"])
    home.cli("show")


@pytest.mark.parametrize(
    "hide", [lambda home: home.cli("update", "owner", "--private", "in debt"), hide_by_hand]
)
def test_claudes_undo_with_no_id_takes_back_nothing_of_the_owners(home, hide):
    home.update(likes=["in debt"])
    hide(home)
    home.refusal("undo_relation_change")
    assert items(home) == {"private": ["in debt"]}
    home.call("undo_relation_change", change_id=last_change(home))
    assert items(home) == {"likes": ["in debt"]}


def test_claudes_undo_with_no_id_does_not_reach_past_an_edit_that_it_finds(home):
    home.update(likes=["tea"])
    home.update(likes=["in debt"])
    type_in(home, likes=["tea"], private=["in debt"])
    home.refusal("undo_relation_change")
    assert items(home) == {"likes": ["tea"], "private": ["in debt"]}


def test_claude_takes_back_its_own_last_change_and_the_owner_anyones(home):
    home.cli("update", "owner", "--like", "tea")
    home.call("update_relation", target_id="owner", likes=["coffee"])
    home.call("undo_relation_change")
    assert home.likes == ["tea"]
    home.call("update_relation", target_id="owner", likes=["cocoa"])
    home.cli("undo")
    assert home.likes == ["tea"]


def test_a_refusal_leaves_the_ledger_free(home):
    """An idle server collects no garbage, so a query that it has left unfinished would stay."""
    for text in ("tea", "coffee", "cocoa"):
        home.update(likes=[text])
    home.cli("update", "owner", "--like", "juice")
    gc.disable()
    try:
        with conversation(home) as claude:
            assert claude.attempt("undo_relation_change").is_error
            home.cli("update", "owner", "--like", "milk")
    finally:
        gc.enable()


# Undoing a merge

HOLDERS = {"a": ["a"], "b": ["b"], "both": ["a", "b"]}


@pytest.mark.parametrize("list_of_b", ["likes", "important"])
@pytest.mark.parametrize("hidden_of", HOLDERS)
@pytest.mark.parametrize("removed_of", HOLDERS)
def test_later_changes_hold_when_a_merge_is_undone(home, removed_of, hidden_of, list_of_b):
    lists = {"a": "likes", "b": list_of_b}
    for target, name in lists.items():
        told = [f"own of {target}"]
        told += ["removed"] * (target in HOLDERS[removed_of])
        told += ["hidden"] * (target in HOLDERS[hidden_of])
        home.update(target, **{name: told})
    home.cli("merge", "b", "a")
    merge = last_change(home)
    home.update("a", remove=["removed"])
    home.update("a", private=["hidden"])
    home.cli("undo", merge)
    for target, name in lists.items():
        secrets = {"private": ["hidden"]} if target in HOLDERS[hidden_of] else {}
        assert items(home, target) == {name: [f"own of {target}"], **secrets}
    assert "hidden" not in seen_by_others(home)


def test_a_correction_holds_when_a_merge_is_undone(home):
    home.update("a", likes=["tea"])
    home.update("b", important=["born in March"])
    home.cli("merge", "b", "a")
    merge = last_change(home)
    home.update("a", remove=["born in March"], important=["born in May"])
    home.cli("undo", merge)
    assert items(home, "a") == {"likes": ["tea"]}
    assert items(home, "b") == {"important": ["born in May"]}


def test_what_a_hand_leaves_behind_in_parting_two_stays_with_the_entry(home):
    home.update("taro", likes=["rum", "jam"])
    home.update("hana", likes=["tea"])
    home.update("hana", merge_from="taro")
    hana = home.store["hana"] | {"likes": ["tea", "rum"], "aliases": []}
    home.write({"hana": hana, "taro": {"likes": ["jam"]}})
    home.sync()  # it checks the whole ledger
    assert not home.set_aside("ledger")
    home.cli("forget", "hana", "--item", "rum", "--yes")
    assert not files_holding("rum", home.folder)


def test_undoing_the_renaming_of_one_who_was_deleted_since_brings_no_fact_back(home, tmp_path):
    home.update(likes=["tea"])
    home.cli("export", tmp_path / "before.json")
    home.update("hana", likes=["rum"])
    home.cli("merge", "hana", "hanako")
    home.cli("import", tmp_path / "before.json", "--replace")
    home.cli("undo", 3)
    home.sync()
    assert items(home, "hana") == items(home, "hanako") == {}
    assert not home.set_aside("ledger")


# A text that is told again is another fact


@pytest.mark.parametrize("name", ["likes", "pinned", "private", "profile"])
def test_undoing_a_telling_leaves_a_later_one(home, name):
    home.update(notes="a note")
    home.update(**{name: ["tea"]})
    first_telling = last_change(home)
    home.update(remove=["tea"])
    home.update(**{name: ["tea"]})
    home.cli("undo", first_telling, status=1)
    assert items(home) == {name: ["tea"]}


def test_undoing_a_note_leaves_the_same_words_written_later(home):
    for note in ("first", "second", "third", "second"):
        home.update(notes=note)
    home.cli("undo", 2, status=1)
    assert home.store["owner"]["notes"] == "second"


def test_undoing_a_making_private_leaves_a_later_one(home):
    home.update(likes=["in debt"])
    home.update(private=["in debt"])
    home.update(remove=["in debt"], likes=["in debt"])
    home.update(private=["in debt"])
    home.cli("undo", 2, status=1)
    assert items(home) == {"private": ["in debt"]}


@pytest.mark.parametrize(
    ("old", "new"), [("tea", ["jam"]), (["tea"], "jam"), (["tea", "jam"], "tea")]
)
def test_undo_gives_back_a_note_whose_shape_a_hand_has_changed(home, old, new):
    home.write({"owner": {"notes": old}})
    home.read()
    type_in(home, notes=new)
    home.read()
    home.cli("undo")
    assert home.store["owner"]["notes"] == old


# The earlier wording of a secret


def merge_and_drop_the_alias(home, older):
    home.cli("merge", "hana", "taro")
    home.cli("update", "taro", "--remove", "hana")


def rename_by_hand(home, older):
    home.update("taro", notes="The editor has seen a later change.")
    rename_at_once(home, older)


def rename_at_once(home, older):
    store = home.store
    store["hanako"] = store.pop("hana")
    home.write(store)
    home.read()
    assert "hana" not in home.store


AFTERMATHS = {
    "nothing": lambda home, older: None,
    "merged": merge_and_drop_the_alias,
    "renamed": rename_by_hand,
    "erased": lambda home, older: home.cli("forget", "hana", "--item", "owes a bank", "--yes"),
    "removed": lambda home, older: home.cli("update", "hana", "--remove", "owes a bank"),
    "imported": lambda home, older: home.cli("import", older),
}
HIDINGS = {
    "in two calls": [
        {"remove": ["in debt"], "important": ["owes a bank"]},
        {"private": ["owes a bank"]},
    ],
    "in one call": [{"remove": ["in debt"], "private": ["owes a bank"]}],
    "reworded twice": [
        {"remove": ["in debt"], "important": ["has a loan"]},
        {"remove": ["has a loan"], "important": ["owes a bank"]},
        {"private": ["owes a bank"]},
    ],
}


@pytest.mark.parametrize("aftermath", AFTERMATHS)
@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_secret_hides_its_earlier_wordings(home, later, tmp_path, hiding, aftermath):
    older = tmp_path / "older.json"
    home.update("taro", likes=["snow"])
    home.update("hana", likes=["rain"], important=["in debt"])
    home.cli("export", older)
    for call in HIDINGS[hiding]:
        later()
        home.update("hana", **call)
    AFTERMATHS[aftermath](home, older)
    seen = seen_by_others(home)
    assert "rain" in seen
    assert not re.findall("in debt|has a loan|owes a bank", seen)
    assert "in debt" in home.cli("history", "--private").stdout


@pytest.mark.parametrize("renaming", [merge_and_drop_the_alias, rename_by_hand])
@pytest.mark.parametrize("calls_before", [0, 1, 2])
def test_a_secret_hides_its_wordings_under_an_earlier_id(home, later, renaming, calls_before):
    calls = HIDINGS["reworded twice"]
    home.update("taro", likes=["snow"])
    home.update("hana", likes=["rain"], important=["in debt"])
    for call in calls[:calls_before]:
        home.update("hana", **call)
    renaming(home, None)
    (new_id,) = (target for target in home.store if "rain" in home.store[target]["likes"])
    for call in calls[calls_before:]:
        home.update(new_id, **call)
    assert not re.findall("in debt|has a loan|owes a bank", seen_by_others(home))


@pytest.mark.parametrize("merge", [("hana", "taro"), ("taro", "hana")])
@pytest.mark.parametrize("removed", [[], ["owes a bank"]])
def test_after_a_merge_a_secret_hides_the_others_same_words(home, merge, removed):
    home.update("hana", important=["in debt"])
    home.update("hana", remove=["in debt"], important=["owes a bank"])
    home.update("taro", private=["owes a bank"])
    home.update("hana", remove=removed, notes="a note")
    home.cli("merge", *merge)
    assert not re.findall("in debt|owes a bank", seen_by_others(home))


def test_a_secret_hides_a_rewording_that_was_undone(home):
    home.update(likes=["rum"])
    home.update(remove=["rum"], likes=["rum, daily"])
    home.cli("undo")
    home.update(private=["rum"])
    assert "rum" not in seen_by_others(home)


def test_undoing_a_removal_publishes_nothing_that_was_confided_since(home):
    home.update(likes=["rum", "tea"])
    home.update(remove=["rum", "tea"])
    home.update(private=["rum"])
    home.update(remove=["rum"], private=["rum, daily"])
    home.cli("undo", 2)
    assert items(home) == {"likes": ["tea"], "private": ["rum, daily"]}


def test_undoing_a_rewording_in_the_open_hides_it_with_its_secret(home):
    home.update(private=["rum"])
    home.update(remove=["rum"], likes=["rum, daily"])
    home.cli("undo")
    assert "rum" not in seen_by_others(home)


def test_a_note_that_was_confided_too_is_hidden_once_it_is_overwritten(home):
    home.update(notes="rum")
    home.update(private=["rum"])
    home.update(notes="tea")
    assert "rum" not in seen_by_others(home)


# Dates


@pytest.mark.parametrize("erasing", [("owner", "--item", "a slip"), ("hana",)])
def test_dates_outlast_a_trim_and_an_erasing(home, later, monkeypatch, erasing):
    monkeypatch.setattr(history, "MAX_CHANGES", 3)
    told = {}
    for text in ("dentist tomorrow", "exam tomorrow", "picnic tomorrow"):
        home.update(important=[text])
        told["owner", text] = today()
        later(DAY)
    home.update(likes=["a slip"])
    for number in range(4):
        home.update("hana", notes=str(number))
    assert "dentist" not in home.cli("history").stdout
    assert days_learned(home) == told
    home.cli("forget", *erasing, "--yes")
    assert days_learned(home) == told


@pytest.mark.parametrize("renaming", [merge_and_drop_the_alias, rename_by_hand, rename_at_once])
def test_dates_outlast_a_renaming(home, later, renaming):
    home.update("taro", likes=["snow"])
    home.update("hana", important=["exam tomorrow"])
    told_on = today()
    later(DAY)
    renaming(home, None)
    later(DAY)
    assert list(days_learned(home).values()) == [told_on]


@pytest.mark.parametrize("flags", [[], ["--replace"]])
@pytest.mark.parametrize("target", ["owner", "a newcomer"])
def test_an_import_is_no_newer_than_its_entry(home, later, tmp_path, target, flags):
    old_file = tmp_path / "old.json"
    entry = {"important": ["exam tomorrow"], "updated_at": stamp_of_now()}
    old_file.write_text(json.dumps({target: entry}))
    written_on = today()
    later(365 * DAY)
    home.update(likes=["tea"])
    home.cli("import", old_file, *flags)
    assert "exam" not in home.call("get_relations", since="1d")
    later(DAY)
    assert days_learned(home)[target, "exam tomorrow"].removeprefix("before ") <= written_on


@pytest.mark.parametrize(
    "taking_out",
    [
        ("--remove", "exam tomorrow"),
        ("--remove", "exam tomorrow", "--important", "no exam"),
        ("--clear", "important"),
    ],
)
def test_what_an_undo_restores_is_news_and_keeps_its_date(home, later, taking_out):
    home.update(important=["exam tomorrow"], likes=["tea"])
    told_on = today()
    later(10 * DAY)
    home.cli("update", "owner", *taking_out)
    later(10 * DAY)
    home.cli("undo")
    news = home.get(since="1d")["my_relations"]
    assert unstamped(news) == {"owner": {"important": ["exam tomorrow"]}}
    assert days_learned(home) == {("owner", "exam tomorrow"): told_on}


@pytest.mark.parametrize("writer", ["another computer", "a program on the board"])
def test_a_pull_is_no_newer_than_another_computers_stamp(home, wire, later, writer):
    home.update(likes=["tea"])
    on_board = home.store
    on_board["owner"]["important"] = ["exam tomorrow"]
    later(DAY)
    if writer == "another computer":
        on_board["owner"]["updated_at"], told_on = stamp_of_now(), today()
    wire.board.file.write_text(json.dumps(on_board, indent=2))
    later(7 * DAY)
    home.sync()
    assert "exam tomorrow" in home.call("get_relations", since="1d")
    if writer == "a program on the board":
        told_on = today()
    later(DAY)
    assert days_learned(home)["owner", "exam tomorrow"] == told_on


def test_undo_gives_an_item_that_stood_twice_its_date_back(home, later):
    home.update(likes=["tea"])
    type_in(home, important=["exam tomorrow", "exam tomorrow"])
    home.read()
    told_on = today()
    later(3 * DAY)
    home.update(remove=["exam tomorrow"])
    home.cli("undo")
    assert days_learned(home) == {("owner", "exam tomorrow"): told_on}


# A program that doesn't know all of our lists

OUR_LISTS = {
    "private": ["in debt"],
    "pinned": ["peanut allergy"],
    "aliases": ["aki"],
    "profile": ["work: nurse"],
}


@pytest.fixture
def every_list(home, later):
    home.update(likes=["tea"], **OUR_LISTS)
    later()


@pytest.mark.usefixtures("every_list")
@pytest.mark.parametrize("known", [[], ["private"], ["pinned", "aliases"]])
def test_lists_that_a_program_leaves_out_stay(home, known):
    entry = {"likes": ["coffee"], "updated_at": stamp_of_now()}
    home.write({"owner": entry | {name: OUR_LISTS[name] for name in known}})
    said = home.cli("show").stderr
    assert items(home) == {"likes": ["coffee"], **OUR_LISTS}
    assert all(name in said for name in OUR_LISTS.keys() - known)
    assert "in debt" not in said


@pytest.mark.usefixtures("every_list")
def test_a_secret_that_such_a_program_tells_again_stays_private(home):
    home.write({"owner": {"likes": ["tea", "in debt"], "updated_at": stamp_of_now()}})
    home.read()
    assert items(home) == {"likes": ["tea"], **OUR_LISTS}


@pytest.mark.usefixtures("every_list")
def test_lists_that_a_program_empties_go(home):
    type_in(home, **{name: [] for name in OUR_LISTS}, updated_at=stamp_of_now())
    home.read()
    assert items(home) == {"likes": ["tea"]}


@pytest.mark.usefixtures("every_list")
def test_lists_that_an_editor_deletes_go(home):
    home.write({"owner": {"likes": ["tea"], "updated_at": home.store["owner"]["updated_at"]}})
    home.read()
    assert items(home) == {"likes": ["tea"]}


@pytest.mark.usefixtures("wire", "every_list")
def test_lists_that_a_pull_lacks_go(home, wire):
    on_board = {"owner": {"likes": ["tea"], "updated_at": stamp_of_now()}}
    wire.board.file.write_text(json.dumps(on_board, indent=2))
    home.sync()
    assert items(home) == {"likes": ["tea"]}


def test_a_private_list_that_a_program_leaves_out_stays_however_it_is_spelt(home):
    home.write({"owner": {"Private": ["rum"], "updated_at": "2020-01-01T00:00:00"}})
    home.read()
    home.write({"owner": {"likes": ["tea"], "updated_at": stamp_of_now()}})
    assert "Private" in home.read()
    assert items(home) == {"likes": ["tea"], "Private": ["rum"]}


# Who may read the files

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@posix_only
@pytest.mark.usefixtures("usual_umask", "no_editor_wait")
@pytest.mark.parametrize("call", [("show",), ("update", "owner", "--like", "tea")])
def test_the_ledger_and_set_aside_files_follow_the_copys_mode(home, call):
    home.update(private=["in debt"])
    home.write(home.copy.read_bytes()[:-1])
    home.read()
    assert home.set_aside() and mode(home.files.ledger) == 0o644
    home.copy.chmod(0o600)
    home.cli(*call)
    holding = files_holding("in debt", home.folder)
    modes = {path.name: mode(path) for path in home.folder.rglob("*") if path.name in holding}
    assert len(modes) >= 3 and modes == dict.fromkeys(holding, 0o600)


@posix_only
@pytest.mark.usefixtures("usual_umask")
@pytest.mark.parametrize("is_there_already", [False, True])
def test_an_export_with_secrets_is_for_its_owner_alone(home, tmp_path, is_there_already):
    path = tmp_path / "export.json"
    if is_there_already:
        path.write_text("{}")
    home.update(private=["in debt"])
    home.cli("export", path)
    assert mode(path) == 0o600 and path.read_bytes() == home.copy.read_bytes()


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_secret_that_comes_as_several_items_go_hides_them_all(home, by_hand):
    home.update(likes=["rum", "gin", "tea"])
    if by_hand:
        home.write({"owner": home.store["owner"] | {"likes": ["tea"], "private": ["rum daily"]}})
    else:
        home.update(remove=["rum", "gin"], private=["rum daily"])
    shown = home.cli("history").stdout
    assert "rum" not in shown and "tea" in shown
