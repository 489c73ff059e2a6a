"""`query`, `closest` and `since`, in reads and in history."""

import json
import time

import pytest

from relations_mcp.model.store import iso
from tests.support.home import Home
from tests.support.stores import sample_store

DAY = 24 * 3600


def nearest(home, query, **arguments):
    reply = home.get(query=query, **arguments)
    assert reply["my_relations"] == reply["others_relations"] == {}
    return [item["text"] for item in reply["closest"]]


def dates(home, query):
    return {item["text"]: item.get("learned_at") for item in home.get(query=query)["closest"]}


def history(home, **arguments):
    return json.loads(home.call("get_relation_history", **arguments))


def news(home, since, **arguments):
    return home.get(since=since, **arguments)["my_relations"]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("誕生日はいつ？", "誕生日は2月3日"),
        ("誕生日 birthday 生まれ", "誕生日は2月3日"),
        ("あれるぎーはある？", "そばアレルギー"),
        ("What is she allergic to?", "Has a peanut allergy."),
        ("Where does she go skating?", "Skates on the lake"),
        ("skatse lkae peanuts penaut allergies", "Has a peanut allergy."),
        ("What does ひなた hate?", "thunder"),
        ("☕が飲みたい", "朝は☕\ufe0f"),
    ],
)
def test_a_question_finds_its_answer_first(home, query, best):
    store = sample_store(10_000)
    facts = ["誕生日は2月3日", "そばアレルギー", "Has a peanut allergy.", "朝は☕\ufe0f"]
    store["owner"]["important"][5:5] = facts
    store["ひなた"] = {"likes": ["Skates on the lake", "Painting"], "dislikes": ["thunder"]}
    home.write(store)
    found = nearest(home, query)
    assert found[0] == best and len(found) <= 10


def test_closest_says_whose_what_and_when(home, later):
    home.write({"owner": {"important": ["born in Nara"]}})
    Home(home.folder, "mofu").write({"kuro": {"notes": "was born, they say, in a barn"}})
    home.update(likes=["newborn kittens"])
    learned_at = iso(time.time())
    later(DAY)
    home.update(likes=["rain"])
    mine = {"character": "petit", "target_id": "owner"}
    assert sorted(home.get(query="Who was born?")["closest"], key=lambda item: item["text"]) == [
        mine | {"field": "important", "text": "born in Nara"},
        mine | {"field": "likes", "text": "newborn kittens", "learned_at": learned_at},
        {"character": "mofu", "target_id": "kuro", "field": "notes"}
        | {"text": "was born, they say, in a barn"},
    ]


def test_a_date_survives_a_merge_a_pin_a_rewrite_and_an_undo(home, later):
    home.write({"taro": {"important": ["old fact"]}, "kuro": {}})
    home.update("kuro", important=["new fact"], feeling="a fact")
    later(DAY)
    home.update("taro", important=["new fact"], notes="fact noted")
    learned_at = iso(time.time())
    later(DAY)
    home.relations.forget("kuro")
    home.update("太郎", merge_from="taro")
    home.update("太郎", remove=["new fact"], pinned=["new fact"])
    home.relations.clear("太郎", "important")
    home.relations.undo(None)
    expected = {"old fact": None, "new fact": learned_at, "fact noted": learned_at}
    assert dates(home, "Which facts?") == expected


def test_another_targets_equal_item_lends_no_date(home):
    home.write({"owner": {"likes": ["rain"]}})
    home.update("kuro", likes=["rain"])
    assert "learned_at" not in home.get(query="rainy", target_id="owner")["closest"][0]


def test_nothing_in_common_means_no_items_and_a_full_match_no_closest(home):
    home.update(important=["誕生日は2月3日", "She is good at painting"], dislikes=["雷"])
    assert (
        nearest(home, "Is she skating?") == nearest(home, "宇宙は？") == nearest(home, "？") == []
    )
    assert "closest" not in home.get(query="誕生日")


def test_closest_honours_target_id_about_me_and_a_name_in_the_question(home):
    home.write({"owner": {"likes": ["red tea"]}, "kuro": {"likes": ["black tea"]}})
    Home(home.folder, "mofu").write({"petit": {"likes": ["green tea"]}})
    assert len(nearest(home, "which tea?")) == 3
    assert nearest(home, "which tea?", target_id="kuro") == ["black tea"]
    assert nearest(home, "which tea?", about_me=True) == ["green tea"]
    assert nearest(home, "Kuro's tea?")[0] == "black tea"


def test_closest_items_are_whole_and_within_the_budget(home):
    teas = [f"tea {number} " + "x" * 150 for number in range(20)]
    home.write({"owner": {"notes": "which tea? " + "y" * 2000, "likes": teas}})
    text = home.call("get_relations", query="what tea?", budget=1000)
    shown = [item["text"] for item in json.loads(text)["closest"]]
    assert len(text) <= 1000 and len(shown) == 3 and set(shown) < set(teas)
    assert "7 of the closest" in text and len(nearest(home, "what tea?")) == 10


@pytest.mark.parametrize(
    ("one", "other"), [("☕", "☕\ufe0f"), ("ね\u301c", "ね\uff5e"), ("葛\U000e0100飾", "葛飾")]
)
def test_variants_that_look_alike_are_one_text(home, one, other):
    for stored, typed in ((one, other), (other, one)):
        home.update(likes=[stored])
        home.update(likes=[typed])
        assert home.get(query=typed)["my_relations"] == {"owner": {"likes": [stored]}}
        home.update(remove=[typed])
        assert home.likes == []


def test_since_gives_only_what_is_new_or_changed(home, later):
    home.write({"owner": {"likes": ["ancient"], "notes": "n", "updated_at": iso(time.time())}})
    assert news(home, "2000-01-01") == {}
    home.update(likes=["old"], closeness=0.5, feeling="calm")
    home.update("kuro", likes=["old"])
    later(2 * DAY)
    home.update(likes=["new", "mistake"], closeness=0.6, feeling="calm")
    home.update(remove=["mistake"])
    home.update("ゆき", important=["new too"])
    moment = iso(time.time())
    later(3600)
    expected = {"owner": {"likes": ["new"], "closeness": 0.6}, "ゆき": {"important": ["new too"]}}
    for since in ("12h", "1d", "1.5 days", "９０ｍ", moment, moment[:10], moment[:16]):
        assert news(home, since) == expected
    assert news(home, "30m") == {} and news(home, "1w")["owner"]["likes"] == ["old", "new"]
    assert news(home, "1d", target_id="ゆき") == news(home, "1d", query="too")
    assert set(nearest(home, "anything older or newer?", since="1d")) == {"new", "new too"}


def test_since_takes_a_merged_item_for_old(home, later):
    home.write({"taro": {"likes": ["ancient"], "closeness": 0.3}})
    home.update("taro", likes=["old"])
    later(2 * DAY)
    home.update("taro", likes=["new"])
    home.update("太郎", merge_from="taro")
    assert news(home, "1d") == {"太郎": {"likes": ["new"], "aliases": ["taro"]}}
    home.relations.undo(None)
    assert news(home, "1d") == {"taro": {"likes": ["new"]}}


def test_since_is_not_fooled_by_a_clock_that_went_back(home, later):
    home.update(likes=["new"])
    later(-400 * DAY)
    home.update(closeness=0.5)
    later(400 * DAY)
    assert news(home, "1h") == {"owner": {"likes": ["new"]}}


def test_since_gives_the_others_newer_feelings(home):
    def entry(age):
        feelings = {"closeness": 0.5, "feeling": "f", "likes": ["x"]}
        return feelings | {"updated_at": iso(time.time() - age)}

    Home(home.folder, "mofu").write(
        {"petit": entry(60), "owner": entry(DAY), "x": {"feeling": "f"}}
    )
    newer = {"mofu": {"petit": {"closeness": 0.5, "feeling": "f"}}}
    assert home.get(since="12h")["others_relations"] == newer


@pytest.mark.parametrize("tool", ["get_relations", "get_relation_history"])
@pytest.mark.parametrize("since", ["yesterday", "3 months", "-1d", "2026-13-01", "12"])
def test_a_since_that_names_no_time_is_refused(home, tool, since):
    assert "since must be a date" in home.refusal(tool, since=since)


def test_history_finds_when_something_was_learned(home, later):
    home.update(important=[*"abcdefghijklm", "Her name is Sakura"], feeling="new here")
    learned_at = iso(time.time())
    later(DAY)
    for number in range(3):
        home.update(likes=[f"thing {number}"])
    (change,) = history(home, query="NAME")["changes"]
    assert (change["at"], change["new"]) == (learned_at, ["Her name is Sakura"])
    asked = history(home, query="when did I learn her name?")
    assert (asked["changes"], asked["closest"]) == ([], [change])
    assert [change["change_id"] for change in history(home, since="1h")["changes"]] == [4, 3, 2]


def test_history_pages_back_to_the_first_change(home):
    home.write({"owner": {}})
    home.read()
    home.write({"owner": {f"key {number}": "x" * 80 for number in range(450)}})
    fields, offset = [], 0
    while offset is not None:
        text = home.call("get_relation_history", offset=offset)
        fields += [change["field"] for change in json.loads(text)["changes"]]
        offset = len(fields) if f"offset={len(fields)}" in text else None
        assert len(text) < 20_000
    assert fields == list(home.store["owner"])
    two = history(home, limit=2, offset=3)
    assert [change["field"] for change in two["changes"]] == fields[3:5]
    assert "offset=5" in two["notice"] and "notice" not in history(home, limit=2, offset=448)


@pytest.mark.parametrize(
    "text", ['tea 100% "green"_', "tea\\\n\x00", "tea " + "長" * 300, "茶 tea"]
)
def test_any_text_gets_its_date(home, text):
    home.update(likes=[text], notes=text)
    assert all("learned_at" in item for item in home.get(query="which tea?")["closest"])
    assert nearest(home, "which tea?") == [text, text]


def test_an_item_gains_from_what_was_learned_with_it(home):
    trip = ["Flew to Kyoto", "Kyoto was cold", "Ate noodles there", "Left Kyoto by train"]
    other = [f"Fact {number}" for number in range(10)]
    home.write({"owner": {"important": [*other, *trip, *other, "Ate a pear", *other]}})
    found = nearest(home, "What was it she ate in Kyoto?")
    assert found.index("Ate noodles there") < found.index("Ate a pear")


def test_pinning_an_old_fact_is_no_news_and_a_capital_m_is_no_minute(home):
    home.write({"owner": {"important": ["そばアレルギー"]}})
    home.update(remove=["そばアレルギー"], pinned=["そばアレルギー", "新しい"])
    assert home.get(since="1h")["my_relations"] == {"owner": {"pinned": ["新しい"]}}
    assert "since must be" in home.refusal("get_relations", since="1M")


@pytest.mark.parametrize(
    ("items", "query", "matches"),
    [
        (["Sister is Samantha", "Afraid of ants"], "ant", ["Afraid of ants"]),
        (["誕生日は2月3日", "記念日は12月3日"], "2月3日", ["誕生日は2月3日"]),
        (["1,500円の本", "500円玉"], "500", ["500円玉"]),
        (["1,500円の本", "500円玉"], "1500円", ["1,500円の本"]),
        (["Room 30", "Room 3", "Room A3"], "3", ["Room 3", "Room A3"]),
        (["Friend of Zoë", "Zorro"], "zoe", ["Friend of Zoë"]),
        (["Friend of Zoe"], "ZOË", ["Friend of Zoe"]),
        (["かき", "かぎ"], "カキ", ["かき"]),
        (["新しいiPhoneケース"], "iphone けーす", ["新しいiPhoneケース"]),
    ],
)
def test_a_full_match_starts_where_a_word_does_and_ignores_accents(home, items, query, matches):
    home.update(likes=items)
    assert home.get(query=query)["my_relations"] == {"owner": {"likes": matches}}
    assert history(home, query=query)["changes"][0]["new"] == matches


@pytest.mark.parametrize(
    ("items", "query", "closest"),
    [
        (["Cleans the carpets", "Has a pet rabbit"], "pets", ["Has a pet rabbit"]),
        (["Has an old cat", "Loves catering"], "cats", ["Has an old cat", "Loves catering"]),
        (["차를 좋아한다", "기차를 탄다"], "차는 어때", ["차를 좋아한다"]),
        (["Born in March", "Born to run"], "born when?", ["Born to run", "Born in March"]),
        (["Birthday in March", "Birds"], "Her birthday?", ["Birthday in March"]),
        (["コーヒーが好き", "コート", "ヒーター"], "コーヒーの豆", ["コーヒーが好き"]),
        (["コート", "雨"], "コーヒーの豆", ["コート"]),
    ],
)
def test_scraps_are_among_the_closest_only_for_want_of_better(home, items, query, closest):
    home.update(important=items)
    assert sorted(nearest(home, query)) == sorted(closest)


@pytest.mark.parametrize("query", ["猫", "猫の名前は？"])
def test_a_search_names_the_targets_that_its_items_mention(home, query):
    home.update(important=["猫のミケを飼っている", "犬のポチ"])
    home.update("mike", aliases=["ミケ"], likes=["かつお節"])
    home.update("ポチ", likes=["骨"])
    notice = home.get(query=query)["notice"]
    assert "'mike'" in notice and "target_id" in notice and "ポチ" not in notice
    assert "notice" not in home.get(query="ミケ")
