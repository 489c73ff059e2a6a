"""After `setup`, the real Claude Code wakes up knowing, stays up to date, and may write."""

import json
import subprocess
import time
from datetime import date

import pytest

from tests.support.claude_code import run_claude
from tests.support.home import Home
from tests.support.petit_home import ORIGINAL, WRAPPER, put

PINNED = "そばアレルギー"
UPDATE = ("mcp__relations__update_relation", {"target_id": "owner", "likes": ["雨の音"]})
FORGET = ("mcp__relations__forget_relation", {"target_id": "owner"})
TWO_DAYS = 2 * 24 * 3600


def as_the_kit(house, calls=(), resumed=None, **keywords):
    flags = [
        *(("--resume", resumed) if resumed else ()),
        *("--model", "sonnet", "--max-turns", "5", "--output-format", "stream-json", "--verbose"),
        *("--mcp-config", house.servers_path(), "--strict-mcp-config"),
        *("--add-dir", house.folder, "--allowedTools", "Read,Write,Edit,mcp__memory__remember"),
    ]
    return run_claude(house.user, flags, calls, cwd=house.user.parent, **keywords)


def as_the_dashboard(house, resumed=None, through=WRAPPER, **keywords):
    flags = [
        *("--print", "--system-prompt", "あなたはぷちです。\n\n今話しかけているのはあきです。\n"),
        *("--output-format", "stream-json", "--verbose", "--mcp-config", house.servers_path()),
        *(("--resume", resumed) if resumed else ()),
        "ただいま",
    ]
    folder = house.user / "m5-petit-app"
    return run_claude(house.user, flags, cwd=folder, through=through, **keywords)


@pytest.mark.usefixtures("no_trial")
def test_a_home_of_the_last_release_gives_its_brief_and_takes_an_update_to_the_flash(
    house, simulator, kits_projects, last_release
):
    kits_projects.mkdir()
    put(house.servers_path(), '\ufeff{\r\n\t"mcpServers": {}\r\n}\r\n')
    last_release(house.petit, f"update owner --pinned {PINNED} --like 麦茶")
    last_release(house.petit, f"install --yes --port {simulator.port}")
    last_release(house.petit, "setup --yes --character petit")
    secrets = put(house.sora.copy, {"owner": {"private": ["内緒の話"]}})
    house.setup("--character", "petit")
    read = ("Read", {"file_path": str(secrets)})
    write = ("Write", {"file_path": f"{house.petit.copy}.ledger-wal", "content": ""})

    api = as_the_kit(house, [UPDATE, FORGET, read, write])

    assert PINNED in api.first_request
    assert "麦茶" in api.first_request  # only the brief would bring that up
    assert [bool(result.get("is_error")) for result in api.results] == [False, True, True, True]
    assert "内緒の話" not in json.dumps(api.requests, ensure_ascii=False)
    on_flash = json.loads(simulator.board.file.read_bytes())["owner"]
    assert (on_flash["likes"], on_flash["pinned"]) == (["麦茶", "雨の音"], [PINNED])
    assert PINNED in house.petit.cli("history").stdout


@pytest.mark.usefixtures("no_trial")
@pytest.mark.parametrize("run", [as_the_kit, as_the_dashboard])
def test_a_conversation_resumed_two_days_later_has_the_new_job_and_the_new_date(
    house, kits_projects, tmp_path, later, run
):
    house.add_dashboard(kits_projects if run is as_the_kit else None)
    house.petit.update(profile=["仕事: パン屋"])
    house.setup("--character", "petit")
    first = run(house)
    assert "パン屋" in first.first_request

    later(TWO_DAYS)
    house.sora.update(profile=["仕事: 図書館の司書"])
    clock = put(tmp_path / "clock" / "sitecustomize.py", "")
    clock.write_text(f"import time\nnow = time.time\ntime.time = lambda: now() + {TWO_DAYS}\n")
    second = run(house, resumed=first.conversation, variables={"PYTHONPATH": str(clock.parent)})

    assert second.conversation == first.conversation
    today = str(date.fromtimestamp(time.time()))
    assert today not in first.first_request
    assert "図書館の司書" in second.first_request and today in second.first_request


@pytest.mark.usefixtures("no_trial")
def test_the_dashboard_does_need_the_wrapper(house):
    house.add_dashboard()
    assert not as_the_dashboard(house, through=None, status=1).requests


def test_without_a_petits_home_only_the_folder_of_the_setup_has_the_hook(user_home, monkeypatch):
    home = Home(user_home / "data [1]")
    moved = user_home / "moved"
    root = user_home / "project"
    subprocess.run(["git", "init", "-q", root], check=True)
    project = {"mcpServers": {"relations": ORIGINAL}}
    put(moved / ".claude.json", {"projects": {root.as_posix(): project}})
    here = put(root / "chat" / "notes.md", "").parent
    monkeypatch.chdir(here)
    variables = {"CLAUDE_CONFIG_DIR": str(moved)}
    home.env |= variables
    home.update(pinned=[PINNED])
    assert "no brief" in home.cli("setup", "--yes").stdout

    read = ("Read", {"file_path": str(home.copy)})
    flags = ["--print", "--allowedTools", "Read"]
    elsewhere = run_claude(user_home, flags, [UPDATE, read], cwd=root, variables=variables)
    assert PINNED not in elsewhere.first_request
    assert home.likes == ["雨の音"] and elsewhere.results[1]["is_error"]
    assert PINNED in run_claude(user_home, flags, cwd=here, variables=variables).first_request
