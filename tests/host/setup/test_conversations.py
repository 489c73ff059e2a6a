"""Ending resumed conversations, and the wrapper without which the dashboard can't begin one."""

import shlex
import subprocess

import pytest

from tests.support.petit_home import ORIGINAL, WRAPPER, on_a_terminal, put

pytestmark = pytest.mark.usefixtures("no_trial")


@pytest.fixture
def id_files(house):
    """Of a scheduled run, a user's chat and the buttons, for petit; and of a chat with sora."""
    house.shell.env["OWNER_NAME"] = "あき"
    names = [".heartbeat-session-id", ".session-id.aki", ".session-id._m5"]
    paths = [f"petit/state/{name}" for name in names] + ["sora/state/.session-id.aki"]
    return [put(house.folder / "characters" / path, f"id of {path}") for path in paths]


def resumed(id_files):
    return [path for path in id_files if path.exists()]


def test_the_ids_are_set_aside_and_nothing_else_is(house, id_files):
    house.add_dashboard()
    day = put(id_files[0].with_name(".heartbeat-session-date"), "2027-03-02")
    ids = [path.read_bytes() for path in id_files]
    house.setup()
    house.setup("--new-conversations", "--dry-run")
    assert resumed(id_files) == id_files
    house.setup("--new-conversations", "--character", "sora")
    assert resumed(id_files) == id_files[:3]
    house.setup("--new-conversations")
    assert not resumed(id_files) and day.exists()
    assert "none to end" in house.setup("--new-conversations").stderr
    assert [path.with_name(f"{path.name}.bak").read_bytes() for path in id_files] == ids


@pytest.mark.parametrize("claude", ["", "/opt/my claude", "/gone/relations-claude"])
def test_without_the_wrapper_nothing_is_ended_or_made_until_its_line_is_run(
    house, id_files, claude
):
    house.add_dashboard(with_wrapper=False)
    house.shell.env["CLAUDE_CLI_PATH"] = claude
    house.servers_path("sora").unlink()
    said = house.setup("--new-conversations", status=1).stderr
    assert resumed(id_files) == id_files and not house.servers_path("sora").exists()
    assert "relations" in house.servers()
    (line,) = [line for line in said.splitlines() if "CLAUDE_CLI_PATH=" in line]
    assert line.strip() in house.problems()["dashboard-chat"]
    assert "dashboard-chat" not in house.problems("sora")
    variables = dict(word.split("=") for word in shlex.split(line)[1:])
    assert variables.get("RELATIONS_CLAUDE_PATH") == (claude if "my" in claude else None)
    house.shell.env |= variables
    house.setup("--new-conversations")
    assert not resumed(id_files) and not house.problems() and not house.problems("sora")


def test_in_the_kit_the_line_is_for_its_env_file(house, kits_projects):
    house.add_dashboard(kits_projects, with_wrapper=False)
    assert f"\n  CLAUDE_CLI_PATH={WRAPPER}\n" in house.setup().stderr


@pytest.mark.parametrize("answer", ["y", "n", "--yes"])
def test_an_upgrade_offers_it_once(house, id_files, answer):
    house.add_dashboard()
    put(house.servers_path(), {"mcpServers": {"relations": ORIGINAL}})
    with on_a_terminal():
        flags = [answer] if answer == "--yes" else []
        shown = house.cli("setup", *flags, input=f"y\n{answer}\n").stdout
        assert resumed(id_files) == (id_files[3:] if answer == "y" else id_files)
        assert ("--new-conversations" in shown) == (answer != "y")
        assert "onversations that began" not in house.cli("setup").stdout


def test_forget_names_it(house):
    house.petit.update("yui", likes=["雨"])
    assert "setup --new-conversations" in house.petit.cli("forget", "yui", "--yes").stderr
    house.petit.update("ken", likes=["雨"])
    assert "setup --new-conversations" in house.petit.call("forget_relation", target_id="ken")
    assert "setup" not in house.petit.call("forget_relation", target_id="nobody")


def test_in_a_home_that_is_set_up_it_changes_nothing_else(house, id_files, tmp_path, monkeypatch):
    house.add_dashboard()
    house.setup("--no-dashboard")
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)
    house.setup("--new-conversations")
    assert not resumed(id_files) and not list(project.iterdir())
    assert not list(house.folder.rglob("relations_page.py"))


def test_removal_says_that_the_dashboard_still_needs_the_wrapper(house):
    house.add_dashboard()
    house.setup()
    assert "CLAUDE_CLI_PATH" not in house.setup("--remove", "--character", "sora").stderr
    assert "CLAUDE_CLI_PATH" in house.setup("--remove").stderr


@pytest.mark.parametrize(
    ("given", "passed_on"),
    [
        (
            ["--print", "--mcp-config", "f", "- $x\n"],
            ["--print", "--mcp-config", "f", "--", "- $x\n"],
        ),
        (["--print", "--"], ["--print", "--", "--"]),
        (["--print", "--", "hello"], ["--print", "--", "hello"]),
        (["mcp", "list"], ["mcp", "list"]),
    ],
)
def test_the_wrapper_passes_on_the_words_and_the_status(tmp_path, given, passed_on):
    claude = put(tmp_path / "claude", '#!/bin/sh\nprintf "%s\\0" "$@"\nexit 3\n')
    claude.chmod(0o755)
    env = {"RELATIONS_CLAUDE_PATH": str(claude)}
    done = subprocess.run([WRAPPER, *given], env=env, capture_output=True, text=True)
    assert (done.stdout.split("\0")[:-1], done.returncode) == (passed_on, 3)
