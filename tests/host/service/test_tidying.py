"""`merge_from`, aliases, `replace` and `pinned`."""

import json

import pytest

from tests.support.home import Home, text_of, unstamped

TARO = {"likes": ["サッカー", "ｶﾚｰ"], "feeling": "元気な子", "closeness": 0.3, "notes": "小3"}
TAROU = {"likes": ["カレー"], "closeness": 0.6, "notes": "となりに住む", "feeling": ""}


def update(home, target_id="owner", **arguments):
    return home.call("update_relation", target_id=target_id, **arguments)


def changes(home, **arguments):
    return json.loads(home.call("get_relation_history", **arguments))["changes"]


@pytest.fixture
def one_boy(home):
    """Known under two ids, which are then merged."""
    update(home, "taro", **TARO, pinned=["卵アレルギー"], aliases=["たっくん"])
    update(home, "太郎", **TAROU)
    home.before = unstamped(home.store)
    home.reply = update(home, "太郎", merge_from="taro")
    return home


def test_a_merge_joins_lists_keeps_both_notes_and_says_what_lost(one_boy):
    assert unstamped(one_boy.store) == {
        "太郎": {
            "likes": ["カレー", "サッカー"],
            "feeling": "元気な子",
            "closeness": 0.6,
            "notes": "となりに住む\n小3",
            "pinned": ["卵アレルギー"],
            "aliases": ["たっくん", "taro"],
        }
    }
    assert "Merged 'taro' into '太郎'" in one_boy.reply and "closeness 0.3" in one_boy.reply
    merge = [
        c for c in changes(one_boy, target_id="太郎", field="closeness") if c["change_id"] == 3
    ]
    assert 0.3 in [change.get("lost_in_conflict") for change in merge]


def test_a_merge_is_one_change_that_can_be_undone(one_boy):
    assert one_boy.call("undo_relation_change").startswith("undid change 3")
    assert unstamped(one_boy.store) == one_boy.before


def test_history_follows_the_person_and_forgetting_erases_both_pasts(one_boy):
    assert {change["change_id"] for change in changes(one_boy, target_id="太郎")} == {1, 2, 3}
    assert changes(one_boy, target_id="taro") == changes(one_boy, target_id="太郎")
    assert one_boy.call("forget_relation", target_id="たっくん").startswith("forgot '太郎'")
    assert changes(one_boy) == []
    assert not any("サッカー".encode() in data for data, _ in one_boy.snapshot().values())


def test_an_alias_means_its_target_in_every_tool(one_boy):
    Home(one_boy.folder, "mofu").write({"taro": {"notes": "n"}, "owner": {}})
    Home(one_boy.folder, "kuro").write({"boy": {"aliases": ["太郎"]}, "p": {"aliases": ["petit"]}})
    assert update(one_boy, "taro", likes=["虫"]).startswith("updated relation for '太郎'")
    cleared = one_boy.call("clear_relation_field", target_id="taro", field="notes")
    assert cleared == "cleared 'notes' for '太郎'"
    read = one_boy.get(target_id="たっくん")
    assert read["my_relations"] == one_boy.store == one_boy.get(query="たっくん")["my_relations"]
    others = {name: list(store) for name, store in read["others_relations"].items()}
    assert others == {"kuro": ["boy"], "mofu": ["taro"]}
    assert list(one_boy.get(about_me=True)["others_relations"]["kuro"]) == ["p"]
    resource = one_boy.session(lambda client: client.read_resource("relations://target/taro"))
    assert json.loads(resource.contents[0].text) == one_boy.store["太郎"]


def test_a_merge_into_a_new_id_or_an_own_alias_renames(home):
    update(home, "taro", **TARO)
    was = unstamped(home.store)["taro"]
    assert "Renamed 'taro' to '太郎'" in update(home, "太郎", merge_from="taro", closeness=0.9)
    assert unstamped(home.store) == {"太郎": was | {"closeness": 0.9, "aliases": ["taro"]}}
    update(home, "taro", merge_from="太郎")
    assert unstamped(home.store) == {"taro": was | {"closeness": 0.9, "aliases": ["太郎"]}}


def test_a_merge_sent_twice_changes_nothing_more(one_boy):
    before = one_boy.store
    assert "already" in update(one_boy, "太郎", merge_from="taro")
    assert one_boy.store == before


def test_a_merge_keeps_odd_values_and_notes_too_long_to_join(home):
    old = {"notes": "a" * 9000, "likes": "雨", "tags": [1, {"a": 2}], "age": 8}
    home.write(
        {"old": old, "new": {"notes": "b" * 9000, "likes": ["雪"], "tags": [1]}, "v": "text"}
    )
    update(home, "new", merge_from="old")
    update(home, "new", merge_from="v")
    assert unstamped(home.store) == {
        "new": old
        | {"notes": "b" * 9000, "notes (2)": "a" * 9000, "likes": ["雪", "雨"], "value": "text"}
        | {"aliases": ["old", "v"]}
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"aliases": ["太郎"]}, "'太郎' is a target of its own"),
        ({"aliases": ["taro"]}, "'taro' already means '太郎'"),
        ({"aliases": ["taro"], "replace": True}, "'taro' already means '太郎'"),
        ({"aliases": ["self"]}, "'self' always means you"),
        ({"aliases": ["x" * 129]}, "the limit is 128"),
        ({"merge_from": "TARO"}, "no target 'TARO'.*differs from 'taro'"),
        ({"merge_from": "self"}, "'self' always means you"),
        ({"merge_from": "太郎", "remove": ["absent"]}, "not found"),
    ],
)
def test_what_would_confuse_two_targets_is_refused(one_boy, arguments, cause):
    update(one_boy, "self", notes="me")
    before = one_boy.store
    refusal = one_boy.refusal("update_relation", target_id="kuro", notes="x", **arguments)
    assert all(part in refusal for part in cause.split(".*")) and one_boy.store == before


def test_owner_is_no_alias_for_anyone_else(home):
    home.env["OWNER_ID"] = "sakura"
    update(home, notes="x")
    refusal = home.refusal("update_relation", target_id="kuro", aliases=["owner"])
    assert "'owner' already means 'sakura'" in refusal
    update(home, "さくら", merge_from="owner")
    assert "for 'さくら'" in update(home, notes="y")


def test_an_alias_that_a_hand_gave_two_targets_is_never_guessed(home):
    home.write({"a": {"aliases": ["x"]}, "b": {"aliases": "x"}})
    for tool in ("update_relation", "forget_relation"):
        assert "'a', 'b'" in home.refusal(tool, target_id="x")
    assert list(home.get(target_id="x")["my_relations"]) == ["a", "b"]
    update(home, "a", likes=["still writable"])
    update(home, "b", remove=["x"])
    assert "for 'a'" in update(home, "x", notes="n")


def test_a_read_of_an_unknown_id_names_who_mentions_it(home):
    home.write({"owner": {"important": ["妹はヒナタ"]}, "kuro": {"notes": "n"}})
    assert "mentioned under 'owner'" in home.get(target_id="ひなた")["notice"]
    assert "notice" not in home.get(target_id="nobody")


@pytest.mark.parametrize(
    ("name", "usual_id"), [("さくらちゃん", "aki"), ("さくら", "aki"), ("Petit-chan", "self")]
)
def test_a_new_target_named_as_the_owner_or_the_character_is_stored_with_a_hint(
    home, name, usual_id
):
    home.env |= {"OWNER_ID": "aki", "OWNER_NAME": "さくらさん"}
    assert "\n" not in update(home, "aki", notes="x") + update(home, "self", notes="x")
    assert f"target_id={usual_id!r}, merge_from={name!r}" in update(home, name, likes=["雨"])
    assert home.store[name]["likes"] == ["雨"] and "\n" not in update(home, name, likes=["雪"])


def test_replace_rewrites_the_given_lists_in_one_change(home):
    stale = [f"stale {number}" for number in range(173)]
    update(home, important=["kept", *stale], likes=["雨"], dislikes=["雷"], notes="n")
    before = unstamped(home.store)
    lists = {"important": ["new", "kept", "new "], "likes": ["雪"], "dislikes": []}

    async def read_and_tidy(client):
        await client.call_tool("get_relations")
        tidying = {"target_id": "owner", "replace": True, **lists}
        return text_of(await client.call_tool("update_relation", tidying))

    reply = home.session(read_and_tidy)
    assert "important: 173 items went" in reply and "likes: 1 item went" in reply
    after = {"important": ["new", "kept"], "likes": ["雪"]}
    assert unstamped(home.store) == {"owner": before["owner"] | after}
    home.call("undo_relation_change")
    assert unstamped(home.store) == before


def test_pinned_is_a_list_like_any_other(home):
    update(home, pinned=["そばアレルギー", "誕生日は3月"])
    stale = home.store
    update(home, pinned=["そばｱﾚﾙｷﾞｰ", "誕生日は2月"], remove=["誕生日は３月"])
    stale["owner"]["pinned"].append("左利き")
    home.write(stale)
    pins = home.get()["my_relations"]["owner"]["pinned"]
    assert pins == ["そばアレルギー", "誕生日は2月", "左利き"]


def test_a_replace_counts_what_remove_took_too(home):
    home.update(likes=["a", "b"])
    assert "1 item went" in home.update(likes=["a"], remove=["b"], replace=True)


def test_an_alias_that_makes_someone_the_owner_is_pointed_out(home):
    home.env["OWNER_ID"] = "sakura"
    assert "`owner` now means 'bob'" in home.update("bob", aliases=["owner"])
