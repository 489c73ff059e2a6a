"""Calls as real clients and models make them."""

import json

import pytest
from mcp import MCPError, types

from tests.support.home import unstamped


def test_keys_that_clients_add_are_ignored_and_mistakes_are_not(home):
    added = {"toolCallId": "call_1", "sessionId": "s", "chatInput": "やあ", "tool": "update"}
    added |= {"action": "sendMessage", "wait_for_previous": True, "task_progress": "- [ ] a"}

    def update(arguments):
        return home.session(
            lambda client: client.call_tool("update_relation", {"target_id": "self", **arguments})
        )

    assert not update({"likes": ["雨"], **added}).is_error
    assert "'likes'" in update({"like": ["雪"], **added}).content[0].text
    assert update({"likes": ["雪"], "action": "remove"}).is_error
    assert unstamped(home.store) == {"self": {"likes": ["雨"]}}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("notes", '晴れ</notes>\n<parameter name="closeness">0.8'),
        ("notes", "晴れ</parameter> <parameter name='closeness'>0.8</parameter>"),
        ("feeling", '好き</feeling><x:parameter name="mood">a<x:parameter name="closeness">1'),
        ("likes", ["雨", '雪</likes><parameter name="closeness">0.8']),
        ("likes", json.dumps(['雪</likes><parameter name="closeness">0.8'])),
    ],
)
def test_a_swallowed_argument_is_named(home, name, value):
    said = home.refusal("update_relation", target_id="self", **{name: value})
    assert said.startswith(name) and "swallowed closeness" in said and not home.copy.exists()


@pytest.mark.parametrize(
    "text",
    [
        "<notes>a</notes> <b>c</b>",
        '<parameter name="closeness">1</notes>',
        '</feeling><parameter name="closeness">',
        '</notes><parameter name="colour">',
        '</notes><parameter name="notes">',
        '<parameter name="a">1</parameter><parameter name="likes">2</parameter>',
    ],
)
def test_other_markup_is_stored_as_typed(home, text):
    home.call("update_relation", target_id="self", notes=text)
    assert home.store["self"]["notes"] == text


def test_an_empty_string_is_not_given_unless_it_is_text(home):
    home.write(
        {"self": {"closeness": 0.5, "notes": "a", "updated_at": "2020-01-01T00:00:00+09:00"}}
    )
    before = home.store
    home.call("update_relation", target_id="self", closeness="", likes="", remove=" ")
    assert home.get(offset="", about_me="")["my_relations"] == home.store == before
    home.call("update_relation", target_id="self", notes="")
    assert home.store["self"]["notes"] == ""


def test_an_unknown_tool_is_a_protocol_error(home):
    async def use(client):
        with pytest.raises(MCPError, match=r"'get_relation'.*get_relations") as raised:
            await client.call_tool("get_relation")
        assert raised.value.code == types.INVALID_PARAMS
        assert not (await client.call_tool("get_relations")).is_error

    home.session(use, over_stdio=True)
