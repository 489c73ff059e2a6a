"""A server's entry in a file of Claude's: knowing ours and the original's, and writing ours."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..settings import Settings
from .edit import validated

NAME = "relations"

ServerEntry = dict[str, Any]

# The original's program has the same name as ours.
_PROGRAM = re.compile(r"(?<![\w-])relations[-_]mcp")
_ORIGINALS_FOLDER = re.compile(r"m5-petit-relations(?:-main|-master|-v?[\d.]+)?(?![\w-])")
_PATHS = ("PETIT_DATA_DIR", "CHARACTERS_DIR", "RELATIONS_PATH")
_ASSIGNMENT = re.compile(rf"(CHARACTER_ID|OWNER_ID|OWNER_NAME|{'|'.join(_PATHS)})=(.+)")
_SHELLS = ("sh", "bash", "zsh")
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


@dataclass
class _Shape:
    command: str = ""
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    alwaysLoad: bool = False
    timeout: float = 0


def check_types(entry: ServerEntry, path: Path) -> None:
    """For one wrong value, such as a number in `env`, Claude drops the server without a word."""
    validated(_Shape, json.dumps(entry, ensure_ascii=False), path)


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
    """Those in `env`, and settings in the command, as in `env OWNER_ID=aki uv run …`."""
    env = entry.get("env") if isinstance(entry, dict) else None
    pairs = env.items() if isinstance(env, dict) else ()
    variables = {name: str(value) for name, value in pairs if value not in (None, "")}
    assignments = map(_ASSIGNMENT.fullmatch, _words_of(command_of(entry)))
    return variables | {found[1]: found[2] for found in assignments if found}


def variables_to_keep(old: ServerEntry) -> dict[str, str]:
    """Its variables, as they must be to mean the same under our command."""
    variables = variables_of(old)
    command = command_of(old)
    if not _is_this_program(command):
        variables.pop("PYTHONPATH", None)  # it would lead to the original's package of our name
    if "--directory" in command[:-1]:
        folder = command[command.index("--directory") + 1]
        for name in variables.keys() & _PATHS:
            if not variables[name].startswith(("/", "~", "$", "%")):
                variables[name] = str(Path(folder, variables[name]))
    return variables


def expanded(variables: Mapping[str, str], environ: Mapping[str, str]) -> dict[str, str]:
    """As Claude Code passes them on: `${NAME}` and `${NAME:-default}` are filled in."""

    def value_of(match: re.Match[str]) -> str:
        return environ.get(match[1], match[0] if match[2] is None else match[2])

    return {name: _VARIABLE.sub(value_of, value) for name, value in variables.items()}


def is_relations_server(name: str, entry: object) -> bool:
    """This server or the original. A folder alone proves nothing: a file server may name it too."""
    line = " ".join(command_of(entry))
    if _PROGRAM.search(line):
        return True
    has_character = "CHARACTER_ID" in variables_of(entry)
    if name == NAME:
        return has_character or NAME in line
    return "m5-petit-relations" in line and (has_character or NAME in name)


def is_the_original(entry: ServerEntry) -> bool:
    """By the folder that it is run from, as git or a downloaded ZIP names that."""
    command = command_of(entry)
    words = [*command, str(entry.get("cwd"))]
    return any(map(_ORIGINALS_FOLDER.search, words)) and not _is_this_program(command)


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


def _is_this_program(command: list[str]) -> bool:
    ours = server_program()
    return command[: len(ours)] == ours


def _words_of(command: list[str]) -> list[str]:
    """A shell's are those of the line that it is given."""
    if command and Path(command[0]).name in _SHELLS:
        words = shlex.shlex(command[-1], posix=True, punctuation_chars=True)
        words.whitespace_split = True
        with suppress(ValueError):
            return list(words)
    return command


def _server_flags(command: list[str]) -> list[str]:
    names = [place for place, word in enumerate(command) if _PROGRAM.search(word)]
    rest = command[names[-1] + 1 :] if names else []
    return rest if rest and rest[0].startswith(("--port", "--verbose")) else []
