"""After `setup`, the real Claude Code wakes up knowing, and may write."""

import json

from tests.support.claude_code import run_claude
from tests.support.petit_home import put

PINNED = "そばアレルギー"
UPDATE = ("mcp__relations__update_relation", {"target_id": "owner", "likes": ["雨の音"]})
FORGET = ("mcp__relations__forget_relation", {"target_id": "owner"})


def kits_flags(house):
    return [
        *("--model", "sonnet", "--max-turns", "5", "--output-format", "stream-json", "--verbose"),
        *("--mcp-config", house.servers_path(), "--strict-mcp-config"),
        *("--add-dir", house.folder, "--allowedTools", "Write,Edit,mcp__memory__remember"),
    ]


def test_a_scheduled_run_knows_a_pin_and_its_update_reaches_the_flash(house, simulator):
    put(house.servers_path(), '\ufeff{\r\n\t"mcpServers": {}\r\n}\r\n')
    house.petit.update(pinned=[PINNED])
    house.setup("--character", "petit")
    house.cli("install", "--household", "--yes", "--port", simulator.port)
    api = run_claude(house.user, kits_flags(house), [UPDATE, FORGET])
    assert PINNED in json.dumps(api.requests[0], ensure_ascii=False)
    updated, forgotten = api.results
    assert not updated.get("is_error") and forgotten["is_error"]
    assert json.loads(simulator.board.file.read_bytes())["owner"]["likes"] == ["雨の音"]


def test_without_a_petits_home_claude_code_itself_has_the_tools(home, user_home):
    home.env["CLAUDE_CONFIG_DIR"] = str(user_home / "moved")
    home.update(pinned=[PINNED])
    assert "no brief" in home.cli("setup", "--yes").stdout
    api = run_claude(user_home, ["--print"], [UPDATE], user_home / "moved")
    assert PINNED not in json.dumps(api.requests[0], ensure_ascii=False)
    assert home.likes == ["雨の音"]
