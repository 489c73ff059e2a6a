"""The day on which each thing was learned, and what a read does with it."""

import os
import time
from datetime import date, timedelta

import pytest

from relations_mcp.recall.day_words import leaning
from relations_mcp.storage.snapshot import snapshot
from tests.support.home import Home

DAY = 24 * 3600
DENTIST = "明日は歯医者"

LEANING = """
    明日は歯医者|明後日に帰る|来週から出張|再来週は休み|今月で退職|先週ころんだ|去年結婚した
    |今夜は遅い
    |3日後に手術|２週間前から咳|あと5日で誕生日|金曜に面接|週末は実家|最近ねむれない
    |あした雨|きょうは休み
    |らいしゅうテスト|おととい来た|ｱｼﾀ|もうすぐ引っ越し
    |あすから出張|ことしから大学生|週末の試合に出る|15日に歯医者|3日から旅行|来学期から留学|今ダイエット中
    |午後から会議|あと3時間|引っ越したばかり|exam on Tues.|due the 15th|in fifteen days|just moved
    |dentist tomorrow|Exam next Tuesday|TONIGHT: party
    |flies in 3 days|moved two weeks ago|party on Friday|this weekend|tomorrow's match|ｔｏｄａｙ
    |was ill last night|明日dentist|歯医者tomorrow
"""
TIMELESS = """
    猫が好き|誕生日は2月3日|毎週金曜はカレー|週末の散歩|きょうだいが多い|べんきょうが好き
    |こんばんはと言う|2月3日に生まれた|12月24日は記念日|1日に3回
    |2027-03-02に歯医者|名前はあすか|swims on Fridays|every Monday
    |Tomorrowland|lives next door|Santiago
"""


def texts(table):
    return [text.strip() for text in table.split("|")]


def day(offset=0):
    return (date.fromtimestamp(time.time()) + timedelta(offset)).isoformat()


def label(home, field, item, target="owner"):
    with snapshot(home.files) as seen:
        assert not seen.notices
        return str(seen.facts.of(target, field, item).learned_on or seen.facts.before)


def test_words_that_lean_on_their_day():
    assert [text for text in texts(LEANING) if not leaning([text])[0]] == []
    assert [text for text in texts(TIMELESS) if leaning([text])[0]] == []
    answers = {"a\0b": 0, "明日": 1, "next": 0, "week": 0, "": 0, "x tomorrow": 1}
    assert leaning(list(answers)) == list(answers.values())


@pytest.mark.parametrize(
    "arguments",
    [{}, {"query": "歯医者"}, {"query": "歯医者はいつ？"}, {"since": "1w"}, {"budget": 1000}],
)
def test_every_kind_of_read_dates_what_leans_on_an_earlier_day(home, later, arguments):
    home.update(likes=[f"thing {number}" for number in range(200)], important=[DENTIST])
    assert home.get(**arguments).keys().isdisjoint({"today", "learned"})
    later(2 * DAY)
    reply = home.get(**arguments)
    assert (reply["today"], reply["learned"]) == (day(), {"owner": {DENTIST: day(-2)}})


def test_notes_old_items_and_a_siblings_items_get_their_days(home, later):
    mofu = Home(home.folder, "mofu")
    home.write({"owner": {"important": ["exam next Tuesday"]}})
    home.update(notes="今夜は遅い", likes=["rain"], important=[DENTIST])
    later(DAY)
    mofu.update(feeling="今日は眠そう", important=[DENTIST])
    later(DAY)
    assert home.get()["learned"]["owner"] == {
        "exam next Tuesday": f"before {day(-2)}",
        "今夜は遅い": day(-2),
        "今日は眠そう": day(-1),
        DENTIST: f"{day(-2)} (petit), {day(-1)} (mofu)",
    }


def undone(change):
    return lambda home: (change(home), home.relations.undo(None))


MOVES = {
    "pinned": (lambda home: home.update(pinned=[DENTIST]), "pinned"),
    "private": (lambda home: home.update(private=[DENTIST]), "private"),
    "moved": (lambda home: home.update(remove=[DENTIST], likes=[DENTIST]), "likes"),
    "until": (lambda home: home.update(important=[DENTIST], until=day(9)), "important"),
    "replaced": (lambda home: home.update(important=["x", DENTIST], replace=True), "important"),
    "renamed and undone": (undone(lambda home: home.update("o", merge_from="owner")), "important"),
    "removed and undone": (undone(lambda home: home.update(remove=[DENTIST])), "important"),
}


@pytest.mark.parametrize("is_ancient", [False, True])
@pytest.mark.parametrize("move", MOVES)
def test_an_item_keeps_its_date(home, later, move, is_ancient):
    home.write({"owner": {"important": [DENTIST] if is_ancient else []}})
    home.update(important=[DENTIST, "other"])
    later(3 * DAY)
    change, field = MOVES[move]
    change(home)
    (item,) = (item for item in home.store["owner"][field] if DENTIST in item)
    assert home.get()["learned"]["owner"][item] == (f"before {day(-3)}" if is_ancient else day(-3))
    assert bool(home.get(since="1h")["my_relations"]) == (
        move in ("until", "replaced", "removed and undone")
    )


def test_a_merge_carries_the_dates_of_notes_and_of_what_an_undo_brings_back(home, later):
    home.update("hana", likes=["tea", "rain"], notes="one")
    home.update("花", notes="two")
    later(DAY)
    home.update("hana", remove=["rain"])
    home.update("花", merge_from="hana")
    home.relations.undo(3)
    values = [("likes", "tea"), ("likes", "rain"), ("notes", "two\none")]
    assert [label(home, *value, target="花") for value in values] == [day(-1)] * 3


def test_what_is_told_again_and_a_taste_that_turns_are_new(home, later):
    home.update(important=[DENTIST], likes=["coffee", "tea"])
    home.update(remove=[DENTIST])
    later(DAY)
    home.update(important=[DENTIST], remove=["tea"], dislikes=["coffee", "tea"])
    assert label(home, "likes", "coffee") == day(-1)
    new = {"important": [DENTIST], "dislikes": ["coffee", "tea"]}
    assert home.get(since="1h")["my_relations"] == {"owner": new}


def test_erasing_an_item_takes_its_date_and_leaves_the_others(home, later):
    for number in range(10):
        home.update(likes=[f"thing {number}", f"other {number}"])
    later(DAY)
    home.call("forget_relation", target_id="owner", items=["thing 1"])
    home.update(likes=["thing 1"])
    assert [label(home, "likes", item) for item in ("thing 1", "other 1")] == [day(), day(-1)]


@pytest.mark.parametrize(("days_ago", "expected"), [(2, -2), (30, -5), (-3, 0)])
def test_a_hand_edit_has_the_day_of_its_saving_within_reason(home, later, days_ago, expected):
    saved_at = time.time() - days_ago * DAY  # by the disk's clock, which `later` doesn't move
    home.update(likes=["tea"])
    later(5 * DAY)
    home.write({"owner": home.store["owner"] | {"likes": ["tea", DENTIST]}})
    os.utime(home.copy, (saved_at, saved_at))
    home.read()
    assert label(home, "likes", DENTIST) == day(expected)


def test_a_glance_sees_a_hand_edit_and_changes_nothing(home, later):
    with snapshot(home.files) as seen:
        assert seen.store == {} and not home.folder.exists()
    home.update(likes=["tea"])
    later(2 * DAY)
    home.write({"owner": home.store["owner"] | {"likes": ["tea", "typed"]}})
    os.utime(home.copy, (time.time() - DAY,) * 2)
    before = home.snapshot()
    with home.files.locked():
        assert [label(home, "likes", item) for item in ("tea", "typed")] == [day(-2), day(-1)]
    after = home.snapshot()
    assert all(after[path] == before[path] for path in after if path != home.files.lock)


@pytest.mark.parametrize("tool", ["get_relations", "get_relation_history"])
def test_a_since_in_the_future_says_so(home, tool):
    home.update(likes=["tea"])
    assert "since lies in the future" in home.call(tool, since=day(2))
    assert "future" not in home.call(tool, since=day())
