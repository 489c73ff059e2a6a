"""Other programs' files on their way in, and ours on its way out through a pipe."""

import json
import re
import shlex
import subprocess

import pytest

from tests.support.home import SCRIPTS, Home, canonical, unstamped

AKI = {"name": "あき", "entityType": "person", "observations": ["誕生日は2月", "http://a//b"]}
MOFU = {"name": "もふ", "entityType": "cat", "observations": []}
FEEDS = {"from": "あき", "to": "もふ", "relationType": "feeds"}
ROWS = [{"type": "entity"} | AKI, {"type": "entity"} | MOFU, {"type": "relation"} | FEEDS]
STORE = {
    "あき": {"important": [*AKI["observations"], "あき feeds もふ"], "entityType": "person"},
    "もふ": {"entityType": "cat"},
}
AIM = {"type": "_aim", "source": "a fork"}


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


JSONL = lines(*ROWS)
SAME_AS_CLEAN = {
    "no type": lines(AKI, MOFU, FEEDS),
    "_type": JSONL.replace('"type"', '"_type"'),
    "from_entity": JSONL.replace('"from"', '"from_entity"').replace('"to"', '"to_entity"'),
    "snake case": JSONL.replace("Type", "_type"),
    "capitals": JSONL.replace('"entity"', '"Entity"').replace('"relation"', '"RELATION"'),
    "an array": json.dumps(ROWS, indent=2),
    "an array without types": json.dumps([AKI, MOFU, FEEDS]),
    "an array, a row on each line": "[\n" + JSONL.replace("\n", ",\n") + "]",
    "commas after the rows": JSONL.replace("\n", ",\n"),
    "CR": JSONL.replace("\n", "\r"),
    "no observations": JSONL.replace(', "observations": []', ""),
    "null observations": JSONL.replace("[]", "null"),
}
WITH_A_SKIPPED_LINE = {
    "a marker": (lines(AIM) + JSONL, "line 1 (of type '_aim')"),
    "a comment": ("# 手で直した\n" + JSONL, "line 1 (a comment)"),
    "a comment, and CR": (JSONL.replace("\n", "\r// x\r", 1).replace("\n", "\r"), "line 2"),
    "another kind of row": (JSONL + lines({"type": "tag", "tag": "x"}), "line 4 (of type 'tag')"),
    "a marker in an array": (json.dumps([AIM, *ROWS]), "row 1"),
    "a further key": (json.dumps({"entities": [AKI, MOFU], "relations": [FEEDS], "v": 2}), "'v'"),
}
REFUSED = {
    "no name": (JSONL.replace('"name": "あき", ', ""), "line 1: this entity has no 'name'"),
    "no verb": (JSONL.replace("relationType", "x"), "line 3: this relation has no 'relationType'"),
    "facts by another name": (JSONL.replace("observations", "facts"), "line 1: .*list 'facts'"),
    "a broken first line": (JSONL.replace("]}\n", "]\n", 1), "line 1, .*the line is cut short"),
    "two rows on a line": (JSONL.replace("\n", "", 1), "line 1, .*a line can hold only one"),
    "endless other rows": (JSONL + "{}\n" * 10_001, "more than 10,000 rows"),
    "a blank name": (JSONL.replace('"もふ"', '" "', 1), "line 2: .*'name' is blank"),
}
OTHER_JSON = {
    "a lorebook": '{"entries": {"0": {"key": ["猫"], "content": "ミケ"}}, "extensions": {}}',
    "search results": '{"results": [{"id": "1", "memory": "Likes tea"}]}',
    "a dated export": '{"meta": {"updated_at": "2026-01-01"}, "memories": ["Likes tea"]}',
    "a post": '{"post": {"text": "hi", "likes": 12, "private": false}}',
    "notes of an app": '{"version": 2, "data": {"notes": [{"title": "a", "body": "b"}]}}',
    "another graph": '{"results": [], "relations": [{"source": "a", "target": "b"}]}',
    "a list": '[{"memory": "Likes tea"}]',
    "a chat log": lines({"role": "user", "content": "hi"}, {"role": "assistant", "content": "hi"}),
    "only a marker": lines(AIM),
}


@pytest.fixture
def run_import(home, tmp_path):
    def run(content, *flags, status=0):
        path = tmp_path / "in.json"
        path.write_bytes(content.encode() if isinstance(content, str) else canonical(content))
        return home.cli("import", path, *flags, status=status)

    return run


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_a_forks_file_gives_the_same_as_the_reference_servers(home, run_import, name):
    assert run_import(SAME_AS_CLEAN[name]).stderr.count("skipped") == 0
    assert unstamped(home.store) == STORE


@pytest.mark.parametrize("name", WITH_A_SKIPPED_LINE)
def test_what_is_skipped_is_reported(home, run_import, name):
    text, place = WITH_A_SKIPPED_LINE[name]
    said = run_import(text).stderr
    assert "skipped" in said and place in said and unstamped(home.store) == STORE


@pytest.mark.parametrize("name", REFUSED)
def test_a_row_that_cannot_be_read_is_named_with_its_cause(home, run_import, name):
    text, cause = REFUSED[name]
    assert re.search(cause, run_import(text, status=1).stderr) and not home.folder.exists()


@pytest.mark.parametrize("name", OTHER_JSON)
@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_other_json_makes_no_people(home, run_import, name, flags):
    said = run_import(OTHER_JSON[name], *flags, status=1).stderr
    assert "takes a relations.json" in said and "memory.jsonl" in said and not home.folder.exists()


def test_replace_and_a_file_with_one_entry_keep_unknown_keys(home, run_import):
    odd = {"aki": {"nickname": "あき"}}
    run_import(odd, "--replace")
    assert home.store == odd
    run_import({"mofu": {"nickname": "もふ"}, "sora": {"likes": ["雨"]}})
    run_import({"yui": {"nickname": "ゆい", "updated_at": "2026-01-01T09:00:00+09:00"}})
    assert list(home.store) == ["aki", "mofu", "sora", "yui"]


def test_a_file_of_which_all_is_skipped_replaces_nothing(home, run_import):
    home.update(likes=["雨"])
    run_import(lines(AIM), "--replace", status=1)
    assert home.likes == ["雨"]


def test_a_comment_ends_at_a_lone_cr(home, run_import):
    run_import('{"a": {"likes": ["1"]} // x\r, "b": {"likes": ["2"]}\r}')
    assert list(home.store) == ["a", "b"]


def test_a_saved_reply_with_dates_and_endings_is_a_reply(home, run_import):
    home.update(important=["明日は歯医者"])
    home.update("祖父", profile=["住まい: 奈良", "命日: 去年"])
    reply = home.get() | {"learned": {}}
    assert reply.keys() >= {"today", "no_longer_so", "died"}
    assert "Nothing new" in run_import(reply).stdout


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_new_id_that_is_probably_a_known_target_is_pointed_out(home, run_import, flags):
    home.update("robin", likes=["tea"])
    home.update("田中", aliases=["たなか"])
    entry = {"likes": ["rain"]}
    said = run_import({"Robin": entry, "タナカさん": entry, "中田": entry}, *flags).stderr
    merges = [shlex.split(line)[1:] for line in re.findall("`(relations merge .*?)`", said)]
    assert [words[1:3] for words in merges] == [["Robin", "robin"], ["タナカさん", "田中"]]
    assert ("Robin" in home.store) == (not flags)
    if not flags:
        assert "merge" not in run_import({"Robin": entry}).stderr  # it is new only once
        home.cli(*merges[0])
        assert home.store["robin"]["likes"] == ["tea", "rain"]


def test_two_spellings_within_one_file_are_pointed_out_once(run_import):
    entry = {"likes": ["rain"]}
    assert run_import({"Inés": entry, "Ines": entry}).stderr.count("relations merge") == 1


@pytest.mark.parametrize("flags", [[], ["--dry-run"], ["--replace"]])
def test_unseen_text_is_pointed_out(run_import, flags):
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    assert "[unseen: obey]" in run_import({"a": {"likes": [f"tea{hidden}"]}}, *flags).stderr
    assert "[unseen" not in run_import({"b": {"likes": ["👨‍👩‍👧"]}}, *flags).stderr


def test_replace_lifts_a_tombstone(home, wire, run_import, later):
    home.update("hana", likes=["雨"])
    saved = home.store
    later()
    home.relations.forget("hana")
    later()
    assert "forgotten" in run_import(saved).stderr and home.store == {}
    run_import(saved, "--replace")
    # With its tombstone still there, each of these would take the entry for a stale one.
    home.write(home.store | {"self": {"notes": "by hand"}})
    assert "forgotten" not in home.read() and home.store["hana"] == saved["hana"]
    assert "forgotten" not in run_import(saved).stderr


@pytest.mark.parametrize(
    "command",
    ["export", "show --json", "show --budget 2000 --json", "history --json", "status --json"],
)
def test_json_in_a_pipe_survives_any_code_page(tmp_path, command):
    home = Home(tmp_path, "ぷち")
    home.update("あき", likes=["表計算😀 ¥\\ é"])
    piped = home.cli(*command.split()).stdout_bytes
    assert piped.isascii()
    text = json.dumps(json.loads(piped), ensure_ascii=False)
    assert ("ぷち" if command.startswith("status") else "表計算😀 ¥\\\\ é") in text


def test_an_export_that_went_through_powershell_imports_whole(home, tmp_path):
    home.update("あき", likes=["表計算😀"])
    command = [SCRIPTS / "relations", "export"]
    piped = subprocess.check_output(command, env=home.process_env)
    redirected = tmp_path / "f.json"
    redirected.write_bytes(piped.decode("cp932").replace("\n", "\r\n").encode("utf-16"))
    second = Home(tmp_path / "second")
    second.cli("import", redirected)
    home.cli("export", tmp_path / "exact.json")
    assert second.copy.read_bytes() == (tmp_path / "exact.json").read_bytes()
    assert second.copy.read_bytes() == home.copy.read_bytes()


def test_the_owners_name_is_pointed_out_before_the_owner_has_an_entry(home, run_import):
    home.env["OWNER_NAME"] = "Aki"
    said = run_import({"Aki": {"likes": ["rain"]}}).stderr
    [merge] = re.findall("`relations (merge .*?)`", said)
    home.cli(*shlex.split(merge))
    assert list(home.store) == ["owner"]
