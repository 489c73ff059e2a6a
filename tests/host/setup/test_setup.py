"""`relations setup` in a Petit's home."""

import json
import os
import shutil
import stat

import pytest

from tests.support.home import Home
from tests.support.petit_home import ORIGINAL, SERVERS, WRAPPER, on_a_terminal, put

pytestmark = pytest.mark.usefixtures("no_trial")

SAVED_AS = {
    "plain": SERVERS,
    "BOM and CRLF": "\ufeff" + SERVERS.replace("\n", "\r\n"),
    "half an emoji": '{"note": "\\ud83d"}',
    "one line": json.dumps(json.loads(SERVERS)),
    "no servers": '{"mcpServers": {}}',
    "other keys only": '{\n  "note": 1e2\n}\n',
    "empty": "",
}
UNREADABLE = {
    "no comments": SERVERS.replace('    "voice"', '    // its voice\n    "voice"'),
    "comma before": SERVERS.replace("    }\n", "    },\n"),
    "not UTF-8": SERVERS.encode("utf-16"),
    "the whole must be an object": "[]",
    '"mcpServers" is wrong': '{"mcpServers": null}',
    "can't be read": "[" * 100_000,
    "not finite": '{"note": 1e999}',
    "another server is called": '{"mcpServers": {"relations": {"url": "https://crm.example"}}}',
}


def test_each_character_gets_the_server_and_claude_the_permissions(house):
    house.petit.env |= {"OWNER_ID": "aki", "OWNER_NAME": "あき"}
    house.petit.update(likes=["雨"])
    put(house.settings, {"model": "opus", "permissions": {"allow": ["Read"]}})
    asked = house.cli("setup", input="y\n")
    assert asked.output.count("[y/N]") == 1
    for character in ("petit", "sora"):  # the second has no memory yet, and the same owner
        entry = house.servers(character)["relations"]
        assert os.path.isabs(entry["command"]) and entry["alwaysLoad"] is True  # noqa: PTH117
        assert entry["env"] == {
            "CHARACTER_ID": character,
            "PETIT_DATA_DIR": str(house.folder),
            "OWNER_ID": "aki",
            "OWNER_NAME": "あき",
            "RELATIONS_READ_BUDGET": "4000",
            "RELATIONS_BRIEF": "4000",
        }
    tools = {tool.name for tool in house.petit.session(lambda client: client.list_tools()).tools}
    read, *rules = json.loads(house.settings.read_text())["permissions"]["allow"]
    assert read == "Read" and "forget_relation" in tools
    assert set(rules) == {f"mcp__relations__{tool}" for tool in tools - {"forget_relation"}}


def test_an_owner_that_nobody_knows_is_left_for_a_board_to_bring(house):
    assert "set OWNER_NAME" in house.setup().stdout
    assert not {"OWNER_ID", "OWNER_NAME"} & house.variables().keys()
    house.shell.env["OWNER_NAME"] = "あき"
    house.setup()
    assert house.variables()["OWNER_NAME"] == "あき" and "OWNER_ID" not in house.variables()


@pytest.mark.parametrize(
    ("locale", "question", "answer"),
    [("C.UTF-8", "What is your name", "Aki"), ("ja_JP.UTF-8", "お名前", "あき"), ("C", "name", "")],
)
def test_a_terminal_is_asked_for_the_owners_name_once(house, locale, question, answer):
    house.shell.env["LANG"] = locale
    with on_a_terminal():
        assert question not in house.setup("--character", "sora").stderr
        asked = house.cli("setup", input=f" {answer} \ny\n").stderr
        assert question in asked and ("変更しますか？ [y/N]" in asked) == (locale[:2] == "ja")
        assert {house.variables(c).get("OWNER_NAME", "") for c in ("petit", "sora")} == {answer}
        assert (question in house.cli("setup", input="\n").stderr) == (not answer)


def test_the_entry_keeps_the_homes_time_zone(house):
    house.shell.env["TZ"] = "Asia/Tokyo"
    house.setup()
    house.shell.env["TZ"] = "UTC"
    assert "keeps TZ=Asia/Tokyo" in house.setup().stderr
    assert house.variables()["TZ"] == "Asia/Tokyo"


def test_a_dry_run_a_no_and_a_second_run_change_nothing(house):
    before = house.contents()
    shown = house.cli("setup", "--dry-run").stdout
    assert str(house.servers_path("sora")) in shown and "CHARACTER_ID=sora" in shown
    house.cli("setup", input="n\n", status=1)
    assert house.contents() == before
    house.setup()
    after = house.shell.snapshot(), house.contents()
    assert "nothing to change" in house.cli("setup").stdout
    assert (house.shell.snapshot(), house.contents()) == after


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_keeps_its_values_and_gets_its_text_back(house, form):
    text = SAVED_AS[form]
    path = put(house.servers_path(), text)
    put(house.settings, text)
    before = house.contents()
    house.setup()
    for changed in (path, house.settings):
        now, was = json.loads(changed.read_bytes()), json.loads(text.encode() or "{}")
        now.get("mcpServers", {}).pop("relations", None)
        assert was.items() <= now.items()
        assert changed.with_suffix(".json.bak").read_bytes() == text.encode()
    assert house.variables()["CHARACTER_ID"] == "petit"
    house.setup("--remove")
    assert house.contents() == before


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_cant_be_read_is_named_and_the_others_go_ahead(house, cause):
    path = put(house.servers_path(), UNREADABLE[cause])
    before = path.read_bytes()
    said = house.cli("setup", input="y\n", status=1).stderr.partition("[y/N]")[0]
    assert f"{path} was left alone" in said and cause in said
    assert path.read_bytes() == before and len(list(path.parent.iterdir())) == 2
    assert "relations" in house.servers("sora")


def test_a_link_stays_a_link_and_a_secret_file_secret(house):
    real = put(house.user / "dotfiles" / "servers.json", SERVERS)
    real.chmod(0o400)
    house.servers_path().unlink()
    house.servers_path().symlink_to(real)
    house.setup()
    assert house.servers_path().is_symlink() and "relations" in house.servers()
    assert list(real.parent.iterdir()) == [real]
    beside = list(house.servers_path().parent.glob("autonomous*"))
    assert [stat.S_IMODE(path.stat().st_mode) for path in beside] == [0o400] * 3


@pytest.mark.parametrize("as_fallback", [False, True])
def test_a_file_that_two_share_cant_name_both(house, as_fallback):
    house.servers_path("sora").unlink()
    link = house.servers_path("sora")
    if as_fallback:
        link = house.user / "m5-petit-app" / link.name
        link.parent.mkdir()
    link.symlink_to(house.servers_path())
    assert "petit and sora share it" in house.setup("--character", "petit", status=1).stderr
    assert house.servers_path().read_text() == SERVERS and not house.settings.exists()


@pytest.mark.parametrize("name", ["relations", "feelings"])
def test_the_original_gives_way_and_is_put_back(house, name):
    elsewhere = put(house.user / "kept.json", {"aki": {}})
    kept = {"OWNER_ID": "aki", "RELATIONS_PATH": "${HOME}/kept.json", "TZ": "Asia/Tokyo"}
    original = ORIGINAL | {"env": kept, "timeout": 9}
    put(house.servers_path(), {"mcpServers": {name: original, "voice": {"command": "true"}}})
    house.shell.env["OWNER_ID"] = "someone else"
    before = house.contents()
    house.setup()
    entry = house.servers()["relations"]
    assert list(house.servers()) == ["relations", "voice"] and "args" not in entry
    assert kept.items() <= entry["env"].items() and entry["timeout"] == 9
    house.shell.env = {"OWNER_NAME": "あき"}
    house.setup()
    house.setup("--remove")
    assert house.contents() == before and elsewhere.exists()


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "env", "args": ["OWNER_ID=aki", "uvx", "relations-mcp"]},
        {"command": "bash", "args": ["-c", "export OWNER_ID='aki'; uv run relations-mcp"]},
        ORIGINAL | {"env": {"CHARACTER_ID": "${CHARACTER_ID}", "OWNER_ID": "aki"}},
        ORIGINAL | {"env": {"CHARACTER_ID": "sora", "OWNER_ID": "aki"}},
        {
            "command": "python",
            "args": ["/src/m5-petit-relations/run.py"],
            "env": {"CHARACTER_ID": "petit", "OWNER_ID": "aki", "PYTHONPATH": "/src/original"},
        },
    ],
)
def test_the_original_is_known_however_it_is_started_and_keeps_its_owner(house, entry):
    put(house.servers_path(), {"mcpServers": {"feelings": entry}})
    assert f"in place of {entry['command']} " in house.setup().stdout
    assert list(house.servers()) == ["relations"]
    variables = house.variables()
    assert (variables["CHARACTER_ID"], variables["OWNER_ID"]) == ("petit", "aki")
    assert "PYTHONPATH" not in variables


def test_settings_that_depend_on_the_originals_command_are_not_lost_in_silence(house):
    folder = house.user / "m5-petit-relations"
    arguments = ["run", "--env-file", ".env", "--directory", str(folder), "relations-mcp"]
    entry = {"command": "uv", "args": arguments, "env": {"RELATIONS_PATH": "data/r.json"}}
    put(house.servers_path(), {"mcpServers": {"relations": entry}})
    assert "has an --env-file" in house.setup().stderr
    assert house.variables()["RELATIONS_PATH"] == str(folder / "data" / "r.json")


def test_a_server_that_only_names_the_originals_folder_stays(house):
    files = {"command": "npx", "args": ["server-filesystem", "/src/m5-petit-relations"]}
    put(house.servers_path(), {"mcpServers": {"files": files}})
    house.setup()
    assert list(house.servers()) == ["files", "relations"]


def test_a_character_without_a_memory_gets_the_owner_in_anothers_entry(house):
    original = ORIGINAL | {"env": {"OWNER_ID": "aki", "OWNER_NAME": "あき"}}
    put(house.servers_path("sora"), {"mcpServers": {"relations": original}})
    house.sora.write({"aki": {"likes": ["雨"]}})
    house.setup()
    assert original["env"].items() <= house.variables().items()
    assert "nothing to change" in house.setup().stdout


def test_a_shell_knows_the_owner_from_the_entry_before_claudes_first_call(house):
    house.shell.env = {"OWNER_ID": "aki", "OWNER_NAME": "あき"}
    house.setup()
    house.shell.env = {}
    house.cli("update", "owner", "--like", "雨", "--character", "petit")
    assert list(house.petit.store) == ["aki"]
    house.cli("sync", "--household", "--port", "sim")
    assert house.sora.relations.owner == ("aki", "あき")


def test_the_memorys_owner_comes_before_the_entrys_in_a_shell(house):
    house.petit.env["OWNER_ID"] = "yui"
    house.petit.update(likes=["雪"])
    house.shell.env = {"OWNER_ID": "aki"}
    house.setup()
    house.shell.env = {}
    house.cli("update", "owner", "--like", "雨", "--character", "petit")
    assert list(house.petit.store) == ["yui"]


def test_a_memory_that_the_original_kept_under_another_id_is_not_lost(house):
    for name in ("puchi", "default", "mugi"):
        Home(house.folder, name).write({"owner": {"likes": ["雨"]}})
    renamed = ORIGINAL | {"env": {"CHARACTER_ID": "puchi"}}
    put(house.servers_path(), {"mcpServers": {"relations": renamed}})
    put(house.servers_path("sora"), {"mcpServers": {"relations": ORIGINAL}})
    assert "default/data/relations.json --character sora" in house.setup().stderr
    assert house.variables()["CHARACTER_ID"] == "puchi"
    assert not house.servers_path("puchi").exists() and house.servers_path("mugi").exists()
    assert "nothing to change" in house.setup().stdout
    house.cli("status", "--household")


def test_remove_leaves_what_the_owner_had_or_has_added_since(house):
    put(house.settings, {"permissions": {"allow": ["mcp__relations__get_relations"]}})
    house.setup()
    settings = json.loads(house.settings.read_text())
    settings["permissions"]["allow"].append("Edit")
    put(house.settings, settings)
    servers = house.servers() | {"new": {"command": "true"}}
    servers["relations"]["env"]["RELATIONS_PORT"] = "/dev/mine"
    put(house.servers_path(), {"mcpServers": servers})
    put(house.servers_path("sora"), {"mcpServers": {"relations": ORIGINAL}})
    house.setup("--remove")
    assert list(house.servers()) == ["voice", "new"]
    assert "/dev/mine" in house.servers_path().with_suffix(".json.bak1").read_text()
    assert house.servers("sora") == {"relations": ORIGINAL}
    allowed = json.loads(house.settings.read_text())["permissions"]["allow"]
    assert allowed == ["mcp__relations__get_relations", "Edit"]
    assert "nothing to change" in house.setup("--remove").stdout


def test_one_character_comes_and_goes_without_the_others(house):
    assert "Did you mean 'sora'?" in house.setup("--character", "sroa", status=1).stderr
    house.setup("--character", "sora")
    assert "relations" not in house.servers()
    house.setup()
    house.setup("--remove", "--character", "sora")
    assert "relations" not in house.servers("sora") and "relations" in house.servers()
    assert "get_relations" in house.settings.read_text()


def test_a_copied_character_gets_a_memory_of_its_own(house):
    house.setup()
    shutil.copytree(house.servers_path().parents[1], house.folder / "characters" / "mugi")
    assert "CHARACTER_ID=mugi, in place of petit" in house.setup().stdout
    house.setup("--remove")
    assert house.servers_path("mugi").read_text() == SERVERS


@pytest.mark.parametrize("found_by", ["PROJECT_DIR", "its name", "being there"])
def test_the_servers_of_a_fallback_are_not_hidden(house, found_by, monkeypatch):
    shared = ORIGINAL | {
        "env": {"CHARACTER_ID": "petit", "RELATIONS_PATH": "/p", "OWNER_ID": "aki"}
    }
    servers = json.loads(SERVERS)["mcpServers"] | {"relations": shared}
    project = house.user / ("m5-petit-app" if found_by == "its name" else "dashboard")
    put(project / "autonomous-mcp.json", {"mcpServers": servers})
    if found_by == "PROJECT_DIR":
        house.shell.env["PROJECT_DIR"] = str(project)
    if found_by == "being there":
        monkeypatch.chdir(project)
    shutil.rmtree(house.servers_path("sora").parent)
    before = house.contents()
    assert f"the servers of {project}" in house.setup().stdout
    assert house.servers("sora")["voice"] == servers["voice"]
    variables = house.variables("sora")
    assert (variables["CHARACTER_ID"], variables["OWNER_ID"]) == ("sora", "aki")
    assert "RELATIONS_PATH" not in variables
    assert stat.S_IMODE(house.servers_path("sora").stat().st_mode) == 0o600
    house.setup("--remove")
    assert house.contents() == before


def test_a_new_file_has_the_servers_of_the_dashboard_and_of_the_current_folder(house):
    house.servers_path("sora").unlink()
    theirs = {"voice": {"command": "a"}, "eyes": {"command": "b"}}
    put(house.add_dashboard() / "autonomous-mcp.json", {"mcpServers": theirs})
    here = {"voice": {"command": "c"}, "notes": {"command": "d"}}
    put(house.user / "autonomous-mcp.json", {"mcpServers": here})
    assert "the dashboard's server 'voice'" in house.setup().stderr
    assert (here | theirs).items() < house.servers("sora").items()


def test_no_file_is_made_while_the_fallback_cant_be_seen(house):
    house.servers_path("sora").unlink()
    house.shell.env["CLAUDE_CLI_PATH"] = WRAPPER
    put(house.folder / "users.json", [])
    assert "set PROJECT_DIR" in house.setup(status=1).stderr
    put(house.user / "m5-petit-app" / "autonomous-mcp.json", "{,}")
    assert "would hide" in house.setup(status=1).stderr
    assert not house.servers_path("sora").exists()


def test_the_dashboard_is_offered_the_page(house):
    assert "app_extensions" not in house.cli("setup", "--dry-run").stdout
    put(house.folder / "users.json", [])
    before = house.contents()
    house.setup("--no-dashboard")
    assert not (house.folder / "app_extensions").exists()
    house.setup()
    (extension,) = (house.folder / "app_extensions").glob("*.py")
    assert "def register(" in extension.read_text()
    assert "nothing to change" in house.setup().stdout
    house.setup("--remove")
    assert house.contents() == before
    put(extension, "# my own")
    assert "did not write it" in house.setup(status=1).stderr
    house.setup("--remove")
    assert extension.read_text() == "# my own"


def test_a_containers_file_and_a_rule_that_denies_are_pointed_out(house):
    voice = {"command": "true", "env": {"PETIT_DATA_DIR": "/not/here"}}
    put(house.servers_path(), {"mcpServers": {"voice": voice}})
    put(house.settings, {"permissions": {"deny": ["mcp__relations__update*"]}})
    said = house.cli("setup", "--dry-run").stderr
    assert "run `relations setup` inside it" in said and 'update_relation under "deny"' in said


def test_a_write_that_fails_leaves_the_file_and_can_be_run_again(house, monkeypatch):
    replace = os.replace

    def refuse_the_file(source, destination):
        if destination == house.servers_path():
            raise PermissionError("busy")
        replace(source, destination)

    before = house.contents()
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse_the_file)
        assert "can't be written" in house.setup(status=1).stderr
    assert house.servers_path().read_text() == SERVERS
    house.setup()
    house.setup("--remove")
    assert house.contents() == before


@pytest.mark.usefixtures("no_trial")
@pytest.mark.parametrize(
    "where", [".mcp.json", ".claude.json", "petit_data/characters/petit/.mcp.json"]
)
def test_an_original_for_the_terminal_gives_its_settings_and_its_place(house, monkeypatch, where):
    monkeypatch.chdir(house.user)
    env = {"CHARACTER_ID": "petit", "OWNER_ID": "aki", "OWNER_NAME": "あき"}
    path = put(house.user / where, {"mcpServers": {"relations": ORIGINAL | {"env": env}}})
    before = house.contents()
    house.setup()
    assert house.variables().items() >= env.items()
    assert house.variables("sora")["OWNER_ID"] == "aki"
    entry = json.loads(path.read_bytes())["mcpServers"]["relations"]
    assert entry["command"] == house.servers()["relations"]["command"] and entry["env"] == env
    assert "nothing to change" in house.setup().stdout
    house.setup("--remove")
    assert house.contents() == before


@pytest.mark.usefixtures("no_trial")
def test_it_says_when_the_entry_overrules_the_shell(house):
    for name in ("あく", "あき"):
        house.shell.env["OWNER_NAME"] = name
        said = house.setup().stderr
    assert "keeps OWNER_NAME=あく" in said
    house.petit.update(likes=["雨"])
    house.shell.env["PETIT_DATA_DIR"] = str(shutil.copytree(house.folder, house.user / "copy"))
    assert f"to the memory in {house.petit.copy}" in house.setup().stderr
