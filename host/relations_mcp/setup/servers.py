"""Puts our entry among a file's servers, and takes it out again."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..settings import characters_in, shell_line
from .edit import Edit, LeftAloneError, Record
from .entry import NAME, ServerEntry, command_of, is_relations_server, variables_of
from .json_file import JsonFile
from .places import SERVERS_FILE, Places

SERVERS = ["mcpServers"]


def petits_in(places: Places) -> list[str]:
    """A Petit's home has one in each folder, but for those where a server only keeps the memory of
    another: under the id in that one's entry, or under `default` if it gave none."""
    names = characters_in(places.characters) if places.is_petit_home else []
    borrowed = {"default"} if len(names) > 1 else set()
    for name in names:
        with suppress(LeftAloneError):
            servers = JsonFile(places.servers_of(name), SERVERS, dict).held
            borrowed.add(variables_of(servers.get(NAME)).get("CHARACTER_ID", ""))
    return [name for name in names if places.is_petit(name) or name not in borrowed]


def claude_codes_file(places: Places, character: str) -> JsonFile:
    """The user's, unless this folder has such a server of its own, which would hide that one."""
    here = Path.cwd()
    for path, keys in (
        (places.claude_servers, ["projects", here.as_posix(), *SERVERS]),
        (here / ".mcp.json", SERVERS),
    ):
        file = JsonFile(path, keys, dict)
        if find_server(file, character) is not None:
            return file
    return JsonFile(places.claude_servers, SERVERS, dict)


def petits_entry(file: JsonFile, places: Places, character: str) -> ServerEntry:
    """The one in its own file, or else the one that it has on a terminal."""
    entries = (held_entry(each, character) for each in [file, *terminal_files(places, character)])
    return next(filter(None, entries), {})


def terminal_files(places: Places, character: str) -> list[JsonFile]:
    """Those that give a Petit a server for chats on a terminal, and can be read."""
    here = Path.cwd()
    folders = dict.fromkeys([places.characters / character, here])
    files = []
    for path, keys in (
        *((folder / ".mcp.json", SERVERS) for folder in folders),
        (places.claude_servers, ["projects", here.as_posix(), *SERVERS]),
        (places.claude_servers, SERVERS),
    ):
        with suppress(LeftAloneError):
            file = JsonFile(path, keys, dict)
            if variables_of(held_entry(file, character)).get("CHARACTER_ID") == character:
                files.append(file)
    return files


def find_server(file: JsonFile, character: str) -> str | None:
    """The name under which that character has this server or the original."""
    servers: dict[str, object] = file.held
    names = [name for name, entry in servers.items() if is_relations_server(name, entry)]
    if NAME in servers:
        return NAME if NAME in names else None
    for name in names:
        if variables_of(servers[name]).get("CHARACTER_ID", character) == character:
            return name
    is_for_one_character = file.path.name == SERVERS_FILE  # Claude Code's may be for several
    return names[0] if names and is_for_one_character else None


def held_entry(file: JsonFile, character: str) -> ServerEntry:
    """This server's or the original's. Empty if the file has neither."""
    name = find_server(file, character)
    if name is None and NAME in file.held:
        reason = f"another server is called {NAME!r} there. Rename it, and run this again."
        raise LeftAloneError(file.path, reason)
    return dict(file.held[name]) if name is not None else {}


def register(file: JsonFile, character: str, entry: ServerEntry) -> Edit | None:
    name = find_server(file, character)
    added = [json.dumps(entry)]
    if name is None:
        lines = [f"add the server {NAME!r}", *_differences({}, entry)]
        text = file.text.with_member(file.keys, NAME, entry)
        return file.adding(text, lines, added=added)
    old = file.held[name]
    if name == NAME and old == entry and file.before is not None:
        return None
    text = file.text.replacing(file.keys, name, NAME, entry)
    if _is_as_recorded(old, Record.of(file.path)):
        return file.adding(text, [f"update {NAME!r}", *_differences(old, entry)], added=added)
    lines = [f"take the place of {name!r}, and keep its settings", *_differences(old, entry)]
    return file.adding(text, lines, added=added, replaced=file.text.spelling(file.keys, name))


def unregister(path: Path) -> Edit | None:
    if not (record := Record.of(path)):
        return None
    file = JsonFile(path, record.keys, dict)
    entry = file.held.get(NAME)
    if not _is_as_recorded(entry, record):
        return file.taking_back(file.text, record, [])
    if record.replaced:
        text = file.text.respelt(file.keys, NAME, record.replaced)
        line = f"put back the server that {NAME!r} replaced"
    else:
        text = file.text.without(file.keys, NAME)
        line = f"take out the server {NAME!r}"
    is_edited = entry != json.loads(record.added[0])
    return replace(file.taking_back(text, record, [line]), keeps_old=is_edited)


def _is_as_recorded(entry: object, record: Record | None) -> bool:
    """Whether it is still the entry that setup wrote, whatever settings were changed in it."""
    written = [json.loads(text) for text in record.added] if record else []
    return any(command_of(entry)[:1] == command_of(one)[:1] for one in written)


def _differences(old: ServerEntry, new: ServerEntry) -> list[str]:
    lines = []
    if command_of(old) != command_of(new):
        lines.append(f"  command: {shell_line(command_of(new))}")
        if old:
            lines.append(f"    in place of {shell_line(command_of(old))}")
    if not old.get("alwaysLoad"):
        lines.append("  alwaysLoad: true")
    before = variables_of(old)
    after = variables_of(new)
    for name, value in after.items():
        if name not in before:
            lines.append(f"  {name}={value}")
        elif before[name] != value:
            lines.append(f"  {name}={value}, in place of {before[name]}")
    return lines + [f"  without {name}" for name in before if name not in after]
