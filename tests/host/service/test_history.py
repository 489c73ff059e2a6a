import json

import pytest

from relations_mcp.model.errors import RelationsError
from relations_mcp.storage import history
from tests.support.home import unstamped
from tests.support.stores import item


def changes(home, **arguments):
    return json.loads(home.call("get_relation_history", **arguments))["changes"]


def test_closeness_over_time_with_each_source(home, wire, later):
    home.update(closeness=0.1, likes=["雨"])
    later()
    home.write({"owner": home.store["owner"] | {"closeness": 0.2}})
    home.read()
    later()
    wire.board.store.update("owner", closeness=0.3)
    home.read()
    del home.env["RELATIONS_PORT"]
    later()
    home.cli("update", "owner", "--closeness", "0.4")
    home.update("self", closeness=1)
    found = changes(home, target_id="owner", field="closeness")
    assert [(c["source"], c["old"], c["new"]) for c in found] == [
        ("CLI", 0.3, 0.4),
        ("board", 0.2, 0.3),
        ("hand edit", 0.1, 0.2),
        ("Claude", None, 0.1),
    ]
    assert len({change["at"] for change in found}) == 4


def test_history_and_its_reply_are_bounded(home, monkeypatch):
    monkeypatch.setattr(history, "MAX_CHANGES", 60)
    for number in range(70):
        home.update(notes=f"{number}" * 2000)
    assert [event["change_id"] for event in home.history()] == list(range(70, 10, -1))
    text = home.call("get_relation_history")
    assert len(text) < 20_000 and "newest" in json.loads(text)["notice"]
    monkeypatch.setattr(history, "MAX_BYTES", 30_000)
    home.update(notes="short")
    assert 2 < len(home.history()) < 6


def test_undo_restores_the_entry_and_can_be_undone(home):
    home.update(likes=["a", "b", "c"], feeling="安心")
    first = unstamped(home.store)
    home.update(remove=["b"], likes=["d"], feeling="不安", notes="n")
    second = unstamped(home.store)
    home.update(likes=["a"])  # moves only updated_at, so it is not "the last change"
    assert home.call("undo_relation_change").startswith("undid change 2\n")
    assert unstamped(home.store) == first
    home.call("undo_relation_change")
    assert unstamped(home.store) == second


def test_undo_by_id_keeps_later_changes(home):
    home.update(likes=["a"], closeness=0.1, feeling="1")
    home.update(likes=["wrong"], remove=["a"], closeness=0.9, feeling="2")
    home.update(likes=["later"], feeling="3")
    assert "owner.feeling" in home.call("undo_relation_change", change_id="2")
    assert unstamped(home.store) == {
        "owner": {"likes": ["a", "later"], "closeness": 0.1, "feeling": "3"}
    }
    assert "later changes" in home.refusal("undo_relation_change", change_id=2)
    assert "no change 99" in home.refusal("undo_relation_change", change_id=99)


def test_undo_of_a_creation_a_clear_and_an_edit_of_several_targets(home):
    home.write({"a": {"likes": ["x"]}, "b": {"notes": "y"}, "c": {}})
    start = home.store
    with pytest.raises(RelationsError, match="no change to undo"):
        home.relations.undo(None)
    for change in (
        lambda: home.update("typo", likes=["x"]),
        lambda: home.relations.clear("a", "likes"),
        lambda: home.write({"a": home.store["a"] | {"likes": []}, "c": home.store["c"]}),
    ):
        change()
        home.read()
        home.cli("undo")
        assert unstamped(home.store) == start


def test_undo_leaves_a_target_that_has_grown_since(home):
    home.update(likes=["first"])
    home.update(likes=[item(1)])
    home.relations.undo(1)
    assert home.likes == [item(1)]


@pytest.mark.parametrize("taken_in_earlier", [False, True])
def test_the_owners_undo_passes_over_a_change_from_the_board(home, wire, taken_in_earlier):
    home.update(likes=["right"])
    home.update(likes=["mistake"])
    wire.board.store.update("owner", likes=["board"])
    if taken_in_earlier:
        home.read()
    with pytest.raises(RelationsError, match="change_id=2"):
        home.relations.undo(None)
    assert "Undid change 2" in home.cli("undo").stdout
    assert home.likes == ["right", "board"]
    assert home.relations.undo(3).value.undoes == 3 and home.likes == ["right"]


def test_the_owners_undo_passes_over_an_edit_that_this_very_call_took_in(home):
    home.update(likes=["right"])
    home.update(likes=["mistake"])
    home.write({"owner": home.store["owner"] | {"notes": "typed"}})
    home.cli("undo")
    assert unstamped(home.store) == {"owner": {"likes": ["right"], "notes": "typed"}}


def test_undoing_a_change_from_before_a_fold_changes_the_person(home):
    home.update("taro", likes=["虫", "雨"])
    home.update("taro", remove=["虫"], likes=["mistake"])
    home.update("boy", merge_from="taro")
    home.relations.undo(2)
    assert unstamped(home.store) == {"boy": {"likes": ["虫", "雨"], "aliases": ["taro"]}}


def test_a_program_writes_to_an_id_that_was_folded_while_the_board_was_away(home, wire):
    home.update("taro", likes=["虫"])
    wire.is_plugged_in = False
    home.update("boy", merge_from="taro")
    wire.board.store.update("taro", likes=["雨"])
    wire.is_plugged_in = True
    assert home.read() == ""
    assert unstamped(home.store) == {"boy": {"likes": ["虫", "雨"], "aliases": ["taro"]}}


def test_undoing_a_rename_says_what_stays_under_the_new_id(home):
    home.update("taro", likes=["虫"])
    home.update("boy", merge_from="taro")
    home.update("taro", likes=["雨"])
    assert "'boy' stays beside 'taro'" in home.call("undo_relation_change", change_id=2)
    assert unstamped(home.store) == {"boy": {"likes": ["雨"]}, "taro": {"likes": ["虫"]}}
