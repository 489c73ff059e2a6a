"""A server's entry in a file of Claude's: knowing ours and the original's, and writing ours."""

import re
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..settings import Settings

NAME = "relations"

ServerEntry = dict[str, Any]

# The original's program has the same name as ours.
_PROGRAM = re.compile(r"(?<![\w-])(relations[-_]mcp|m5-petit-relations)")
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def program(script: str, module: str) -> list[str]:
    """By absolute path, since cron's PATH has next to nothing."""
    path = shutil.which(script, path=sysconfig.get_path("scripts"))
    return [path] if path else [sys.executable, "-P", "-m", module]


def server_program() -> list[str]:
    return program("relations-mcp", "relations_mcp.server")


def command_of(entry: object) -> list[str]:
    if not isinstance(entry, dict) or not isinstance(entry.get("command"), str):
        return []
    arguments = entry.get("args")
    return [entry["command"], *map(str, arguments if isinstance(arguments, list) else [])]


def variables_of(entry: object) -> dict[str, str]:
    variables = entry.get("env") if isinstance(entry, dict) else None
    if not isinstance(variables, dict):
        return {}
    return {name: str(value) for name, value in variables.items() if value not in (None, "")}


def expanded(variables: Mapping[str, str], environ: Mapping[str, str]) -> dict[str, str]:
    """As Claude Code passes them on: `${NAME}` and `${NAME:-default}` are filled in."""

    def value_of(match: re.Match[str]) -> str:
        return environ.get(match[1], match[0] if match[2] is None else match[2])

    return {name: _VARIABLE.sub(value_of, value) for name, value in variables.items()}


def find_server(servers: Mapping[str, object], character: str) -> str | None:
    """The name under which that character has this server or the original."""
    if NAME in servers:
        line = " ".join(command_of(servers[NAME]))
        is_one = NAME in line or "CHARACTER_ID" in variables_of(servers[NAME])
        return NAME if is_one else None
    for name, entry in servers.items():
        is_theirs = variables_of(entry).get("CHARACTER_ID", character) == character
        if is_theirs and _PROGRAM.search(" ".join(command_of(entry))):
            return name
    return None


def is_the_original(command: list[str]) -> bool:
    """By the folder that it is run from."""
    return any(Path(word).name == "m5-petit-relations" for word in command)


def locating(settings: Settings) -> dict[str, str]:
    """The variables that lead to this character's memory and board."""
    variables = {"CHARACTER_ID": settings.character, "PETIT_DATA_DIR": str(settings.data_dir)}
    if settings.characters_dir != settings.data_dir / "characters":
        variables["CHARACTERS_DIR"] = str(settings.characters_dir)
    if settings.copy_path != Settings.from_environment(variables).copy_path:
        variables["RELATIONS_PATH"] = str(settings.copy_path)
    if settings.port:
        variables["RELATIONS_PORT"] = settings.port
    return variables


def our_entry(old: ServerEntry, variables: Mapping[str, str]) -> ServerEntry:
    """With the old one's other keys, and the flags that it gave the server."""
    command, *arguments = server_program() + _server_flags(command_of(old))
    entry = old | {"command": command, "args": arguments, "env": dict(variables)}
    if not arguments:
        del entry["args"]
    return entry | {"alwaysLoad": True}  # or `claude -p` may start without waiting for it


def _server_flags(command: list[str]) -> list[str]:
    names = [place for place, word in enumerate(command) if _PROGRAM.search(word)]
    rest = command[names[-1] + 1 :] if names else []
    return rest if rest and rest[0].startswith(("--port", "--verbose")) else []
