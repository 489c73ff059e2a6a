import json
import os
import subprocess
import unicodedata

import pytest

from tests.support.home import SCRIPTS, Home, canonical, unstamped
from tests.support.stores import sample_store

HOSTILE = "[bold red]x[/] :cat: \x1b]0;title\x07\x1b[2J\x9b31m\u202e\nrow"


def in_terminal(home, *words, **env):
    ours, theirs = os.openpty()
    env = home.process_env | {"TERM": "xterm", "COLUMNS": "60", "NO_COLOR": ""} | env
    with subprocess.Popen([SCRIPTS / "relations", *words], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        output = b""
        try:
            while data := os.read(ours, 4096):
                output += data
        except OSError:
            pass  # Linux ends a pty so
    os.close(ours)
    return output.decode()


def cells(text):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def test_show_draws_bars_and_a_table_aligned_for_japanese(home):
    home.write(
        {"owner": {"closeness": 0.8, "feeling": "安心する"}, "おばあちゃん": {"closeness": 1}}
    )
    Home(home.folder, "もふ").write(
        {"owner": {"closeness": 0.31}, "おばあちゃん": {"closeness": 0.32}}
    )
    lines = home.cli("show").stdout.splitlines()
    assert lines[0] == "owner  ████████░░ 0.80"
    columns = {
        cells(line[: line.index(mark)])
        for line in lines
        for mark in ("もふ", "0.3")
        if mark in line
    }
    assert len(columns) == 1
    assert json.loads(home.cli("show", "--json").stdout) == home.get()
    assert "安心" not in home.cli("show", "おばあちゃん").stdout


def test_update_history_and_undo(home):
    for closeness in ("0", "0.5", "1"):
        home.cli("update", "owner", "--closeness", closeness, "--like", "雨", "--like", "雪")
    assert "owner closeness  ▁▅█  0.00 → 1.00" in home.cli("history").stdout
    updated = json.loads(home.cli("update", "owner", "--remove", "雨", "--json").stdout)
    assert updated == {"target_id": "owner", "entry": home.store["owner"]} and home.likes == ["雪"]
    assert "+ 雨" in home.cli("undo").stdout
    assert json.loads(home.cli("undo", "3", "--json").stdout)["undid"] == 3
    home.cli("update", "owner", "--clear", "likes")
    assert unstamped(home.store) == {"owner": {"closeness": 0.5}}
    listed = json.loads(home.cli("history", "--json", "--field", "closeness", "-n", "2").stdout)
    assert [change["new"] for change in listed["changes"]] == [0.5, 1.0]


def test_mistakes_get_a_message_and_a_failing_status(home, tmp_path):
    assert "must be a number" in home.cli("update", "a", "--closeness", "nan", status=1).stderr
    assert "something to change" in home.cli("update", "a", status=2).stderr
    assert "No such file" in home.cli("import", tmp_path / "absent", status=1).stderr
    assert "not a text encoding" in home.cli("import", __file__, "--encoding", "x", status=1).stderr
    assert "No such file" in home.cli("export", tmp_path / "no" / "folder", status=1).stderr
    assert "unplugged" in home.cli("sync", "--port", "/dev/absent", status=1).stderr


def test_forget_confirms_first(home):
    home.update(likes=["雨"])
    for answer in ("n\n", ""):
        home.cli("forget", "owner", input=answer, status=1)
        assert "owner" in home.store
    assert home.cli("forget", "owner", input="y\n").stdout.endswith("forgot 'owner'\n")
    assert "not found" in home.cli("forget", "owner", "--yes", status=1).stdout and home.store == {}


def test_import_merges_replaces_or_only_tells(home, tmp_path):
    home.env["RELATIONS_PORT"] = "sim"
    home.update(likes=["雨"], feeling="now")
    incoming = {"owner": {"likes": ["雪"], "feeling": "then"}, "mofu": {"notes": "n"}}
    (tmp_path / "in.json").write_bytes(canonical(incoming))
    before = home.snapshot()
    assert "- 雨" in home.cli("import", tmp_path / "in.json", "--replace", "--dry-run").stdout
    told = json.loads(home.cli("import", tmp_path / "in.json", "--dry-run", "--json").stdout)
    assert home.snapshot() == before
    done = json.loads(home.cli("import", tmp_path / "in.json", "--json").stdout)
    assert done["changes"] == told["changes"]
    assert unstamped(home.store) == incoming | {"owner": {"likes": ["雨", "雪"], "feeling": "now"}}
    home.cli("import", tmp_path / "in.json", "--replace")
    home.cli("export", tmp_path / "out.json")
    assert (tmp_path / "out.json").read_bytes() == canonical(incoming)
    assert json.loads(home.cli("export").stdout) == incoming
    assert (home.files.sim_flash / "relations.json").read_bytes() == canonical(incoming)


def test_only_commands_that_write_claim_a_board(home, simulator):
    home.write({"owner": {}})
    for command in ("show", "history", "export"):
        assert "no character yet" in home.cli("--port", simulator.port, command).stderr
    assert list(simulator.board.flash.iterdir()) == []
    assert "agree" in home.cli("sync", "--port", simulator.port).stdout
    assert simulator.board.file.read_bytes() == home.copy.read_bytes()


def test_a_mistyped_character_creates_nothing(home):
    for words, status in (("undo", 1), ("sync", 0), ("forget x -y", 1), ("history", 0)):
        home.cli(*words.split(), "--character", "typo", status=status)
    assert not home.folder.exists()


def test_owner_means_what_it_does_to_the_server(home):
    home.env["OWNER_ID"] = "taro"
    home.update(likes=["雨"])
    del home.env["OWNER_ID"]
    home.cli("update", "owner", "--like", "雪")
    assert unstamped(home.store) == {"taro": {"likes": ["雨", "雪"]}}
    assert "雪" in home.cli("show", "owner").stdout


def test_which_character(home):
    def exported(*words, status=0):
        return home.cli(*words, status=status).output

    home.write({"petit's": {}})
    del home.env["CHARACTER_ID"]
    assert "petit's" in exported("export")
    Home(home.folder, "mofu").write({"mofu's": {}})
    assert "--character with one of: mofu, petit" in exported("export", status=1)
    home.env["CHARACTER_ID"] = "petit"
    assert "petit's" in exported("export")
    assert "mofu's" in exported("export", "--character", "mofu")
    assert "mofu's" in exported("--character", "mofu", "export")


@pytest.mark.parametrize("command", ["show", "history", "export", "show --json", "undo"])
def test_stored_text_is_neither_markup_nor_an_escape(home, command):
    home.update(HOSTILE, likes=[HOSTILE], feeling=HOSTILE, closeness=0.5)
    output = in_terminal(home, *command.split(), COLUMNS="400")
    assert "[bold red]x[/] :cat: " in output
    assert not any(
        part in output for part in ("\x1b]", "\x1b[2J", "\x07", "\x9b", "\u202e", "\nrow")
    )
    if "json" in command:
        assert json.loads(output)["my_relations"] == home.store


def test_colour_is_for_terminals_that_want_it(home):
    home.update(closeness=0.5, likes=["雨"])
    assert "\x1b[35m" in in_terminal(home, "show")
    assert "\x1b[35m" not in in_terminal(home, "show", NO_COLOR="1")
    assert "\x1b" not in home.cli("show").stdout + home.cli("history").stdout


def test_filling_a_board_shows_a_progress_bar(home, simulator):
    home.write(sample_store(20_000))
    output = in_terminal(home, "install", "--yes", "--port", simulator.port)
    assert "Filling the board" in output and "kB" in output and "in sync" in output


def test_a_legacy_locale_and_a_closed_pipe(home):
    home.update(likes=[f"😀{number}" * 200 for number in range(50)], closeness=0.5)
    env = home.process_env | {"PYTHONIOENCODING": "cp932"}
    command = [SCRIPTS / "relations", "show"]
    done = subprocess.run([*command, "--json"], env=env, capture_output=True, check=True)
    assert json.loads(done.stdout)["my_relations"] == home.store
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as shown:
        assert shown.stdout.readline().startswith(b"owner  #####..... 0.50")
        shown.stdout.close()
        assert shown.stderr.read() == b""
