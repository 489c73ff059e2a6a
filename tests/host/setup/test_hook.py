"""Where `relations setup` puts the hook and the deny rule, and what it leaves alone."""

import json

import pytest

from tests.support.petit_home import ORIGINAL, hooks_in, put

pytestmark = pytest.mark.usefixtures("no_trial")

LOCAL = ".claude/settings.local.json"
OWN = {"type": "command", "command": "echo hello"}


def test_in_the_kit_it_goes_into_the_users_settings(house, kits_projects):
    house.add_dashboard(kits_projects)
    put(house.settings, {"hooks": {"UserPromptSubmit": [{"hooks": [OWN]}]}})
    before = house.contents()
    house.setup()
    own, ours = hooks_in(house.settings)
    assert own == OWN and ours["tool"] == "get_relations" and not house.problems()
    assert not list(house.user.parent.rglob("settings.local.json"))
    house.setup("--remove")
    assert house.contents() == before


def test_elsewhere_it_goes_into_two_folders_and_is_removed_from_any(house, monkeypatch):
    dashboard = house.add_dashboard()
    here = put(house.user / "runs" / "wake.sh", "").parent
    before = house.contents()
    monkeypatch.chdir(here)
    shown = house.setup().stdout
    for folder in (dashboard, here):
        assert len(hooks_in(folder / LOCAL)) == 1 and str(folder / LOCAL) in shown
    assert not hooks_in(house.settings)
    assert "nothing to change" in house.setup().stdout
    monkeypatch.chdir(house.user)
    assert not house.problems()
    house.setup("--remove")
    assert house.contents() == before


def test_hooks_that_the_owner_has_added_since_stay(house):
    house.setup()
    path = house.user / LOCAL
    put(path, {"hooks": {"UserPromptSubmit": [{"hooks": [*hooks_in(path), OWN]}], "Stop": []}})
    house.setup("--remove")
    hooks = json.loads(path.read_bytes())["hooks"]
    assert hooks == {"UserPromptSubmit": [{"hooks": [OWN]}], "Stop": []}


def test_the_owners_own_copy_of_our_hook_is_neither_doubled_nor_removed(house):
    hook = {"type": "mcp_tool", "server": "relations", "tool": "get_relations", "input": {}}
    put(house.settings, {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}})
    house.setup()
    assert not (house.user / LOCAL).exists() and not house.problems()
    house.setup("--remove")
    assert hooks_in(house.settings) == [hook]


def test_status_says_when_the_dashboard_lacks_it_or_hooks_are_off(house):
    house.setup()
    dashboard = house.add_dashboard()
    assert str(dashboard / LOCAL) in house.problems()["claude-hook"]
    house.setup()
    assert not house.problems()
    put(house.settings, json.loads(house.settings.read_bytes()) | {"disableAllHooks": True})
    assert "disableAllHooks" in house.problems()["claude-hook"]


@pytest.mark.parametrize("is_kit", [False, True])
def test_there_is_no_hook_while_it_would_call_the_original(house, kits_projects, is_kit):
    if is_kit:
        kits_projects.mkdir()
    path = house.settings if is_kit else house.user / LOCAL
    put(house.servers_path("sora"), {"mcpServers": {"relations": ORIGINAL}})
    assert "No hook" in house.setup("--character", "petit").stderr and not hooks_in(path)
    house.setup()
    assert hooks_in(path)
    house.setup("--remove", "--character", "sora")
    assert not hooks_in(path) and "get_relations" in house.settings.read_text()


def test_a_memory_that_lies_elsewhere_gets_a_deny_rule_of_its_own(house):
    original = ORIGINAL | {"env": {"RELATIONS_PATH": str(house.user / "kept.json")}}
    put(house.servers_path(), {"mcpServers": {"relations": original}})
    put(house.settings, {"permissions": {"deny": ["WebFetch"]}})
    house.setup()
    assert json.loads(house.settings.read_bytes())["permissions"]["deny"] == [
        "WebFetch",
        f"Read(/{house.folder}/characters/*/data/relations.json*)",
        f"Read(/{house.user}/kept.json*)",
    ]
