"""What `relations status` says of Claude's settings."""

import json

import pytest

from tests.support.petit_home import ORIGINAL, put

pytestmark = pytest.mark.usefixtures("no_trial")


def report(member, status):
    found = json.loads(member.cli("status", "--json", status=status).stdout)
    return {problem["kind"]: problem["message"] for problem in found["problems"]}, found["advice"]


def edit_entry(house, **changes):
    servers = house.servers()
    servers["relations"] |= changes
    put(house.servers_path(), {"mcpServers": servers})


def test_a_missing_server_and_a_missing_permission_are_problems(house):
    problems, _ = report(house.petit, 1)
    assert "relations setup" in problems["claude-server"]
    house.setup()
    assert report(house.petit, 0) == ({}, [])
    house.settings.unlink()
    assert [*report(house.petit, 1)[0]] == ["claude-permission"]
    put(house.settings, {"permissions": {"allow": ["mcp__relations"]}})
    assert report(house.petit, 0)[0] == {}
    put(house.settings, "{")
    assert str(house.settings) in report(house.petit, 1)[0]["claude-settings"]


@pytest.mark.parametrize(
    "changes", [{"command": "/gone/relations-mcp"}, ORIGINAL, {"env": {"CHARACTER_ID": "sora"}}]
)
def test_an_entry_that_cant_serve_this_character_is_found_and_setup_mends_it(house, changes):
    house.setup()
    edit_entry(house, **changes)
    assert [*report(house.petit, 1)[0]] == ["claude-server"]
    house.setup()
    assert report(house.petit, 0) == ({}, [])


@pytest.mark.parametrize("first", ["owner", "aki"])
def test_another_owner_is_named_until_the_two_are_joined(house, first):
    house.petit.env["OWNER_ID"] = first
    house.petit.update(likes=["雨"])
    house.setup()
    edit_entry(house, env=house.variables() | {"OWNER_ID": "yui"})
    assert f"owner is {first!r}" in report(house.petit, 1)[0]["claude-owner"]
    house.petit.env["OWNER_ID"] = "yui"
    house.petit.update("yui", likes=["雪"])
    (advice,) = report(house.petit, 0)[1]
    assert f"relations merge {first} yui" in advice
    house.petit.cli("merge", first, "yui")
    assert report(house.petit, 0) == ({}, [])


def test_a_containers_settings_are_not_judged_from_outside(house):
    house.setup()
    edit_entry(house, command="/data/bin/relations-mcp", env={"PETIT_DATA_DIR": "/not/here"})
    assert "check it from there" in report(house.petit, 0)[1][0]


def test_outside_a_petits_home_it_is_advice(home, user_home):
    home.update(likes=["雨"])
    assert report(home, 0) == ({}, [])
    put(user_home / ".claude.json", {})
    assert "relations setup" in report(home, 0)[1][0]


@pytest.mark.parametrize(
    "original",
    [
        ORIGINAL | {"args": ["run", "--directory", "/m5-petit-relations-main", "relations-mcp"]},
        ORIGINAL | {"args": ["run", "relations-mcp"], "cwd": "/src/m5-petit-relations"},
    ],
)
def test_the_original_is_known_from_a_zip_and_by_its_working_folder(house, original):
    house.setup()
    edit_entry(house, **original)
    assert "still has the original" in report(house.petit, 1)[0]["claude-server"]


def test_a_rule_that_also_allows_forgetting_is_pointed_out(house):
    put(house.settings, {"permissions": {"allow": ["mcp__relations__*"]}})
    assert "forget_relation without asking" in house.setup().stderr
    assert "forget_relation without asking" in report(house.petit, 0)[1][0]
    rules = json.loads(house.settings.read_bytes())["permissions"]
    put(house.settings, {"permissions": rules | {"ask": ["mcp__relations__forget_relation"]}})
    assert report(house.petit, 0) == ({}, [])


@pytest.mark.parametrize("where", [".claude/settings.json", ".claude/settings.local.json"])
@pytest.mark.parametrize("rule", ["mcp__*", "*", "mcp__relations"])
def test_a_wide_deny_is_a_problem(house, where, rule):
    house.setup()
    settings = json.loads((house.user / where).read_bytes())
    settings.setdefault("permissions", {})["deny"] = [rule]
    put(house.user / where, settings)
    assert 'under "deny"' in house.problems()["claude-permission"]


def test_an_allow_that_claude_skips_allows_nothing(house):
    house.setup()
    put(house.settings, {"permissions": {"allow": ["mcp__*", 1]}})
    assert [*house.problems()] == ["claude-permission"]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"model": 5}, "model"),
        ({"permissions": {"deny": "Bash"}}, "permissions.deny"),
        ({"hooks": {"UserPromptSubmit": [{"hooks": "x"}]}}, "hooks.UserPromptSubmit.0.hooks"),
    ],
)
def test_a_setting_of_the_wrong_type_is_named_and_left_alone(house, settings, name):
    house.setup()
    before = put(house.settings, settings).read_bytes()
    assert f'"{name}" is wrong' in house.problems()["claude-settings"]
    assert f'"{name}" is wrong' in house.setup(status=1).stderr
    assert house.settings.read_bytes() == before


def test_a_number_in_the_entry_is_named_and_setup_mends_it(house):
    house.setup()
    edit_entry(house, env=house.variables() | {"RELATIONS_BRIEF": 3000})
    assert '"env.RELATIONS_BRIEF" is wrong' in house.problems()["claude-settings"]
    house.setup()
    assert house.variables()["RELATIONS_BRIEF"] == "3000" and not house.problems()


def test_a_sibling_that_runs_the_original_is_named(house):
    house.setup()
    put(house.servers_path("sora"), {"mcpServers": {"feelings": ORIGINAL}})
    assert "'sora' still runs the original" in house.problems()["claude-sibling"]
    house.setup()
    assert not house.problems()


def test_a_wrong_size_of_the_brief_is_a_problem(house):
    house.setup()
    edit_entry(house, env=house.variables() | {"RELATIONS_BRIEF": "100"})
    assert "RELATIONS_BRIEF must be" in report(house.petit, 1)[0]["claude-settings"]


def test_a_memory_that_only_the_entry_knows_of_is_not_left_out_in_silence(house, tmp_path):
    memory = put(tmp_path / "memory.json", {"owner": {"likes": ["雨"]}})
    variables = {"CHARACTER_ID": "petit", "RELATIONS_PATH": str(memory)}
    put(house.servers_path(), {"mcpServers": {"relations": ORIGINAL | {"env": variables}}})
    house.sora.update(likes=["雪"])
    house.setup()
    file = tmp_path / "household.zip"
    assert str(memory) in report(house.petit, 0)[1][0]
    assert str(memory) in house.cli("backup", file).stderr
    assert str(memory) in house.cli("restore", file, "--yes").stderr
    house.shell.env |= variables
    done = house.cli("backup", file)
    assert "petit: people 1" in done.stdout and "sora" in done.stdout and not done.stderr
