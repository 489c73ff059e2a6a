"""The original's three tools, through a real MCP client."""

import json
import subprocess
from datetime import datetime

import pytest

from tests.support.home import SCRIPTS, Home, canonical, text_of, unstamped


def tools_of(home):
    return {tool.name: tool for tool in home.session(lambda client: client.list_tools()).tools}


def test_update_replies_and_writes_as_the_original_does(home):
    home.call("update_relation", target_id="owner", likes=["猫", "雨"], feeling="安心", notes="x")
    reply = home.call(
        "update_relation", target_id="owner", likes=["雨", "雪"], notes="", closeness=1
    )
    entry = home.store["owner"]
    head, notice = reply.splitlines()
    assert head == f"updated relation for 'owner': {json.dumps(entry, ensure_ascii=False)}"
    assert "blanked notes, which was 'x'" in notice
    assert list(entry) == ["likes", "feeling", "notes", "updated_at", "closeness"]
    assert (entry["likes"], entry["notes"], repr(entry["closeness"])) == (
        ["猫", "雨", "雪"],
        "",
        "1.0",
    )
    assert home.copy.read_bytes() == canonical(home.store)
    stamp = datetime.fromisoformat(entry["updated_at"])
    assert stamp.tzinfo and entry["updated_at"] == stamp.astimezone().isoformat(timespec="seconds")


def test_updated_at_moves_only_if_something_was_given(home, later):
    assert home.call("update_relation", target_id="a", likes=[]) == "updated relation for 'a': {}"
    stamps = []
    for arguments in ({"likes": ["x"]}, {"likes": []}, {"likes": ["x"]}):
        later()
        home.call("update_relation", target_id="a", **arguments)
        stamps.append(home.store["a"]["updated_at"])
    assert stamps[0] == stamps[1] < stamps[2]


def test_clear(home):
    home.write({"a": {"nickname": "n", "updated_at": "2020-01-01T00:00:00+09:00"}})
    for target, field in (("a", "likes"), ("a", "updated_at"), ("b", "likes")):
        reply = home.call("clear_relation_field", target_id=target, field=field)
        assert reply == f"'{field}' not found for '{target}'"
    assert list(home.store) == ["a"] and home.store["a"]["updated_at"].startswith("2020")
    reply = home.call("clear_relation_field", target_id="a", field="nickname")
    assert reply == "cleared 'nickname' for 'a'"
    assert unstamped(home.store) == {"a": {}} and home.store["a"]["updated_at"] > "2021"


def test_get_returns_own_and_others_and_changes_neither(home):
    other = Home(home.folder, "mofu")
    home.write({"owner": {"likes": ["雨"]}})
    other.write(b'{"petit": {"closeness": 0.5}}')
    (home.folder / "characters" / "no-file-yet").mkdir()
    whole = {"my_relations": home.store, "others_relations": {"mofu": other.store}}
    assert home.call("get_relations") == canonical(whole).decode()
    assert [path.name for path in other.copy.parent.iterdir()] == ["relations.json"]
    assert other.copy.read_bytes() == b'{"petit": {"closeness": 0.5}}'


def test_a_read_of_nothing_creates_nothing(home):
    assert home.get() == {"my_relations": {}, "others_relations": {}}
    assert not home.folder.exists()


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ({"likes": '["雨"]'}, {"likes": ["雨"]}),
        ({"likes": "雨, 雪"}, {"likes": ["雨, 雪"]}),
        ({"likes": "[重要] 誕生日"}, {"likes": ["[重要] 誕生日"]}),
        ({"likes": ["", "猫", "猫 ", "コーヒー", "ｺｰﾋｰ", "　"]}, {"likes": ["猫", "コーヒー"]}),
        ({"closeness": "0.4"}, {"closeness": 0.4}),
        ({"notes": "null", "feeling": "[1]"}, {"feeling": "[1]", "notes": "null"}),
        ({"notes": '{"a":1}'}, {"notes": '{"a":1}'}),
        (dict.fromkeys(["likes", "dislikes", "important", "remove", "feeling", "notes"]), {}),
        ({"closeness": None}, {}),
    ],
)
def test_what_clients_send(home, given, stored):
    assert "\n" not in home.call("update_relation", target_id="a", **given)
    assert unstamped(home.store) == {"a": stored}


def test_null_is_not_given_on_every_tool(home):
    home.update(likes=["雨"])
    assert home.get(target_id=None, about_me=None, query=None, offset=None) == home.get()
    assert "雨" in home.call("get_relation_history", target_id=None, field=None)
    assert home.call("undo_relation_change", change_id=None).startswith("undid change 1")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"dislike": ["雷"]}, "Did you mean 'dislikes'"),
        ({"closeness": "NaN"}, "closeness must be a number"),
        ({"closeness": "inf"}, "closeness must be a number"),
        ({"closeness": True}, "closeness must be a number"),
        ({"closeness": 10**400}, "closeness must be a number"),
        ({"target_id": " "}, "target_id is blank"),
        ({"target_id": None}, "target_id is required"),
        ({"likes": [1]}, "likes must be a list of strings"),
        ({"notes": {"a": 1}}, "notes must be a string"),
        ({"likes": '["\\ud83d"]'}, "lone surrogate"),
        ({"target_id": "x" * 129}, "the limit is 128"),
        ({"notes": "あ" * 5462}, "16 KiB"),
        ({"likes": [f"{n}" + "x" * 16000 for n in range(5)]}, "64 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_cause_and_changes_nothing(home, given, cause):
    home.update(likes=["雨"])
    before = home.snapshot()
    assert cause in home.refusal("update_relation", **{"target_id": "a", "feeling": "x"} | given)
    assert home.snapshot() == before


def test_a_store_stops_at_its_limit(home):
    home.write({"a": {"likes": [f"{n:03}" + "x" * 16370 for n in range(511)]}})
    before = home.copy.read_bytes()
    assert "8 MiB" in home.refusal(
        "update_relation", target_id="b", likes=["y" * 16000, "z" * 16000]
    )
    assert home.copy.read_bytes() == before


def test_clamping_is_said(home):
    reply = home.call("update_relation", target_id="a", closeness=80)
    assert home.store["a"]["closeness"] == 1.0
    assert "clamped" in reply.splitlines()[1]


def test_owner_means_owner_id_unless_there_is_an_owner(home):
    home.env |= {"OWNER_ID": "aki", "OWNER_NAME": "あきさん"}
    assert "for 'aki'" in home.call("update_relation", target_id="owner", likes=["雨"])
    assert list(home.get(target_id="owner")["my_relations"]) == ["aki"]
    for name in ("get_relations", "update_relation"):
        assert "あきさん ('aki')" in tools_of(home)[name].description
    home.write(home.store | {"owner": {}})
    assert "for 'owner'" in home.call("update_relation", target_id="owner", likes=["雪"])


def test_tools_describe_themselves(home):
    tools = tools_of(home)
    assert len(tools) == 6
    for tool in tools.values():
        assert 50 < len(tool.description) < 2048
        assert tool.output_schema["properties"] == {"result": {"type": "string"}}
        for schema in tool.input_schema["properties"].values():
            assert schema["description"] and isinstance(schema["type"], str)
        # Every tool that writes can overwrite or remove, and so does more than add.
        hints = tool.annotations.read_only_hint, tool.annotations.destructive_hint
        assert hints == ((True, False) if tool.name.startswith("get_") else (False, True))


def test_the_tool_list_is_short_and_teaches_the_habit(home):
    home.env |= {"OWNER_ID": "sakura", "OWNER_NAME": "さくらさん"}
    listed = [t.model_dump(by_alias=True, exclude_none=True) for t in tools_of(home).values()]
    assert len(json.dumps(listed, ensure_ascii=False)) < 9_000

    async def instructions(client):
        return client.instructions

    told = home.session(instructions)
    assert len(told) < 2_048
    assert all(habit in told for habit in ("small budget", "Pin", "several wordings", "tidy"))


def test_resources(home):
    home.write({"おばあちゃん/母方": {"likes": ["雨"]}})

    async def use(client):
        assert "get_relations" in client.instructions
        (store,) = (await client.list_resources()).resources
        (template,) = (await client.list_resource_templates()).resource_templates
        uris = store.uri, template.uri_template.format(target_id="おばあちゃん%2F母方")
        with pytest.raises(Exception, match="not found"):
            await client.read_resource("relations://target/nobody")
        return [json.loads((await client.read_resource(uri)).contents[0].text) for uri in uris]

    assert home.session(use) == [home.store, {"likes": ["雨"]}]


@pytest.mark.parametrize(
    "locale", [{"PYTHONIOENCODING": "cp932"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}]
)
def test_over_stdio_any_text_survives_any_locale(home, locale):
    home.env |= locale

    async def use(client):
        bad = await client.call_tool("update_relation", {"target_id": "a", "likes": '["\\ud800"]'})
        assert bad.is_error
        good = await client.call_tool("update_relation", {"target_id": "a", "likes": ["😀𠮷髙"]})
        return text_of(good)

    assert "😀𠮷髙" in home.session(use, over_stdio=True)
    assert home.store["a"]["likes"] == ["😀𠮷髙"]


def test_the_handshake_leaves_the_port_alone(home, simulator):
    frames = []
    simulator.board.on_frame = frames.append
    home.env["RELATIONS_PORT"] = simulator.port
    assert tools_of(home) and frames == []


def test_paths_from_the_environment(home, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    for home.env, path in (
        ({}, "petit_data/characters/default/data/relations.json"),
        ({"PETIT_DATA_DIR": "~/x"}, "x/characters/default/data/relations.json"),
        ({"CHARACTERS_DIR": "~/c", "CHARACTER_ID": "ぷち"}, "c/ぷち/data/relations.json"),
        ({"RELATIONS_PATH": "~/a?b#c%20/my.json"}, "a?b#c%20/my.json"),
    ):
        home.call("update_relation", target_id="a", likes=[path])
        assert json.loads((tmp_path / path).read_bytes())["a"]["likes"] == [path]


def test_a_character_id_is_no_path(home):
    home.env["CHARACTER_ID"] = "../x"
    assert "CHARACTER_ID '../x'" in home.refusal("update_relation", target_id="a", notes="x")
    command = [SCRIPTS / "relations-mcp"]
    done = subprocess.run(command, env=home.process_env, input=b"", capture_output=True)
    assert done.returncode == 2 and b"CHARACTER_ID" in done.stderr
    assert not home.folder.exists()


def test_a_model_that_fills_every_argument_loses_nothing(home):
    def filled(tool, **given):
        blanks = {"string": "", "integer": 0, "array": [], "boolean": False, "number": ""}
        schemas = tools_of(home)[tool].input_schema["properties"]
        return home.call(tool, **{name: blanks[s["type"]] for name, s in schemas.items()} | given)

    home.update(likes=["雨"], pinned=["そば"], closeness=0.5)
    for tool in ("get_relations", "get_relation_history"):
        assert filled(tool) == home.call(tool)
    for blank in ([], [""], ""):
        assert "No list was" in filled(
            "update_relation", target_id="owner", replace=True, likes=blank
        )
    kept = {"likes": ["雨"], "pinned": ["そば"], "closeness": 0.5, "feeling": "", "notes": ""}
    assert unstamped(home.store) == {"owner": kept}
    assert filled("undo_relation_change").startswith("undid change 2")
