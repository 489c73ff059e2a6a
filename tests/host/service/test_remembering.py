"""Updates with `until` and `private`, and what a reply points out."""

import json
import time
from datetime import date, datetime

import pytest

from relations_mcp.model.errors import RefusalError
from relations_mcp.model.update import Update
from tests.bench.changes import similar_in
from tests.support.home import unstamped
from tests.support.stores import sample_store

DAY = "2999-03-02"
DENTIST = f"歯医者 (until {DAY})"


def update(home, **arguments):
    return home.call("update_relation", **{"target_id": "owner"} | arguments)


def lists(home):
    return {name: items for name, items in home.store["owner"].items() if isinstance(items, list)}


def similar(home, **arguments):
    return [(item["field"], item["text"]) for item in similar_in(update(home, **arguments))]


def test_until_marks_the_items_of_its_call_and_no_alias(home):
    home.update(important=["猫"])
    update(home, important=["歯医者"], private=["贈り物 "], aliases=["aki"], until=DAY)
    assert lists(home) == {
        "important": ["猫", DENTIST],
        "private": [f"贈り物 (until {DAY})"],
        "aliases": ["aki"],
    }


def test_a_new_until_moves_the_day_in_place(home):
    home.update(important=["ｹｰｷ", DENTIST, "猫"])
    assert similar(home, important=["歯医者", "ケーキ"], until="２９９９/4/1") == []
    moved = ["ｹｰｷ (until 2999-04-01)", "歯医者 (until 2999-04-01)", "猫"]
    assert lists(home) == {"important": moved}
    home.update(important=[DENTIST])
    assert lists(home)["important"][1] == DENTIST
    home.call("undo_relation_change")
    assert lists(home) == {"important": moved}


def test_duplicates_remove_and_replace_see_through_the_mark(home):
    home.write({"owner": {"important": [DENTIST, "試験（until 2999/1/5）", "猫"]}})
    assert "To move its day" in home.update(important=["歯医者"])
    home.update(remove=["試験"])
    assert lists(home) == {"important": [DENTIST, "猫"]}
    home.update(replace=True, important=["猫", "歯医者", "旅行"], until="2999-12-31")
    assert lists(home) == {"important": ["猫", DENTIST, "旅行 (until 2999-12-31)"]}


def test_a_move_keeps_the_day_and_putting_an_item_back_drops_it(home):
    home.update(important=[DENTIST])
    home.update(remove=["歯医者"], pinned=["歯医者"])
    assert lists(home) == {"important": [], "pinned": [DENTIST]}
    home.update(remove=["歯医者"], pinned=["歯医者"])
    assert lists(home)["pinned"] == ["歯医者"]


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"likes": ["x"], "until": "tomorrow"}, "is no date"),
        ({"likes": ["x"], "until": "2027-02-30"}, "is no date"),
        ({"likes": [" "], "aliases": ["aki"], "notes": "x", "until": DAY}, "no item to mark"),
        ({"likes": ["猫"], "replace": True, "until": DAY}, "only the new ones"),
    ],
)
def test_a_bad_until_changes_nothing(home, given, why):
    home.update(likes=["猫", "犬"])
    before = home.store
    with pytest.raises(RefusalError, match=why) as refusal:
        home.relations.update(Update("owner", **given))
    assert refusal.value.reason == "bad-until" and home.store == before


def test_the_mark_may_not_take_an_item_past_the_limit(home):
    longest = "x" * 16 * 1024
    assert "16 KiB" in home.refusal("update_relation", target_id="a", likes=[longest], until=DAY)


@pytest.mark.parametrize("filler", ["", " ", "null", None])
def test_an_empty_until_is_not_given(home, filler):
    update(home, likes=["猫"], private=[], until=filler)
    assert lists(home) == {"likes": ["猫"]}


def test_the_cli_takes_until_and_private(home):
    home.cli("update", "owner", "--private", "歯医者", "--until", DAY)
    assert lists(home) == {"private": [DENTIST]}
    refused = home.cli("update", "owner", "--like", "x", "--until", "3/2", status=1)
    assert "YYYY-MM-DD" in refused.stderr


def test_a_text_that_leans_on_its_day_gets_todays_date(home, monkeypatch):
    monkeypatch.setattr(time, "time", datetime(2027, 3, 1, 12).timestamp)
    today = "Today is Monday, 2027-03-01."
    assert today in update(home, important=["明日は歯医者"])
    assert today in update(home, notes="Exam next Tuesday")
    assert "'next Tuesday' will mislead" in update(home, feeling="Exam next Tuesday")
    assert today not in update(home, important=["明日は試験"], until="2027-03-02")
    assert today not in update(home, important=["明日は遠足 (until 2027-03-02)", "猫"])
    assert today not in update(home, important=["明日は歯医者"], replace=True)
    assert f"{today} So until 2026-03-02 has passed" in update(home, likes="x", until="2026-03-02")


def test_private_takes_an_item_out_of_every_other_list(home):
    home.update(likes=["歯医者", "猫"], important=[DENTIST], aliases=["歯医者"])
    said = home.update(private=["歯医者", "指輪"], pinned=["指輪"])
    assert "Moved from important to private" in said
    assert lists(home) == {
        "likes": ["猫"],
        "important": [],
        "aliases": ["歯医者"],
        "private": [DENTIST, "指輪"],
    }


@pytest.mark.parametrize("replace", [False, True])
def test_a_secret_told_again_stays_private(home, replace):
    home.update(private=["ﾋﾐﾂ"])
    reply = update(home, important=["ヒミツ", "猫"], replace=replace)
    assert "Still private" in reply and "both remove and important" in reply
    assert lists(home) == {"private": ["ﾋﾐﾂ"], "important": ["猫"]}


def test_a_list_is_not_emptied_by_a_replace_that_holds_only_secrets(home):
    home.update(private=["ヒミツ"], important=["猫"])
    home.update(important=["ヒミツ"], replace=True)
    assert lists(home) == {"private": ["ヒミツ"], "important": ["猫"]}


def test_a_secret_is_made_public_on_purpose(home):
    home.update(private=["ヒミツ"])
    assert "No longer private" in home.update(remove=["ヒミツ"], likes=["ヒミツ"])
    assert lists(home) == {"private": [], "likes": ["ヒミツ"]}


def test_a_secret_in_other_words_is_pointed_out(home):
    home.update(private=["A ring for Mika"], likes=["Cake for Ken"])
    assert "can read" in home.update(important=["a ring for Mika."])
    assert "can read" in home.update(private=["Cake for Ken's party"])
    assert home.update(likes=["Rain"], private=["Snow"]) == ""


def test_a_short_echo_shows_what_was_added(home):
    home.write(sample_store(4_000))
    home.env["RELATIONS_READ_BUDGET"] = "1000"
    assert "鍵は青" in update(home, pinned=["鍵は青"])


def test_the_terminal_is_pointed_at_no_secret(home):
    home.update(private=["A ring for Mika"], likes=["Ring games"])
    assert ("private", "A ring for Mika") in similar(home, important=["A silver ring for Mika"])
    home.call("undo_relation_change")
    added = home.cli("update", "owner", "--like", "Ring boxes").output
    missed = home.cli("update", "owner", "--remove", "A ring", status=1).output
    assert "likes: 'Ring games'" in added and "Mika" not in added + missed


@pytest.mark.parametrize("dated", ["ken", "健"])
def test_a_merge_keeps_the_day_that_either_side_knew(home, dated):
    for target in ("ken", "健"):
        home.update(target, likes=["旅行"], until="2099-03-02" if target == dated else "")
    before = unstamped(home.store)
    home.update("健", merge_from="ken")
    assert home.store["健"]["likes"] == ["旅行 (until 2099-03-02)"]
    home.relations.undo(None)
    assert unstamped(home.store) == before


def test_a_pin_and_the_item_that_it_copies_have_one_day(home):
    home.update(important=["歯医者"], until=DAY)
    home.update(pinned=["歯医者"])
    assert lists(home) == {"important": [DENTIST], "pinned": [DENTIST]}
    home.update(important=["歯医者"], until="2999-04-01")
    assert home.store["owner"]["pinned"] == ["歯医者 (until 2999-04-01)"]


def test_a_fact_that_is_true_again_points_at_what_came_after_it(home):
    home.update(important=["名古屋に住んでいる"])
    home.update(important=["東京に住んでいる"])
    assert "\n" not in update(home, important=["東京に住んでいる"])
    home.update(important=["大阪に住んでいる"])
    reply = update(home, important=["東京に住んでいる"])
    assert [item["text"] for item in similar_in(reply)] == ["大阪に住んでいる"]
    assert "true again" in reply


def test_a_feeling_that_leans_on_its_day_and_is_told_again(home):
    home.update(feeling="今日は楽しい")
    assert "keeps its first day" in home.update(feeling="今日は楽しい")


def test_a_secret_in_a_note_or_feeling_is_pointed_out_once(home):
    home.update(notes="誕生日に時計を贈るらしい")
    assert "can read notes" in home.update(private=["時計を贈る"])
    said = home.update(feeling="時計を贈るのが楽しみ")
    assert "can read feeling" in said and "notes" not in said


def test_a_dislike_that_becomes_private_is_no_longer_marked_as_one(home):
    home.update(dislikes=["義母"])
    assert "isn't marked as a dislike" in home.update(private=["義母"])


def test_remove_can_keep_to_one_list(home):
    home.update(likes=["雨"], dislikes=["雨"])
    home.update(remove=["雨"], remove_from="likes")
    assert lists(home) == {"likes": [], "dislikes": ["雨"]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("コーヒー", "珈琲が好き"),
        ("珈琲が好き", "最近はコーヒーが苦手"),
        ("ネコ", "猫の動画"),
        ("東京に住んでいる", "大阪へ引っ越した"),
        ("銀行で働いている", "パン屋に転職した"),
        ("ジムに週3回通う", "ジムを退会した"),
        ("通勤は自転車", "電車通勤になった"),
        ("父は入院中", "父が退院した"),
        ("Lives in Leeds", "Moved to York"),
        ("Works at a bank", "Has a new job as a baker"),
        ("Jazz records", "Live modern jazz"),
        ("Tea", "tea"),
        ("猫が好き。", "猫が好き"),
        ("好き", "好き！"),
        (DENTIST, "歯医者の予約"),
    ],
)
def test_a_new_item_points_at_what_it_may_repeat_or_outdate(home, old, new):
    home.update(likes=["雨の日の散歩が好き", old, "Old maps"])
    reply = update(home, dislikes=[new])
    (item,) = similar_in(reply)
    assert (item["field"], item["text"]) == ("likes", old) and "in remove" in reply
    assert datetime.fromisoformat(item["learned_at"]).date() == date.today()
    assert home.store["owner"]["dislikes"] == [new] and old in home.likes


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("猫が好き", "犬が好き"),
        ("カレー", "レース"),
        ("父は入院中", "祖父が畑を手放した"),
        ("毎朝新聞をゆっくり読む", "毎朝バスで会社へ向かう"),
        ("雷が怖い", "蛇が怖い"),
        ("Likes playing chess", "Likes playing the flute"),
        ("東京に住んでいる", "銀行で働いている"),
        ("!", "?"),
        ("妹は大阪に住んでいる", "札幌へ引っ越した"),
        ("Her fern lives in the bathroom", "Lives on Alder Street"),
        ("Swims on Thursdays (moved from Tuesdays)", "Lives on Alder Street"),
        ("Finished a novel on 2027-12-11", "Might want a kitten (said 2027-12-20)"),
        ("2027年12月11日に小説を書き上げた", "2027年12月20日、子猫を考え中"),
        (
            "Learns the ukulele, and knows one song; it sounds like a haunted ice cream truck",
            "Peach ice cream",
        ),
        (
            "ウクレレを練習中で、弾けるのは一曲だけ。友達にはお化けのアイスクリーム屋みたいと言われた",
            "桃のアイスクリーム",
        ),
        ("Dentist (on 2999-03-02)", "Dentist (on 2999-03-16)"),
        ("Trip to Kyoto (on 2020-03-02)", "Kyoto temples"),
    ],
)
def test_with_nothing_alike_it_says_nothing(home, old, new):
    home.update(likes=[old])
    assert "\n" not in update(home, likes=[new])


def test_each_new_item_gets_three_pointers_and_repeats_come_first(home):
    teas = [f"{kind} tea" for kind in ("Mint", "Lemon", "Barley", "Ginger", "Jasmine")]
    home.write({"owner": {"likes": ["Rain.", *teas, 7]}})
    pointed = [text for _, text in similar(home, likes=["Tea with ginger", "rain"])]
    assert pointed[:2] == ["Rain.", "Ginger tea"] and len(pointed) == 4
    assert similar(home, likes=["Snow", "snow"]) == [("likes", "Snow")]
    assert similar(home, remove=["Mint tea"], pinned=["Mint tea"]) == []


def test_the_same_wording_is_found_however_long_the_list(home):
    home.write({"owner": {"likes": ["Tea", *(f"tea number {n}" for n in range(3_100))]}})
    assert similar(home, likes=["tea."])[0] == ("likes", "Tea")


def test_a_name_makes_nothing_alike(home):
    home.update("theo", aliases=["Teddy"])
    home.update(likes=["Waffles with Theo", "Teddy's piano"])
    assert similar(home, likes=["Bowling with Theo", "Teddy's cap"]) == []


def test_a_secret_is_warned_of_under_any_target(home):
    home.update("mika", notes="Her gambling debt worries the family")
    assert "notes of 'mika'" in home.update(private=["Paid off a gambling debt for Ken"])
    assert "can read important" in home.update("ken", important=["Has a gambling debt"])
    assert home.update("ken", important=["Drives a truck"]) == ""


def test_any_fall_of_closeness_to_nothing_is_pointed_out(home):
    home.update(closeness=0.1)
    assert "closeness=0.1" in home.update(closeness=0)
    assert home.update(closeness=0) == ""


def test_a_short_echo_has_all_that_the_call_wrote(home):
    home.write(sample_store(40_000))
    oldest = home.store["owner"]["likes"][0]
    long = [f"{number}: " + "長" * 900 for number in range(6)]
    reply = update(home, likes=[oldest], important=long, pinned=["鍵"], notes="眠", closeness=1)
    echo = json.loads(reply.split("\n")[0].partition(": ")[2])
    assert [item[:3] for item in echo["important"][-6:]] == [item[:3] for item in long]
    assert (echo["likes"][0], echo["pinned"], echo["notes"]) == (oldest, ["鍵"], "眠")


def test_an_overwritten_note_is_quoted(home):
    home.update(notes="鍵は植木鉢の下")
    assert home.update(notes="鍵は植木鉢の下。合鍵は母") == ""
    assert "were '鍵は植木鉢の下。合鍵は母'" in home.update(notes="眠そう")


@pytest.mark.parametrize(("new", "is_steep"), [(0, True), (0.2, True), (0.21, False), (1, False)])
def test_a_steep_fall_in_closeness_is_pointed_out(home, new, is_steep):
    home.update(closeness=0.7)
    said = home.update(closeness=new)
    assert ("undo it, or give closeness=0.7" in said) == is_steep
    assert home.store["owner"]["closeness"] == new


@pytest.mark.parametrize("budget", [1_000, 4_000, 20_000])
def test_the_echo_shrinks_with_the_read_budget(home, budget):
    store = sample_store(40_000)
    home.write(store)
    home.env["RELATIONS_READ_BUDGET"] = str(budget)
    many = [f"{item} 明日\U000e0041" for item in store["owner"]["likes"]]
    reply = update(home, dislikes=many, important=["最後"], notes="長" * 5_000, closeness=0)
    echo = reply.split("\n")[0]
    assert len(echo) <= budget // 4 and len(reply) < 4_000 and similar_in(reply)
    assert json.loads(echo.partition(": ")[2])["closeness"] == 0


def test_the_description_asks_for_dates_and_says_who_sees_what(home):
    listed = home.session(lambda client: client.list_tools())
    (tool,) = (tool for tool in listed.tools if tool.name == "update_relation")
    for lesson in ("absolute dates", "(every 03-14)", "everything but private", "screen"):
        assert lesson in tool.description
    assert "What the target likes" in tool.input_schema["properties"]["likes"]["description"]


@pytest.mark.parametrize("name", ["pinned", "dislikes"])
def test_the_advice_to_remove_does_not_cost_the_new_item(home, name):
    home.update(likes=["コーヒー"])
    assert "every list" not in update(home, likes=["珈琲が好き"])
    assert "out of every list, so give it again" in update(home, **{name: ["コーヒー"]})


def test_a_plan_in_the_words_of_an_old_one_is_not_passed_over_in_silence(home):
    assert "Held already" not in update(home, important=["明日は歯医者"])
    assert "keeps its first day: '明日は歯医者'" in update(home, important=["明日は歯医者"])


def test_the_line_on_an_id_in_another_case_stands_alone(home):
    home.update("ken", likes=["tea"])
    line = "'Ken' differs from 'ken' only in case, width or spaces."
    assert line in home.get(target_id="Ken")["notice"].splitlines()
    assert line in home.update("Ken", likes=["rain"]).splitlines()
