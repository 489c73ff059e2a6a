"""Allows our tools in Claude Code's user settings. An unattended run may use no others."""

from fnmatch import fnmatchcase
from pathlib import Path

from ..model.owner import USUAL_ID
from ..server.tools import tools_for
from .edit import Edit, Record
from .entry import NAME
from .json_file import JsonFile

EVERYDAY_TOOLS = ("get_relations", "update_relation")
_ALLOWED = ["permissions", "allow"]
_FORGET = "forget_relation"  # it can't be undone, so it is for the owner to allow


def tools_to_allow() -> list[str]:
    return [tool for tool in tools_for(USUAL_ID, "") if tool != _FORGET]


def not_allowed(path: Path, server: str = NAME) -> list[str]:
    rules = JsonFile(path, _ALLOWED, list).held
    return [tool for tool in tools_to_allow() if not _covers(rules, server, tool)]


def overruled(path: Path, server: str = NAME) -> list[str]:
    """What to say of the owner's own rules, which beat `allow`."""
    remarks = []
    for kind in ("deny", "ask"):
        rules = JsonFile(path, ["permissions", kind], list).held
        if tools := [tool for tool in EVERYDAY_TOOLS if _covers(rules, server, tool)]:
            remarks.append(
                f'{path} has {" and ".join(tools)} under "{kind}", so scheduled runs and the '
                "dashboard's chats are refused. Take that rule out, unless you mean it."
            )
    return remarks


def too_wide(path: Path, server: str = NAME) -> list[str]:
    """A rule for the whole server was harmless with the original's three tools."""
    covering = [
        kind
        for kind in ("allow", "ask", "deny")
        if _covers(JsonFile(path, ["permissions", kind], list).held, server, _FORGET)
    ]
    if covering != ["allow"]:
        return []
    return [
        f"A rule in {path} lets Claude use {_FORGET} without asking, and that can't be undone. "
        f'To be asked, put mcp__{server}__{_FORGET} under "ask".'
    ]


def allow(path: Path) -> Edit | None:
    if not (tools := not_allowed(path)):
        return None
    file = JsonFile(path, _ALLOWED, list)
    rules = [f"mcp__{NAME}__{tool}" for tool in tools]
    text = file.text
    for rule in rules:
        text = text.with_item(_ALLOWED, rule)
    earlier = (Record.of(path) or Record()).added
    lines = [f"allow {', '.join(tools)}"]
    return file.adding(text, lines, added=list(dict.fromkeys(earlier + rules)))


def disallow(path: Path) -> Edit | None:
    if not (record := Record.of(path)):
        return None
    file = JsonFile(path, _ALLOWED, list)
    rules = [rule for rule in record.added if rule in file.held]
    text = file.text
    for rule in rules:
        text = text.without(_ALLOWED, rule)
    tools = ", ".join(rule.rpartition("__")[2] for rule in rules)
    return file.taking_back(text, record, [f"no longer allow {tools}"] if rules else [])


def _covers(rules: list[object], server: str, tool: str) -> bool:
    """A rule names the whole server, one tool, or several with a `*`."""
    whole = f"mcp__{server}"
    ours = [rule for rule in rules if isinstance(rule, str) and rule.startswith(whole)]
    return any(rule == whole or fnmatchcase(f"{whole}__{tool}", rule) for rule in ours)
