"""What the owner can do, also from a page that has gone stale."""

import json
import re

import pytest

from relations_sim import SimulatedBoard
from tests.support.home import unstamped
from tests.support.page import Visitor


def owner(home):
    return {name: value for name, value in unstamped(home.store)["owner"].items() if value}


def test_a_change_reaches_the_board_and_history_as_the_pages(petit, visitor):
    petit.env["RELATIONS_PORT"] = "sim"
    view = visitor.person().submit("add", text=" 歯医者\r\n", until="2031-03-02")
    assert "Remembered." in view.text
    assert owner(petit)["important"][-1] == "歯医者 (until 2031-03-02)"
    assert SimulatedBoard(petit.files.sim_flash).file.read_bytes() == petit.copy.read_bytes()
    assert petit.history()[0]["source"] == "page"
    assert "from this page" in visitor.open("history").text


def test_it_reaches_the_board_that_only_the_servers_settings_name(petit):
    visitor = Visitor(dict(petit.env))
    petit.env["RELATIONS_PORT"] = "sim"
    petit.read()
    visitor.fact("コーヒー").submit("remove")
    assert SimulatedBoard(petit.files.sim_flash).file.read_bytes() == petit.copy.read_bytes()


def test_with_the_board_away_it_is_saved_and_says_so(petit, visitor):
    petit.env["RELATIONS_PORT"] = str(petit.folder / "no such port")
    assert "saved on this computer" in visitor.fact("コーヒー").submit("remove").text
    assert petit.likes == []


@pytest.mark.parametrize(
    ("text", "action", "typed", "after"),
    [
        ("コーヒー", "correct", {"text": "紅茶"}, {"likes": ["紅茶"]}),
        ("コーヒー", "correct", {"field": "dislikes"}, {"likes": None, "dislikes": ["コーヒー"]}),
        (
            "コーヒー",
            "correct",
            {"until": "2031-01-02"},
            {"likes": ["コーヒー (until 2031-01-02)"]},
        ),
        ("コーヒー", "pin", {}, {"pinned": ["コーヒー"]}),
        ("図書館", "pin", {}, {"important": None, "pinned": ["図書館で働いている"]}),
        ("コーヒー", "hide", {}, {"likes": None, "private": ["コーヒー"]}),
        ("コーヒー", "remove", {}, {"likes": None}),
    ],
)
def test_each_change_to_a_fact_and_its_undo(petit, visitor, text, action, typed, after):
    before = owner(petit)
    done = visitor.fact(text).submit(action, **typed)
    assert owner(petit) == {name: value for name, value in (before | after).items() if value}
    assert "Undone." in done.submit("undo").text
    assert owner(petit) == before


def test_a_pin_is_corrected_with_its_twin_and_unpinning_loses_nothing(petit, visitor):
    petit.update(pinned=["コーヒー", "誕生日は2月"])
    visitor.fact("コーヒー").submit("correct", text="紅茶")
    assert owner(petit)["pinned"] == ["紅茶", "誕生日は2月"] and petit.likes == ["紅茶"]
    visitor.fact("紅茶").submit("unpin")
    visitor.fact("誕生日").submit("unpin")
    assert "pinned" not in owner(petit) and petit.likes == ["紅茶"]
    assert owner(petit)["important"] == ["図書館で働いている", "誕生日は2月"]


def test_removing_touches_only_the_list_that_was_shown(petit, visitor):
    petit.update(dislikes=["コーヒー"], aliases=["コーヒー"])
    visitor.open("facts", character="petit", target="owner", field="likes").follow(
        "コーヒー"
    ).submit("remove")
    assert petit.likes == [] and owner(petit)["dislikes"] == owner(petit)["aliases"] == ["コーヒー"]


def test_what_changes_nothing_says_so(petit, visitor):
    assert "Nothing has changed" in visitor.fact("コーヒー").submit("correct").text
    again = visitor.person().submit("add", text="ｺｰﾋｰ", field="likes")
    assert "Nothing has changed" in again.text and "Undo" not in again.text


def test_someone_new_is_introduced_and_a_shown_name_is_no_one_new(petit, visitor):
    visitor.open("people").submit("introduce", name=" けんた ", text="弟")
    visitor.open("people").submit("introduce", name="さくら", text="雨", field="likes")
    assert list(petit.store) == ["owner", "けんた"] and petit.likes == ["コーヒー", "雨"]


def test_two_spellings_are_merged_after_a_look_at_what_gives_way(petit, visitor):
    petit.update("田中さん", likes=["将棋", "お茶"], feeling="頼れる")
    petit.update("田中", likes=["釣り"], feeling="よく知らない")
    question = visitor.open("tidy").follow("Merge")
    assert "よく知らない" in question.text
    done = question.submit("merge")
    assert "田中" not in petit.store and "釣り" in petit.store["田中さん"]["likes"]
    done.submit("undo")
    assert petit.store["田中"]["feeling"] == "よく知らない"


def test_a_stale_form_keeps_what_claude_has_added(petit, visitor):
    stale = visitor.fact("コーヒー")
    petit.update(likes=["雨", "コーヒー"], replace=True, notes="新しいメモ")
    stale.submit("correct", text="紅茶")
    assert petit.likes == ["雨", "紅茶"] and owner(petit)["notes"] == "新しいメモ"


@pytest.mark.parametrize("action", ["correct", "pin", "hide", "remove"])
@pytest.mark.parametrize(
    "since",
    [
        {"remove": ["コーヒー"], "likes": ["雨"]},
        {"likes": ["コーヒー"], "until": "2031-01-02"},
        {"private": ["コーヒー"]},
    ],
)
def test_a_fact_that_has_changed_since_is_left_alone(petit, visitor, action, since):
    stale = visitor.fact("コーヒー")
    petit.update(**since)
    before = petit.store
    refused = stale.submit(action, **({"text": "打った文"} if action == "correct" else {}))
    assert "has changed since" in refused.text and petit.store == before
    assert action != "correct" or "打った文" in refused.text


def test_the_day_that_was_typed_outlasts_its_form_too(petit, visitor):
    stale = visitor.fact("コーヒー")
    petit.update(remove=["コーヒー"])
    assert 'value="2091-01-01"' in stale.submit("correct", until="2091-01-01").html


@pytest.mark.parametrize("field", ["notes", "feeling"])
def test_a_stale_note_is_refused_and_shown_beside_what_was_typed(petit, visitor, field):
    petit.update(**{field: "古い文"})
    url = next(url for url, _ in visitor.person().links if f"field={field}" in url)
    stale = visitor.visit(url)
    petit.update(**{field: "Claudeの新しい文"})
    stale.submit("remove")
    refused = stale.submit("correct", text="打った文")
    assert owner(petit)[field] == "Claudeの新しい文" and "Claudeの新しい文" in refused.text
    refused.submit("correct")
    assert owner(petit)[field] == "打った文"


def test_a_stale_merge_drops_no_feeling_that_was_not_shown(petit, visitor):
    petit.update("田中さん", likes=["将棋"], feeling="頼れる")
    petit.update("田中", closeness=0.2)
    stale = visitor.open("tidy").follow("Merge")
    petit.update("田中", feeling="新しい気持ち")
    refused = stale.submit("merge")
    assert "田中" in petit.store and "新しい気持ち" in refused.text


def test_a_stale_undo_takes_back_its_own_change_and_no_later_one(petit, visitor):
    done = visitor.person().submit("add", text="雨", field="likes")
    petit.update(likes=["雪"])
    done.submit("undo")
    assert petit.likes == ["コーヒー", "雪"]
    assert "nothing left to undo" in visitor.undoing(2).submit("undo").text


@pytest.mark.parametrize(("target", "old_id"), [("けん", ""), ("健太", "けん")])
def test_an_undo_drops_no_fact_that_claude_has_learned_anew(petit, visitor, target, old_id):
    petit.update("けん", likes=["星"])
    done = visitor.person("けん").submit("add", text="雨", field="likes")
    petit.update("けん", remove=["雨"])
    petit.update(target, merge_from=old_id, likes=["雨"])
    before = petit.store
    assert "nothing left to undo" in done.submit("undo").text and petit.store == before


def test_nor_a_feeling_that_claude_has_come_back_to(petit, visitor):
    petit.update(feeling="ふつう")
    petit.update(feeling="大好き")
    stale = visitor.undoing()
    petit.update(feeling="けんか中")
    petit.update(feeling="大好き")
    assert stale.submit("undo").status == 422
    assert owner(petit)["feeling"] == "大好き"


def test_a_new_order_a_renaming_or_a_redo_is_no_new_writing(petit, visitor):
    petit.update("けん", likes=["星"])
    done = visitor.person("けん").submit("add", text="雨", field="likes")
    petit.update("けん", likes=["雨", "星"], replace=True)
    petit.update("けん", likes=["星", "雨"], replace=True)
    petit.update("けん", remove=["雨"])
    petit.relations.undo(None)
    petit.update("健太", merge_from="けん")
    done.submit("undo")
    assert petit.store["健太"]["likes"] == ["星"]


def test_an_undo_is_not_turned_on_another_change_of_the_same_number(petit, visitor, later):
    stale = visitor.undoing()
    petit.files.ledger.unlink()
    later()
    petit.update(likes=["雪"])
    assert "has changed since" in stale.submit("undo").text and "雪" in petit.likes


def test_a_stale_form_follows_a_merge_and_brings_back_nobody_forgotten(petit, visitor):
    petit.update("けん", likes=["星"])
    fact, person = visitor.fact("星", "けん"), visitor.person("けん")
    petit.update("健太", merge_from="けん")
    fact.submit("pin")
    assert petit.store["健太"]["pinned"] == ["星"]
    petit.relations.forget("健太")
    assert "打った文" in person.submit("add", text="打った文").text
    assert list(petit.store) == ["owner"]


@pytest.mark.parametrize(
    ("typed", "sentence"),
    [
        ({"text": "　", "field": "dislikes"}, "空欄があります"),
        ({"text": "長" * 6000}, "長すぎて"),
        ({"text": "歯医者", "until": "あした"}, "日付を確かめて"),
    ],
)
def test_an_error_is_beside_its_form_in_japanese_with_what_was_typed(petit, typed, sentence):
    before = petit.store
    refused = Visitor(petit.env, lang="ja").person().submit("add", **typed)
    form = refused.form("add")
    assert refused.status == 422 and sentence in "".join(form["words"])
    assert typed.items() <= form["fields"].items() and petit.store == before


def test_any_other_error_has_a_japanese_sentence_around_it(petit, monkeypatch):
    monkeypatch.setattr("relations_mcp.storage.files.LOCK_SECONDS", 0)
    view = Visitor(petit.env, lang="ja").person()
    with petit.files.locked():
        refused = view.submit("add", text="雨")
    assert "うまくいきませんでした。原因（英語）： Another call has held" in refused.text


def test_a_page_for_one_character_changes_no_other(petit, mofu, visitor):
    mofu.update(likes=["雨"])
    form = visitor.fact("雨", character="mofu").form("remove")
    Visitor(petit.env, character="petit").fact("コーヒー").submit(
        "remove", seen=form["fields"]["seen"]
    )
    assert mofu.likes == ["雨"]


@pytest.mark.parametrize("until", ["2091-03-02", ""])
def test_a_stale_form_gives_no_other_day_to_what_claude_has_written(petit, visitor, until):
    person, fact, people = visitor.person(), visitor.fact("図書館"), visitor.open("people")
    petit.update(important=["歯医者"], until=until)
    before = petit.store
    for refused in (
        person.submit("add", text="歯医者", until="2091-01-01"),
        person.submit("add", text="歯医者 (until 2091-01-01)"),
        fact.submit("correct", text="歯医者", until="2091-01-01"),
        people.submit("introduce", name="さくら", text="歯医者", until="2091-01-01"),
    ):
        assert "with other days" in refused.text and "2091-01-01" in refused.html
    assert petit.store == before


def test_a_plan_is_moved_by_correcting_it_and_a_passed_one_is_made_again(petit, visitor):
    petit.update(likes=["旅行"], until="2020-01-02")
    visitor.person().submit("add", text="旅行", field="likes", until="2091-01-01")
    visitor.fact("旅行").submit("correct", until="2091-03-02")
    assert petit.likes == ["コーヒー", "旅行 (until 2091-03-02)"]


@pytest.mark.parametrize("name", ["Owner", "オーナー"])
def test_an_owner_without_a_name_is_no_one_new_either(home, name):
    home.update(likes=["雨"])
    Visitor(home.env).open("people").submit("introduce", name=name, text="雪", field="likes")
    assert list(home.store) == ["owner"] and home.likes == ["雨", "雪"]


def test_before_claudes_first_call_the_owner_is_the_one_in_its_entry(home):
    entry = {"command": "relations-mcp", "env": {"OWNER_ID": "sakura"}}
    servers = home.copy.parents[1] / "config" / "autonomous-mcp.json"
    servers.parent.mkdir(parents=True)
    servers.write_text(json.dumps({"mcpServers": {"relations": entry}}))
    Visitor(home.env).open("people").submit("introduce", name="owner", text="雨")
    assert list(home.store) == ["sakura"]


@pytest.mark.parametrize(
    ("name", "target"),
    [("さくら", "owner"), ("オーナー", "owner"), ("ぷち", "petit"), ("mofu", "self")],
)
def test_nobody_who_lives_here_is_a_stranger_to_an_empty_memory(petit, mofu, name, target):
    mofu.copy.parent.mkdir(parents=True)
    Visitor(petit.env).open("people").submit("introduce", character="mofu", name=name, text="雨")
    assert list(mofu.store) == [target]


@pytest.mark.parametrize(("name", "target"), [("さくらさん", "owner"), ("ぷちちゃん", "self")])
def test_tidy_offers_to_merge_a_name_of_the_household_into_its_bearer(petit, visitor, name, target):
    petit.update("self", likes=["昼寝"])
    petit.update(name, likes=["雨", "雪", "星"])
    visitor.open("tidy").follow("Merge").submit("merge")
    assert name not in petit.store and "雪" in petit.store[target]["likes"]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ({"field": "profile", "topic": "仕事"}, "仕事: 司書"),
        (
            {"field": "profile", "topic": "仕事", "start": "2091-04-01"},
            "仕事: 司書 (from 2091-04-01)",
        ),
        ({"on": "2091-03-02"}, "司書 (on 2091-03-02)"),
        ({"on": "2091-03-02", "to": "2091-03-05"}, "司書 (on 2091-03-02..2091-03-05)"),
        ({"month": "2091-05"}, "司書 (on 2091-05)"),
        ({"every_month": "2", "every_day": "29"}, "司書 (every 02-29)"),
    ],
)
def test_a_form_sets_a_topic_or_days_and_shows_them_again(petit, visitor, typed, stored):
    visitor.person().submit("add", text="司書", **typed)
    assert owner(petit)[typed.get("field", "important")][-1] == stored
    fact = visitor.fact("司書")
    assert typed.items() <= fact.form("correct")["fields"].items()
    assert "Nothing has changed" in fact.submit("correct").text


@pytest.mark.parametrize(
    "typed",
    [
        {"field": "profile"},
        {"field": "profile", "topic": "仕事：前"},
        {"on": "2091-03-05", "to": "2091-03-02"},
        {"on": "2091-03-05", "month": "2091-05"},
        {"every_month": "2", "every_day": "30"},
        {"every_month": "2"},
        {"who": []},
    ],
)
def test_what_makes_no_fact_is_refused(petit, visitor, typed):
    before = petit.store
    assert visitor.person().submit("add", text="司書", **typed).status == 422
    assert petit.store == before


@pytest.mark.parametrize("kind", ["likes", "dislikes"])
def test_a_last_day_is_cleared_from_a_pin_and_its_twin(petit, visitor, kind):
    petit.update(likes=["旅行"], pinned=["旅行"], until="2091-01-01")
    visitor.fact("旅行").submit("correct", until="", field=kind)
    assert owner(petit)["pinned"] == ["旅行"] and owner(petit)[kind][-1] == "旅行"


def test_a_topic_counts_only_where_its_field_is_shown(petit, visitor):
    assert visitor.fact("コーヒー").submit("correct", field="profile").status == 422
    visitor.fact("コーヒー").submit("correct", field="dislikes", topic="飲みもの")
    assert petit.store["owner"]["dislikes"] == ["コーヒー"]


def test_a_double_click_does_it_once_and_says_that_it_is_done(petit, visitor):
    fact = visitor.fact("コーヒー")
    first, second = fact.submit("remove"), fact.submit("remove")
    assert second.status == 200 and second.text == first.text
    second.submit("undo")
    assert "Undone." in second.submit("undo").text and petit.likes == ["コーヒー"]
    visitor.fact("コーヒー").submit("remove")
    assert petit.likes == []


def test_tidys_remove_takes_the_pin_too(petit, visitor):
    petit.update(likes=["旅行"], pinned=["旅行"], until="2020-01-02")
    visitor.open("tidy").submit("remove")
    assert "旅行" not in petit.copy.read_text("utf-8")


def test_undoing_an_older_correction_leaves_one_birthday(petit, visitor):
    petit.update(important=["誕生日は2月"])
    for month in (3, 4):
        visitor.fact("誕生日").submit("correct", text=f"誕生日は{month}月")
    assert visitor.undoing(1).submit("undo").status == 422
    assert owner(petit)["important"] == ["図書館で働いている", "誕生日は4月"]


def test_all_that_an_import_touched_is_shown_before_it_is_undone(petit, visitor, tmp_path):
    people = {f"p{n}": {"likes": [f"好き{n}番"]} for n in range(20)}
    (tmp_path / "old.json").write_text(json.dumps(people))
    petit.cli("import", tmp_path / "old.json")
    history = visitor.open("history", character="petit", target="p3")
    assert not history.forms
    question = history.follow("more")
    assert "People: 20. Facts: 20." in question.text
    assert all(f"好き{n}番" in question.text + question.follow("Next").text for n in range(20))
    question.submit("undo")
    assert list(petit.store) == ["owner"]


def test_putting_a_value_right_ends_no_other_and_revives_none(petit, visitor, later):
    petit.update(profile=["ペット: 金魚"])
    later(3 * 24 * 3600)
    petit.update(profile=["ペット: ねこ", "ペット: 犬"])
    later(3 * 24 * 3600)
    visitor.fact("ねこ").submit("correct", text="猫")
    visitor.fact("金魚").submit("correct", text="めだか")
    rows = re.findall(
        r'class="line( ended)?"[^>]*><span class="grow"><span class="text">(.*?)<',
        visitor.person().html,
    )
    assert rows[:3] == [("", "猫"), ("", "犬"), (" ended", "めだか")]


def test_a_hand_edit_that_no_call_has_seen_is_corrected(petit, visitor, no_editor_wait):
    petit.write(petit.store | {"けん": {"likes": ["星"]}})
    stale = visitor.fact("星", "けん")
    petit.write(petit.store | {"けん": {"likes": ["月", "星"]}})
    assert stale.submit("remove").status == 422 and petit.store["けん"]["likes"] == ["月", "星"]
    petit.write(petit.store | {"ゆい": {"likes": ["海"]}})
    visitor.fact("海", "ゆい").submit("correct", text="山")
    assert petit.store["ゆい"]["likes"] == ["山"]
