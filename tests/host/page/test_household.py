"""One correction for the household."""

import re
from unicodedata import normalize

import pytest

from tests.support.home import unstamped
from tests.support.page import Visitor

DAY = 24 * 3600


@pytest.fixture(autouse=True)
def both_know(mofu):
    mofu.update(important=["ｺｰﾋｰ"], pinned=["ｺｰﾋｰ"])


def lists(home):
    entry = unstamped(home.store)["owner"]
    return {name: items for name, items in entry.items() if items and isinstance(items, list)}


def test_a_person_leads_with_todays_profile_and_has_each_fact_once(petit, mofu, visitor, later):
    for who in (petit, mofu):
        who.update(profile=["仕事: パン屋"], likes=["雨"], important=["歯医者 (on 2091-03-02)"])
    later(9 * DAY)
    mofu.update(profile=["仕事: 司書"])
    view = visitor.person()
    shown = re.findall("司書|パン屋|コーヒー|歯医者|雨", normalize("NFKC", view.text))
    assert shown == ["司書", "パン屋", "コーヒー", "歯医者", "雨"]
    assert re.search(
        r"司書mofu: learned.*パン屋 until \w+ \d+[\d, ]*mofu, ぷち: learned", view.text
    )


@pytest.mark.parametrize(
    ("action", "typed", "petits", "mofus"),
    [
        ("correct", {"text": "茶"}, {"likes": ["茶"]}, {"important": ["茶"], "pinned": ["茶"]}),
        ("remove", {}, {}, {}),
        ("hide", {}, {"private": ["コーヒー"]}, {"private": ["ｺｰﾋｰ"]}),
    ],
)
def test_a_change_and_its_undo_reach_every_copy(petit, mofu, visitor, action, typed, petits, mofus):
    before = lists(petit), lists(mofu)
    done = visitor.person().follow("learned").submit(action, **typed)
    assert lists(petit) == {"important": ["図書館で働いている"]} | petits and lists(mofu) == mofus
    assert petit.history()[0]["source"] == mofu.history()[0]["source"] == "page"
    done.submit("undo")
    assert (lists(petit), lists(mofu)) == before


def test_it_can_be_kept_to_one_character_and_then_names_the_other(petit, mofu, visitor):
    done = visitor.person().follow("learned").follow("mofu").submit("remove")
    assert petit.likes == ["コーヒー"] and lists(mofu) == {}
    assert "ぷち › さくら · Likes" in done.text


def test_if_one_fails_the_page_says_which_and_undoes_the_rest(petit, mofu, visitor, monkeypatch):
    monkeypatch.setattr("relations_mcp.storage.files.LOCK_SECONDS", 0)
    fact = visitor.person().follow("learned")
    with mofu.files.locked():
        done = fact.submit("correct", text="茶")
    assert petit.likes == ["茶"] and lists(mofu)["pinned"] == ["ｺｰﾋｰ"]
    assert "not done for mofu" in done.text and "mofu › さくら" in done.text
    done.submit("undo")
    assert petit.likes == ["コーヒー"]


def test_a_pin_that_came_since_stays_and_is_named(petit, visitor):
    stale = visitor.person().follow("learned")
    petit.update(pinned=["コーヒー"])
    done = stale.submit("remove")
    assert lists(petit)["pinned"] == ["コーヒー"] and "ぷち › さくら · Pinned" in done.text


def test_erasing_reaches_every_copy_and_leads_to_all_that_is_left(petit, mofu, visitor):
    for who in (petit, mofu):
        who.update(important=["暗証番号は4649"])
    mofu.update("けん", notes="たしか暗証番号は4649だった")
    mofu.update("けん", notes="なし")
    petit.update(notes="暗証番号は4649らしい")
    done = visitor.fact("暗証番号は4649mofu").follow("Erase for good").submit("erase")
    assert "ぷち › さくら · Notes" in done.text and "mofu › けん · History" in done.text
    for _ in range(2):
        done = done.follow("Erase…").submit("erase")
    assert "still stand" not in done.text
    files = (path for path in petit.folder.rglob("*") if path.is_file())
    assert [path for path in files if "暗証番号".encode() in path.read_bytes()] == []


@pytest.mark.parametrize("action", ["correct", "remove", "hide", "erase"])
def test_a_private_copy_is_changed_and_named_only_with_the_flag(petit, mofu, visitor, action):
    def act(who):
        fact = who.fact("コーヒー")
        fact = fact.follow("Erase for good") if action == "erase" else fact
        return fact.text + fact.submit(action, text="茶").text.split("さくら")[0]

    mofu.update(private=["ｺｰﾋｰ"])
    before = mofu.store
    assert "mofu" not in act(visitor) and mofu.store == before
    petit.update(remove=["コーヒー"] * (action == "hide"), likes=["コーヒー"])
    assert "mofu" in act(Visitor(petit.env, private=True))
    assert lists(mofu).get("private") == {"correct": ["茶"], "hide": ["ｺｰﾋｰ"]}.get(action)


def test_a_new_fact_goes_to_whoever_is_chosen_under_their_own_id(petit, mofu, visitor):
    petit.update("健太", aliases=["ken"])
    mofu.update("ken", likes=["星"])
    visitor.person("健太").submit("add", text="雨")
    assert petit.store["健太"]["important"] == mofu.store["ken"]["important"] == ["雨"]
    visitor.person("健太").submit("add", text="雪", who=["mofu"])
    assert petit.store["健太"]["important"] == ["雨"]


def test_a_value_that_has_changed_is_kept_as_an_earlier_one(petit, mofu, visitor, later):
    for who in (petit, mofu):
        who.update(profile=["仕事: パン屋"])
    later(9 * DAY)
    visitor.fact("パン屋").submit("change", text="司書")
    for who in (petit, mofu):
        old, new = lists(who)["profile"]
        assert old.startswith("仕事: パン屋 (until ") and new == "仕事: 司書"


@pytest.mark.parametrize("topic", ["pet", "allergy"])
def test_a_change_ends_that_value_alone_and_is_undone(petit, mofu, visitor, later, topic):
    for who in (petit, mofu):
        who.update(profile=[f"{topic}: cat", f"{topic}: bird"])
    later(9 * DAY)
    done = visitor.fact("cat").submit("change", text="dog")
    assert done.html.count("line ended") == 1 and "cat until" in done.text
    assert "line ended" not in done.submit("undo").html
    assert lists(mofu)["profile"] == [f"{topic}: cat", f"{topic}: bird"]


def test_a_change_may_lead_back_to_an_earlier_value_or_wait_for_its_day(petit, visitor, later):
    for town in ("Tokyo", "Osaka"):
        petit.update(profile=[f"home: {town}"])
        later(9 * DAY)
    visitor.fact("Osaka").submit("change", text="Tokyo")
    later(9 * DAY)
    done = visitor.fact("Tokyo").submit("change", text="Nara", start="2091-04-01")
    assert lists(petit)["profile"][2:] == ["home: Tokyo", "home: Nara (from 2091-04-01)"]
    assert done.html.count("line ended") == 2


def test_a_secret_that_is_typed_in_names_where_its_words_are_public(petit, mofu, visitor):
    mofu.update(notes="指輪を買ったらしい")
    done = visitor.person().submit("add", field="private", text="指輪", who=["petit"])
    assert "still stand here 指輪を買ったらしい" in done.text


def test_two_characters_spellings_are_joined_by_an_alias(petit, mofu, visitor):
    petit.update("みか", likes=["星", "海"])
    mofu.update("ミカちゃん", likes=["星"])
    done = visitor.open("tidy").follow("Merge").submit("merge")
    assert mofu.store["ミカちゃん"]["aliases"] == ["みか"]
    assert visitor.person("みか").text.count("星") == 1
    assert "Perhaps the same" not in visitor.open("tidy").text
    done.submit("undo")
    assert "Perhaps the same" in visitor.open("tidy").text


def test_the_question_tells_two_of_one_name_apart(petit, visitor):
    petit.write(petit.store | {"さくら": {"likes": ["将棋"]}})
    question = visitor.open("tidy").follow("Merge").text
    assert "Are さくら (known to ぷち) and さくら (the owner) the same person?" in question
