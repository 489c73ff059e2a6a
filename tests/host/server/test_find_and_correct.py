import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relations_mcp import replies
from relations_mcp.session import Outcome
from tests.support.home import Home, canonical
from tests.support.stores import LISTS, sample_store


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
    assert "differs from 'owner'" in home.update("Ｏwner", notes="x")
    assert "differs from 'owner'" in home.get(target_id="OWNER")["notice"]
    assert "differs from 'owner'" in home.call("forget_relation", target_id="OWNER")
    assert home.likes == ["コーヒー", "雨"] and "Ｏwner" in home.store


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
        ({"query": "いぬ ねこ"}, {}, {}),
        ({"target_id": "owner", "query": "雷"}, {}, {"mofu": {"owner": {"dislikes": ["雷"]}}}),
    ],
)
def test_narrowing(household, arguments, mine, others):
    assert household.get(**arguments) == {"my_relations": mine, "others_relations": others}


def pages(read):
    offset = 0
    while offset is not None:
        text = read(offset)
        assert len(text) < 20_000
        page = json.loads(text)
        yield page
        onward = re.search(r"offset=(\d+)", page.get("notice", ""))
        assert not onward or int(onward[1]) > offset
        offset = onward and int(onward[1])


def test_a_large_store_comes_as_an_overview_and_then_in_pages(home):
    store = sample_store(400_000)
    home.write(store)
    Home(home.folder, "mofu").write(sample_store(40_000))
    first, *rest = pages(lambda offset: home.call("get_relations", offset=offset))
    assert next(iter(first)) == "notice" and "petit on owner" in first["notice"]
    assert list(first["others_relations"]["mofu"]) == list(store)
    for target, entry in store.items():
        shown = first["my_relations"][target]
        assert (shown["closeness"], shown["feeling"]) == (entry["closeness"], entry["feeling"])
        for name in LISTS:
            parts = [page["my_relations"].get(target, {}).get(name, []) for page in [first, *rest]]
            assert parts[0] and [item for part in reversed(parts) for item in part] == entry[name]


def test_a_read_is_whole_up_to_the_bound(home):
    def reply_for(size):
        home.write({"a": {"notes": "x" * 16000, "feeling": "y" * size}})
        return home.call("get_relations")

    room = 19_999 - len(reply_for(0))
    assert (
        reply_for(room) == canonical({"my_relations": home.store, "others_relations": {}}).decode()
    )
    assert "notice" in json.loads(reply_for(room + 1))


LONG = st.builds(
    str.__mul__, st.sampled_from(['"', "\x01", "猫", "x"]), st.sampled_from([1, 300, 5400])
)
VALUES = LONG | st.lists(LONG, max_size=4) | st.dictionaries(st.text(max_size=2), LONG, max_size=4)
NAMES = st.sampled_from(["feeling", "closeness", "likes", "notes"]) | LONG
ENTRIES = st.dictionaries(NAMES, VALUES, max_size=4)


@settings(max_examples=60)
@given(
    st.dictionaries(st.text(max_size=128), ENTRIES | LONG, max_size=4), st.sampled_from([0, 400])
)
def test_any_store_pages_within_the_bound_and_loses_no_text(store, crowd):
    store |= {f"t{n}": {"feeling": "z" * 60} for n in range(crowd)}
    notices = ["\n" * 3000]
    found = list(pages(lambda offset: replies.read("me", {"me": store}, notices, offset)))
    assert {target for page in found for target in page["my_relations"]} == set(store)

    def letters(entries, letter):
        values = [v for e in entries for v in (e.values() if isinstance(e, dict) else [e])]
        return json.dumps(values, ensure_ascii=False).count(letter)

    shown = [entry for page in found for entry in page["my_relations"].values()]
    for letter in "猫xz":
        assert letters(shown, letter) >= letters(store.values(), letter)


@given(st.text(min_size=1, max_size=128), ENTRIES)
def test_any_updates_reply_is_within_the_bound(target, entry):
    reply = replies.updated(Outcome((target, entry), ["x" * 3000]))
    assert len(reply) < 4_000


def test_a_large_entrys_reply_shows_what_was_added(home):
    home.write(sample_store(40_000))
    reply = home.call("update_relation", target_id="owner", likes=["新しい"])
    head, note = reply.splitlines()
    assert len(reply) < 4_000 and "get_relations" in note
    assert json.loads(head.removeprefix("updated relation for 'owner': "))["likes"][-1] == "新しい"
