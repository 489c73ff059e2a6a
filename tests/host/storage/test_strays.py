"""Memories that lie somewhere else: in another folder, a conflict copy, or another format."""

import json
import re
import shlex

import pytest

from tests.support.home import Home, canonical, unstamped

STORE = {"owner": {"likes": ["雨"]}}


def run_the_import_in(home, text):
    home.cli(*shlex.split(re.search(r"`relations (import .*?)`", text)[1]))


def problems(home, *flags):
    return json.loads(home.cli("status", "--json", *flags, status=1).stdout)["problems"]


@pytest.mark.parametrize("name", ["", "Petit"])
def test_starting_empty_beside_a_character(home, name):
    home.write(STORE)
    home.env["CHARACTER_ID"] = name
    if name and (home.folder / "characters" / name).exists():
        pytest.skip("this file system ignores case")
    (problem,) = problems(home, "--character", name or "default")
    replies = home.get()["notice"], home.call("update_relation", target_id="self", notes="n")
    for text in (problem["message"], *replies):
        assert "'petit'" in text and "set CHARACTER_ID" in text


def test_a_new_sibling_is_no_mistake(home):
    home.write(STORE)
    assert Home(home.folder, "sora").update(likes=["雪"]) == ""


def test_an_older_home(home):
    older = home.folder / "characters" / "petit" / "relations.json"
    older.parent.mkdir(parents=True)
    older.write_bytes(canonical(STORE))
    assert str(older) in home.get()["notice"] and str(older) in home.update("self", notes="n")
    (problem,) = problems(home)
    assert problem["kind"] == "likely-store"
    run_the_import_in(home, problem["message"])
    assert home.likes == ["雨"] and "notice" not in home.get()
    home.cli("status")


@pytest.mark.parametrize(
    "name",
    [
        "relations (Aki's conflicted copy 2026-12-01).json",
        "relations (あき の競合コピー 2026-12-01).json",
        "relations (conflicted copy 2026-12-01 093000).json",
        "relations_conflict-20261201-093000.json",
        "relations.sync-conflict-20261201-093000-ABCDEFG.json",
    ],
)
def test_a_conflict_copy(home, name):
    home.update(likes=["雪"])
    home.copy.with_name("relations (backup).json").write_bytes(canonical(STORE))
    home.copy.with_name(name).write_bytes(canonical(STORE))
    (problem,) = problems(home)
    assert problem["kind"] == "conflict-copy" and name in problem["message"]
    run_the_import_in(home, problem["message"])
    assert home.likes == ["雪", "雨"]


ENTITIES = [
    {"name": "あき", "entityType": "person", "observations": ["誕生日は2月", "a\u2028b"]},
    {"name": "もふ", "entityType": "", "observations": []},
]
RELATIONS = [{"from": "あき", "to": "もふ", "relationType": "feeds"}]
LINES = [{"type": "entity"} | e for e in ENTITIES] + [{"type": "relation"} | r for r in RELATIONS]
JSONL = "\n".join(json.dumps(line, ensure_ascii=False) for line in LINES)
GRAPH = {
    "あき": {"important": ["誕生日は2月", "a\u2028b", "あき feeds もふ"], "entityType": "person"},
    "もふ": {},
}
REPLY = json.dumps({"notice": "x", "my_relations": STORE, "others_relations": {"mofu": {"a": {}}}})


@pytest.mark.parametrize(
    ("data", "store"),
    [
        (JSONL.encode(), GRAPH),
        (("\n" + JSONL.replace("\n", "\r\n\r\n") + "\r\n").encode("utf-8-sig"), GRAPH),
        (json.dumps(LINES[1]).encode(), {"もふ": {}}),
        (canonical({"entities": ENTITIES, "relations": RELATIONS}), GRAPH),
        (json.dumps({"entities": LINES[:2], "relations": LINES[2:]}).encode(), GRAPH),
        (REPLY.encode("utf-16"), STORE),
        (f"```json\r\n{REPLY}\r\n```\r\n".encode(), STORE),
        (canonical({"result": REPLY}), STORE),
        (b'{"entities": {"notes": "entity"}}', {"entities": {"notes": "entity"}}),
    ],
    ids=[
        "jsonl",
        "from Windows",
        "one line",
        "graph",
        "typed",
        "reply",
        "fenced",
        "wrapped",
        "our own",
    ],
)
def test_import_of_other_formats(home, tmp_path, data, store):
    (tmp_path / "in").write_bytes(data)
    home.cli("import", tmp_path / "in")
    assert unstamped(home.store) == store


@pytest.mark.parametrize("line", ['{"type": "entity", "name": 1}', '{"type": "ent', "[]"])
def test_a_broken_line_is_named_and_nothing_is_imported(home, tmp_path, line):
    (tmp_path / "in").write_text(f"{JSONL}\n{line}", "utf-8")
    assert "line 4" in home.cli("import", tmp_path / "in", status=1).stderr
    assert not home.folder.exists()


def test_a_reply_that_was_cut_short_is_pointed_out(home, tmp_path):
    home.write({"owner": {"likes": [f"好きなもの {number}" for number in range(500)]}})
    home.env["RELATIONS_READ_BUDGET"] = "1000"
    (tmp_path / "in").write_text(home.call("get_relations"), "utf-8")
    assert "only a part" in home.cli("import", tmp_path / "in").stderr and len(home.likes) == 500
