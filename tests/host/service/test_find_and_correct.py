import pytest

from tests.support.home import Home


def test_a_fact_is_corrected_in_one_change(home):
    home.update(important=["血液型はA", "誕生日は2月"], likes=["血液型はA"])
    home.call("update_relation", target_id="owner", remove=["血液型はＡ "], important=["血液型はB"])
    assert (home.store["owner"]["important"], home.likes) == (["誕生日は2月", "血液型はB"], [])
    assert {event["change_id"] for event in home.history()} == {1, 2}


def test_an_exact_match_comes_first(home):
    home.write({"owner": {"likes": ["ｺｰﾋｰ", "コーヒー"]}})
    home.update(remove=["コーヒー", ""])
    assert home.likes == ["ｺｰﾋｰ"]


def test_a_miss_changes_nothing_and_gives_the_nearest(home):
    home.update(important=["誕生日は2月3日", "犬を飼っている", "a", "b", "c"])
    before = home.store
    text = home.refusal(
        "update_relation", target_id="owner", remove=["a", "誕生日は2月"], likes=["x"]
    )
    assert "'誕生日は2月' was not found" in text and "'誕生日は2月3日'" in text and "犬" not in text
    assert "no items" in home.refusal("update_relation", target_id="nobody", remove=["a"])
    assert home.store == before


def test_contradictions_and_lookalike_targets_are_stored_and_pointed_out(home):
    home.update(dislikes=["ｺｰﾋｰ"], likes=["雨"])
    assert "among the dislikes: 'コーヒー'" in home.update(likes=["コーヒー"])
    assert "among the likes: '雨'" in home.update(dislikes=["雨"])
    assert home.update(remove=["雨"], likes=["雨"]) == ""
    assert "taken for 'owner'" in home.update("Ｏwner", notes="x")
    assert list(home.get(target_id="OWNER")["my_relations"]) == ["owner"]
    assert "their id, 'owner'" in home.call("forget_relation", target_id="OWNER")
    assert home.likes == ["コーヒー", "雨"] and "Ｏwner" not in home.store


@pytest.fixture
def household(home):
    home.write(
        {
            "self": {"likes": ["イヌの動画"]},
            "owner": {"likes": ["イヌ", "ネコ"], "notes": "Dog PARK", "closeness": 0.9},
        }
    )
    Home(home.folder, "mofu").write(
        {"self": {}, "petit": {"feeling": "いぬ友達"}, "owner": {"dislikes": ["ｲﾇの毛", "雷"]}}
    )
    Home(home.folder, "kuro").write({"petit": {"closeness": 0.2}})
    return home


@pytest.mark.parametrize(
    ("arguments", "mine", "others"),
    [
        ({"target_id": "self"}, {"self": {"likes": ["イヌの動画"]}}, {}),
        ({"target_id": "nobody"}, {}, {}),
        (
            {"about_me": "true"},
            {},
            {"kuro": {"petit": {"closeness": 0.2}}, "mofu": {"petit": {"feeling": "いぬ友達"}}},
        ),
        ({"about_me": True, "target_id": "kuro"}, {}, {"kuro": {"petit": {"closeness": 0.2}}}),
        (
            {"query": "いぬ"},
            {"self": {"likes": ["イヌの動画"]}, "owner": {"likes": ["イヌ"]}},
            {"mofu": {"petit": {"feeling": "いぬ友達"}, "owner": {"dislikes": ["ｲﾇの毛"]}}},
        ),
        ({"query": "OWNER　ねこ"}, {"owner": {"likes": ["ネコ"]}}, {}),
        ({"query": "park ｄｏｇ"}, {"owner": {"notes": "Dog PARK"}}, {}),
        ({"target_id": "owner", "query": "雷"}, {}, {"mofu": {"owner": {"dislikes": ["雷"]}}}),
    ],
)
def test_narrowing(household, arguments, mine, others):
    assert household.get(**arguments) == {"my_relations": mine, "others_relations": others}
