"""`relations setup` where there is only Claude Code."""

import json

import pytest

from tests.support.petit_home import ORIGINAL, put

pytestmark = pytest.mark.usefixtures("no_trial")


def entry_in(path, *keys):
    value = json.loads(path.read_bytes())
    for key in (*keys, "mcpServers", "relations"):
        value = value[key]
    return value


@pytest.mark.parametrize("moved", ["", "elsewhere"])
def test_one_character_is_registered_without_a_brief(home, user_home, moved):
    home.update(likes=["雨"])
    del home.env["CHARACTER_ID"]
    home.env["CLAUDE_CONFIG_DIR"] = moved
    path = put(user_home / moved / ".claude.json", '{"numStartups": 3}')
    shown = home.cli("setup", "--yes").stdout
    entry = entry_in(path)
    assert entry["env"]["CHARACTER_ID"] == "petit" and "RELATIONS_BRIEF" not in entry["env"]
    assert "get_relations" in (user_home / (moved or ".claude") / "settings.json").read_text()
    for_desktop, _ = json.JSONDecoder().raw_decode(shown, shown.index("{"))
    assert for_desktop["mcpServers"]["relations"] | {"alwaysLoad": True} == entry
    home.cli("setup", "--yes", "--remove")
    assert path.read_text() == '{"numStartups": 3}' and not list(user_home.rglob("settings.json"))


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_the_original_is_replaced_where_it_is_and_its_character_stays(home, user_home, scope):
    del home.env["CHARACTER_ID"]
    content = {"mcpServers": {"relations": ORIGINAL | {"env": {"CHARACTER_ID": "mugi"}}}}
    keys = ["projects", user_home.as_posix()] if scope == "local" else []
    for key in reversed(keys):
        content = {key: content}
    path = put(user_home / (".mcp.json" if scope == "project" else ".claude.json"), content)
    before = path.read_bytes()
    home.cli("setup", "--yes")
    entry = entry_in(path, *keys)
    assert entry["env"]["CHARACTER_ID"] == "mugi" and entry["command"] != "uv"
    home.cli("setup", "--yes", "--remove")
    assert path.read_bytes() == before


def test_a_projects_server_is_found_under_its_git_root(home, user_home, monkeypatch):
    root = put(user_home / "project" / ".git", "").parent
    monkeypatch.chdir(put(root / "src" / "a.py", "").parent)
    project = {"mcpServers": {"relations": ORIGINAL}}
    path = put(user_home / ".claude.json", {"projects": {root.as_posix(): project}})
    home.cli("setup", "--yes")
    assert entry_in(path, "projects", root.as_posix())["command"] != "uv"


@pytest.mark.parametrize("command", ["sync --household --port sim", "update owner --like 雨"])
def test_commands_after_setup_are_for_the_character_that_it_registered(home, user_home, command):
    del home.env["CHARACTER_ID"]
    home.cli("setup", "--yes", "--character", "petit")
    home.cli(*command.split())
    assert [path.name for path in (home.folder / "characters").iterdir()] == ["petit"]


def test_what_claude_code_writes_while_we_ask_is_kept(home, user_home, monkeypatch):
    path = put(user_home / ".claude.json", {"numStartups": 3})
    monkeypatch.setattr("click.confirm", lambda *_, **__: bool(put(path, {"numStartups": 4})))
    home.cli("setup")
    assert json.loads(path.read_text())["numStartups"] == 4 and entry_in(path)


def test_a_character_that_arrives_later_takes_the_place_of_the_empty_default(home, user_home):
    del home.env["CHARACTER_ID"]
    home.cli("setup", "--yes")
    home.write({"owner": {"likes": ["雨"]}})
    assert "setup --character petit" in home.cli("status", "--json").stdout
    home.cli("setup", "--yes")
    assert entry_in(user_home / ".claude.json")["env"]["CHARACTER_ID"] == "petit"
