"""Asking and tidying from the command line."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.support.home import SCRIPTS, unstamped
from tests.support.stores import sample_store


@pytest.fixture
def editor(home, tmp_path):
    """Call it with the lines that the editor runs on `text`, which it then saves."""

    def install(*lines):
        script = tmp_path / "editor.py"
        head = "import pathlib, subprocess, sys\npath = pathlib.Path(sys.argv[1])"
        body = ["text = path.read_text('utf-8')", *lines, "path.write_text(text, 'utf-8')"]
        script.write_text("\n".join([head, *body]), "utf-8")
        home.env["VISUAL"] = shlex.join([sys.executable, str(script)])

    home.update(likes=["雨", "雪"], feeling="calm")
    home.update("kuro", notes="a cat", aliases=["くろ"])
    return install


def test_show_and_history_ask_as_the_tools_do(home, later):
    home.update(important=["誕生日は2月3日"], closeness=0.5)
    later(2 * 24 * 3600)
    home.update(likes=["雨"])
    question = "誕生日はいつ？"
    assert "誕生日は2月3日" in home.cli("show", "-q", question).stdout
    assert json.loads(home.cli("show", "-q", question, "--json").stdout) == home.get(query=question)
    assert json.loads(home.cli("show", "--since", "1d", "--json").stdout) == home.get(since="1d")
    assert "since must be" in home.cli("show", "--since", "soon", status=1).stderr
    for words in (["-q", "誕生日"], ["-q", question], ["--offset", "1", "-n", "1"]):
        shown = home.cli("history", *words).stdout
        assert "誕生日は2月3日" in shown and "雨" not in shown
    assert "誕生日" not in home.cli("history", "--since", "1d").stdout


def test_show_with_a_budget_prints_what_claude_gets(home):
    home.write(sample_store(40_000))
    shown = home.cli("show", "--budget", "1000", "--offset", "7").stdout
    assert shown == home.call("get_relations", budget=1000, offset=7) + "\n"


def test_pin_alias_replace_and_merge(home):
    home.env["OWNER_NAME"] = "さくらさん"
    home.cli("update", "owner", "--like", "雨", "--like", "雪", "--alias", "ママ")
    assert "2 items went" in home.cli("update", "ママ", "--replace", "--like", "星").stderr
    assert "`relations merge " in home.cli("update", "さくら", "--pin", "そば").stderr
    assert "Merged 'さくら' into 'owner'" in home.cli("merge", "さくら", "owner").stderr
    merged = {"likes": ["星"], "aliases": ["ママ", "さくら"], "pinned": ["そば"]}
    assert unstamped(home.store) == {"owner": merged}
    assert "(merged from さくら)" in home.cli("history").stdout
    assert "no target 'nobody'" in home.cli("merge", "nobody", "owner", status=1).stderr
    assert "FROM is blank" in home.cli("merge", "", "new", status=1).stderr
    home.cli("update", "sakura", "--merge-from", "owner")
    assert list(home.store) == ["sakura"]


def test_merge_and_edit_of_a_mistyped_character_create_nothing(home):
    home.cli("merge", "a", "b", status=1)
    home.cli("edit", status=1)
    assert not home.folder.exists()


def test_an_edit_keeps_what_was_written_meanwhile(home, editor):
    meanwhile = [
        [str(SCRIPTS / "relations"), "update", t, "--like", "星"] for t in ("owner", "new")
    ]
    editor(
        f"[subprocess.run(words, check=True, capture_output=True) for words in {meanwhile}]",
        "text = text.replace('雨', '晴れ')",
        "text = text[: text.index(',\\n  \"kuro\"')] + '}'",
    )
    assert "+ 晴れ" in home.cli("edit").stdout
    owner = {"likes": ["雪", "星", "晴れ"], "feeling": "calm"}
    assert unstamped(home.store) == {"owner": owner, "new": {"likes": ["星"]}}
    assert home.set_aside() == []
    home.cli("undo")
    assert "kuro" in home.store and "雨" in home.likes


def test_the_editor_shows_unseen_text_and_keeps_it(home, editor):
    home.update(likes=["tea\U000e0061"])
    editor(r"assert 'tea\\udb40\\udc61' in text", "text = text.replace('雨', '晴れ')")
    home.cli("edit")
    assert "tea\U000e0061" in home.likes and "晴れ" in home.likes


def test_an_edit_of_one_target_shows_and_touches_no_other(home, editor):
    editor("assert 'owner' not in text", "text = text.replace('a cat', 'a dog')")
    owner = home.store["owner"]
    (change,) = json.loads(home.cli("edit", "くろ", "--json").stdout)["changes"]
    assert change["new"] == home.store["kuro"]["notes"] == "a dog" and home.store["owner"] == owner
    assert "Nothing was changed" in home.cli("edit", "kuro").stdout and home.set_aside() == []
    assert "differs from 'kuro'" in home.cli("edit", "Kuro", status=1).stderr


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ("text = text[:-5]", "cut short"),
        ("text = text.replace('くろ', 'owner')", "'owner' is a target of its own"),
        ("path.write_text(text, 'utf-8'); sys.exit(1)", "Editing failed"),
    ],
)
def test_a_save_that_is_not_taken_in_is_kept_until_a_forget(home, editor, slip, cause):
    editor("text = text.replace('a cat', 'an hour of typing')", slip)
    before = home.store
    said = home.cli("edit", status=1).stderr
    (draft,) = home.set_aside("draft")
    assert cause in said and str(draft) in said and home.store == before
    assert b"an hour of typing" in draft.read_bytes()
    home.relations.forget("kuro")
    assert not any(b"an hour of typing" in data for data, _ in home.snapshot().values())


def test_on_a_terminal_a_broken_save_is_opened_again(home, editor):
    editor("text = text[1:] if text[0] == '!' else '!' + text.replace('calm', 'glad')")
    ours, theirs = os.openpty()
    os.write(ours, b"y\n")
    command = [SCRIPTS / "relations", "edit"]
    done = subprocess.run(command, stdin=theirs, env=home.process_env, capture_output=True)
    os.close(ours), os.close(theirs)
    assert done.returncode == 0 and b"line 1" in done.stderr
    assert home.store["owner"]["feeling"] == "glad" and home.set_aside() == []


def test_the_overview_marks_a_death_in_its_grid_too(home):
    home.update("taro", profile=["died: 2020"], closeness=0.5)
    assert home.cli("show").stdout.count("taro (has died)") == 2


def test_the_closest_say_who_has_died_and_what_has_ended(home):
    home.update("taro", profile=["home: Nara", "died: 2020"])
    shown = home.cli("show", "--query", "Nara zebra").stdout
    assert "taro (has died)" in shown and "no longer so: home: Nara" in shown


def test_history_is_searched_by_the_owners_name(home):
    home.env["OWNER_NAME"] = "あき"
    home.update(pinned=["そばアレルギー"])
    home.update("hana", pinned=["卵アレルギー"])
    found = json.loads(home.cli("history", "--query", "あき アレルギー", "--json").stdout)
    assert [change["target_id"] for change in found["changes"]] == ["owner"]
