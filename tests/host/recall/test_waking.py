"""What a read shows when it can't show everything."""

import json
import re
from datetime import date, timedelta
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relations_mcp.model.notices import Command, Notice
from relations_mcp.recall.json_reply import json_page
from relations_mcp.recall.paging import Paging
from tests.support.briefs import knowing
from tests.support.home import Home, canonical
from tests.support.stores import LISTS, sample_store


def pages(read, budget=20_000):
    offset = 0
    while offset is not None:
        text = read(offset)
        assert len(text) < budget
        page = json.loads(text)
        yield page
        onward = re.search(r"offset=(\d+)", page.get("notice", ""))
        assert not onward or int(onward[1]) > offset
        offset = onward and int(onward[1])


def reply(stores, budget, notices=(), offset=0):
    return json_page(knowing(stores), stores, list(notices), Paging(budget, offset)).text


def first_page(stores, budget, notices=()):
    return next(pages(lambda offset: reply(stores, budget, notices), budget))


def numbered(label, count):
    return [f"{label} number {number:04}" for number in range(count)]


def test_a_read_is_indented_if_that_fits_then_compact_and_then_cut(home):
    def reply_for(size):
        home.write({"a": {"notes": "x" * 16000, "feeling": "y" * size}})
        return home.call("get_relations")

    def whole():
        return {"my_relations": home.store, "others_relations": {}}

    room = 19_999 - len(reply_for(0))
    assert reply_for(room) == canonical(whole()).decode()
    assert reply_for(room + 1) == json.dumps(whole(), separators=(",", ":"))
    cut = reply_for(room + 100)
    assert "notice" in json.loads(cut)
    assert cut == json.dumps(json.loads(cut), separators=(",", ":"), ensure_ascii=False)


def test_the_first_five_facts_come_and_else_the_newest():
    facts = numbered("fact", 500)
    shown = first_page({"me": {"owner": {"important": facts}}}, 1_000)["my_relations"]["owner"]
    newest = len(shown["important"]) - 5
    assert newest > 20 and shown["important"] == facts[:5] + facts[-newest:]
    shown = first_page({"me": {"owner": {"likes": facts}}}, 1_000)["my_relations"]["owner"]
    assert len(shown["likes"]) > 20 and shown["likes"] == facts[-len(shown["likes"]) :]


@pytest.mark.parametrize("field", ["pinned", "important", "likes"])
def test_no_target_crowds_out_the_others(field):
    store = {
        "owner": {field: numbered("many", 2_000), "feeling": "f" * 9_000},
        "wordy": {field: numbered("long" * 20, 100)},
        "quiet": {field: numbered("few", 5), "closeness": 0.1, "feeling": "calm"},
    }
    shown = first_page({"me": store}, 2_000)["my_relations"]
    assert shown["quiet"] == store["quiet"] and shown["wordy"][field]


def test_the_owners_first_ten_facts_survive_many_wordy_targets():
    facts = numbered("a fact that is about as long as a sentence in English is,", 50)
    store = {f"person {number}": {"important": facts} for number in range(25)}
    shown = first_page({"me": store | {"owner": {"important": facts}}}, 20_000)["my_relations"]
    assert shown["owner"]["important"][:10] == facts[:10]


def test_a_crowd_of_targets_does_not_keep_the_pins_out():
    store = {f"person {number}": {"closeness": 0.5} for number in range(300)}
    store["last"] = {"pinned": ["そばアレルギー", "誕生日は2月3日"]}
    page = first_page({"me": store}, 1_000)
    assert page["my_relations"]["last"] == store["last"] and "Pinned" not in page["notice"]


def test_the_notice_says_when_pins_outgrow_the_budget():
    store = {"owner": {"pinned": numbered("pin", 100)}}
    page = first_page({"me": store}, 1_000)
    cut = 100 - len(page["my_relations"]["owner"]["pinned"])
    assert f"Pinned facts outgrow this budget ({cut} cut)" in page["notice"]


def test_the_notice_is_short_and_says_when_to_tidy():
    usual, large = (first_page({"me": sample_store(size)}, 4_000) for size in (14_000, 22_000))
    assert "tidy" not in usual["notice"] and "large: tidy owner" in large["notice"]
    assert len(large["notice"]) < 200


@pytest.mark.parametrize("budget", [1_000, 4_000, 20_000])
def test_a_page_uses_its_budget(budget):
    assert budget - 250 < len(reply({"me": sample_store(100_000)}, budget)) < budget


def test_paging_reaches_every_item_once_though_only_one_page_has_notices(home):
    stores = {"petit": sample_store(100_000), "mofu": sample_store(40_000)}
    home.write(stores["petit"])
    home.read()
    home.write(b"{broken")
    Home(home.folder, "mofu").write(stores["mofu"])
    found = list(pages(lambda offset: home.call("get_relations", offset=offset)))
    assert "set aside" in found[0]["notice"] and "set aside" not in found[1]["notice"]
    for character, store in stores.items():
        held = [({"petit": page["my_relations"]} | page["others_relations"]) for page in found]
        for target, entry in store.items():
            parts = [page.get(character, {}).get(target, {}) for page in held]
            assert {name for part in parts for name in part} == set(entry)
            for name in LISTS:
                items = [item for part in parts for item in part.get(name, [])]
                assert sorted(items) == sorted(entry[name])


def test_a_command_and_a_kept_file_survive_a_small_budget():
    folder = "/home/someone/petit_data/characters/petit/data"
    kept = f"{folder}/relations.json.aside/unreadable-0123abcd.json"
    command = f"relations import --replace {folder}/relations.json.aside/before-0.json"
    notices = [Notice(f"{folder}/{name} can't be read: {'why ' * 60}") for name in range(40)]
    notices.append(Notice("So " * 100, PurePosixPath(kept), " and" * 50))
    notices.append(Notice("Run ", Command(command)))
    page = first_page({"me": sample_store(40_000)}, 1_000, notices)
    assert kept in page["notice"] and command in page["notice"] and page["my_relations"]


LONG = st.builds(
    str.__mul__, st.sampled_from(['"', "\x01", "猫", "x"]), st.sampled_from([1, 128, 2000])
)
VALUES = LONG | st.lists(LONG, max_size=3) | st.dictionaries(st.text(max_size=2), LONG, max_size=3)
NAMES = st.sampled_from(["feeling", "closeness", "likes", "notes", "pinned", "important"]) | LONG
ENTRIES = st.dictionaries(NAMES, VALUES, max_size=4)


@settings(max_examples=40)
@given(
    st.dictionaries(LONG.map(lambda text: text[:128]), ENTRIES | LONG, max_size=3),
    st.sampled_from([0, 100]),
    st.sampled_from([1_000, 3_000, 20_000]),
    st.sampled_from(["me", '"' * 128]),
)
def test_any_store_pages_within_any_budget_and_loses_no_text(store, crowd, budget, character):
    store |= {f"t{n}": {"feeling": "z" * 60} for n in range(crowd)}
    notices = [Notice("\n" * 3000), Notice(Command("c" * 900))]
    found = list(pages(lambda at: reply({character: store}, budget, notices, at), budget))
    shown = [
        s for page in found for s in [page["my_relations"], *page["others_relations"].values()]
    ]
    assert len({target for part in shown for target in part}) == len(store)

    def letters(entries, letter):
        values = [v for e in entries for v in (e.values() if isinstance(e, dict) else [e])]
        return json.dumps(values, ensure_ascii=False).count(letter)

    entries = [entry for part in shown for entry in part.values()]
    for letter in "猫xz":
        assert letters(entries, letter) >= letters(store.values(), letter)


def test_a_large_entrys_reply_shows_what_was_added(home):
    home.write(sample_store(40_000))
    text = home.call("update_relation", target_id="owner", likes=["新しい"])
    head, note = text.splitlines()
    assert len(text) < 4_000 and "get_relations" in note
    assert json.loads(head.removeprefix("updated relation for 'owner': "))["likes"][-1] == "新しい"


def test_the_budget_comes_from_the_call_or_else_the_environment(home):
    home.write(sample_store(40_000))
    home.env["RELATIONS_READ_BUDGET"] = "3000"
    for arguments, budget in (({}, 3_000), ({"budget": 0}, 3_000), ({"budget": "6000"}, 6_000)):
        assert budget - 250 < len(home.call("get_relations", **arguments)) <= budget
    for budget in (999, 20_001):
        assert "from 1,000 to 20,000" in home.refusal("get_relations", budget=budget)


def until(text, days):
    return f"{text} (until {date.today() + timedelta(days)})"


def test_near_plans_come_right_after_the_pins_and_passed_ones_last():
    near = [until("exam", 7), until("interview", -3)]
    far, passed = until("wedding", 8), until("a cold", -4)
    facts = numbered("fact", 200)
    store = {f"person {number}": {"closeness": 0.5} for number in range(100)}
    store["owner"] = {"important": [*facts[:99], *near, far, *facts[99:], passed], "pinned": ["p"]}
    page = first_page({"me": store}, 1_000)
    shown = page["my_relations"]["owner"]
    assert shown["pinned"] == ["p"] and set(shown["important"]) - set(facts) == set(near)
    assert page["today"] == date.today().isoformat()
    found = list(pages(lambda offset: reply({"me": store}, 1_000, offset=offset), 1_000))
    assert [passed in str(page) for page in found].index(True) == len(found) - 1


def test_search_still_finds_a_passed_plan(home):
    home.write({"owner": {"important": [until("a cold", -30)]}})
    assert home.get(query="cold")["my_relations"] == home.store


def test_a_long_important_list_starves_nothing():
    mine = {"important": numbered("fact", 900), "likes": ["a", "b"], "notes": "early riser"}
    page = first_page({"me": {"owner": mine}, "mofu": {"me": {"feeling": "fond"}}}, 1_000)
    shown = page["my_relations"]["owner"]
    assert shown | {"important": mine["important"]} == mine and len(shown["important"]) > 15
    assert page["others_relations"] == {"mofu": {"me": {"feeling": "fond"}}}


def test_tidying_is_suggested_by_the_usual_read_and_not_by_a_small_or_narrow_one(home):
    home.write({"owner": {"important": numbered("fact", 300)}})
    assert "tidy" not in home.get(budget=1000)["notice"]
    home.env["RELATIONS_READ_BUDGET"] = "2000"
    assert "tidy owner" in home.get()["notice"]
    assert "tidy" not in home.get(query="fact")["notice"]


@pytest.mark.parametrize("brief", [False, True])
def test_a_change_between_two_pages_is_pointed_out(home, brief):
    def read(offset):
        return home.call("get_relations", budget=1000, offset=offset, brief=brief)

    home.write({"owner": {"likes": numbered("like", 200)}})
    offset = int(re.search(r"offset=(\d+)", read(0))[1])
    assert "has changed" not in read(offset)
    home.update(remove=["like number 0199"])
    assert "has changed since the last page" in read(offset)
    assert "like number 0148" in read(50) and "has changed" not in read(50)


@pytest.mark.parametrize("offset", [9_999, 10_000, 99_999, 10**6, 10**12])
def test_a_callers_own_large_offset_is_past_the_end(home, offset):
    home.write({"owner": {"likes": numbered("like", 200)}})
    assert home.get(offset=offset)["notice"] == "There is nothing past this offset."


def test_a_siblings_self_is_not_ours(home):
    home.write({"self": {"likes": ["mine"], "aliases": ["me"]}})
    Home(home.folder, "mofu").write({"self": {"likes": ["theirs"]}})
    for arguments in ({"target_id": "self"}, {"target_id": "me"}, {"about_me": True}):
        assert home.get(**arguments)["others_relations"] == {}
    assert "@mofu ♥theirs [via mofu]\n@you ♥mine" in home.call("get_relations", brief=True)


def test_show_prints_what_the_server_would_though_the_shell_has_no_owner_id(home):
    home.write({name: {"important": numbered(name, 200)} for name in ("taro", "sakura")})
    home.env["OWNER_ID"] = "sakura"
    served = home.get(budget=2000)
    del home.env["OWNER_ID"]
    assert json.loads(home.cli("show", "--budget", 2000).stdout) == served
    taro, sakura = (len(served["my_relations"][name]["important"]) for name in ("taro", "sakura"))
    assert sakura > 2 * taro
