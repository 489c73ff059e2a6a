"""Puts our entry among a file's servers, and takes it out again."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .. import __version__
from ..language import _
from ..settings import characters_in, shell_line
from .edit import Edit, Json, JsonFile, Keys, LeftAloneError, Record, with_value
from .entry import (
    NAME,
    ServerEntry,
    command_of,
    is_relations_server,
    is_the_original,
    variables_of,
)
from .places import SERVERS_FILE, Places

_SERVERS = ("mcpServers",)


@dataclass
class _Project:
    mcpServers: Json = field(default_factory=dict)


@dataclass
class _Shape(_Project):
    projects: dict[str, _Project] = field(default_factory=dict)


class ServerFile(JsonFile):
    """A file of Claude's, opened at one of its objects of servers."""

    def __init__(self, path: Path, keys: Keys = _SERVERS) -> None:
        super().__init__(path)
        self.keys = keys
        self._carried_over: list[str] = []

    @property
    def servers(self) -> Json:
        servers: Json = self.at(self.keys, dict)
        return servers

    def check_types(self) -> None:
        self.check(_Shape)

    def carry_over(self, hidden: "ServerFile") -> list[str]:
        """Gives a new file the servers of one that it will hide. Returns the names that were taken
        already, by other servers."""
        hidden.check_types()
        taken = [name for name, e in hidden.servers.items() if self.servers.get(name, e) != e]
        content = hidden.content | self.content
        self.content = with_value(content, self.keys, hidden.servers | self.servers)
        self._carried_over.append(
            _("begin with the servers of %(path)s, which it takes the place of", path=hidden.path)
        )
        return taken

    def name_for(self, character: str) -> str | None:
        """The name under which that character has this server or the original."""
        servers = self.servers
        names = [name for name, entry in servers.items() if is_relations_server(name, entry)]
        if NAME in servers:
            return NAME if NAME in names else None
        for name in names:
            if variables_of(servers[name]).get("CHARACTER_ID", character) == character:
                return name
        is_for_one_character = self.path.name == SERVERS_FILE  # Claude Code's may be for several
        return names[0] if names and is_for_one_character else None

    def entry_for(self, character: str) -> ServerEntry:
        """This server's or the original's. Empty if the file has neither."""
        name = self.name_for(character)
        if name is None and NAME in self.servers:
            reason = f"another server is called {NAME!r} there. Rename it, and run this again."
            raise LeftAloneError(self.path, reason)
        return dict(self.servers[name]) if name is not None else {}

    @property
    def is_of_this_version(self) -> bool:
        return self.record is not None and self.record.version == __version__

    def register(self, character: str, entry: ServerEntry) -> Edit | None:
        self.check_types()
        name = self.name_for(character)
        old = self.entry_for(character)
        recorded: dict[str, Any] = {"added": [json.dumps(entry)], "keys": list(self.keys)}
        is_there = name == NAME and old == entry and self.before is not None
        if is_there and (self.is_of_this_version or not self.record):
            return None
        if name is None:
            line = _("add the server %(name)s", name=repr(NAME))
        elif _is_as_recorded(old, self.record):
            line = _("update the server %(name)s", name=repr(NAME))
        else:
            line = _("take the place of %(name)s, and keep its settings", name=repr(name))
            recorded["replaced"] = f"{json.dumps(name)}: {json.dumps(old)}"
        lines = [*self._carried_over, line, *_differences(old, entry)]
        return self.adding(self._replacing(name, {NAME: entry}), lines, **recorded)

    def unregister(self, record: Record) -> Edit:
        entry = self.servers.get(NAME)
        if not _is_as_recorded(entry, record):
            return self.taking_back(self.content, record, [], [])
        if record.replaced:
            line = _("put back the server that %(name)s replaced", name=repr(NAME))
        else:
            line = _("take out the server %(name)s", name=repr(NAME))
        content = self._replacing(NAME, replaced_in(record))
        is_edited = entry != json.loads(record.added[0])
        return replace(self.taking_back(content, record, [line], [self.keys]), keeps_old=is_edited)

    def _replacing(self, name: str | None, new: Json) -> Json:
        """With `new` in the place of that server, or else at the end."""
        servers: Json = {}
        for other, entry in self.servers.items():
            servers |= new if other == name else {other: entry}
        return with_value(self.content, self.keys, servers | new)


def replaced_in(record: Record) -> Json:
    """The server that gave way to ours, by its name. Empty if none did."""
    servers: Json = json.loads(f"{{{record.replaced}}}")
    return servers


def petits_in(places: Places) -> list[str]:
    """A Petit's home has one in each folder, but for those where a server only keeps the memory of
    another: under the id in that one's entry, or under `default` if it gave none."""
    names = characters_in(places.characters) if places.is_petit_home else []
    borrowed = {"default"} if len(names) > 1 else set()
    for name in names:
        with suppress(LeftAloneError):
            servers = ServerFile(places.servers_of(name)).servers
            borrowed.add(variables_of(servers.get(NAME)).get("CHARACTER_ID", ""))
    return [name for name in names if places.is_petit(name) or name not in borrowed]


def claude_codes_file(places: Places, character: str) -> ServerFile:
    """The user's, unless this folder has such a server of its own, which would hide that one."""
    for path, keys in (_project_servers(places), (Path.cwd() / ".mcp.json", _SERVERS)):
        file = ServerFile(path, keys)
        if file.name_for(character) is not None:
            return file
    return ServerFile(places.claude_servers)


def petits_entry(file: ServerFile, places: Places, character: str) -> ServerEntry:
    """The one in its own file, or else the one that it has on a terminal."""
    entries = (each.entry_for(character) for each in [file, *terminal_files(places, character)])
    return next(filter(None, entries), {})


def terminal_files(places: Places, character: str) -> list[ServerFile]:
    """Those that give a Petit a server for chats on a terminal, and can be read."""
    folders = dict.fromkeys([places.characters / character, Path.cwd()])
    files = []
    for path, keys in (
        *((folder / ".mcp.json", _SERVERS) for folder in folders),
        _project_servers(places),
        (places.claude_servers, _SERVERS),
    ):
        with suppress(LeftAloneError):
            file = ServerFile(path, keys)
            if variables_of(file.entry_for(character)).get("CHARACTER_ID") == character:
                files.append(file)
    return files


def files_in_use(places: Places, character: str) -> list[Path]:
    """Whence its scheduled runs and the dashboard take its servers."""
    own = places.servers_of(character)
    return [own] if os.path.lexists(own) else places.fallbacks


def running_the_original(places: Places) -> dict[str, Path]:
    """The Petits that do, each with the file that starts it."""
    found = {}
    for character in petits_in(places):
        files = terminal_files(places, character)
        with suppress(LeftAloneError):
            files += map(ServerFile, files_in_use(places, character))
        for file in files:
            name = file.name_for(character)
            if name is not None and is_the_original(file.servers[name]):
                found[character] = file.path
    return found


def _project_servers(places: Places) -> tuple[Path, Keys]:
    """Those of `claude mcp add`, which Claude Code keeps under the git root, if there is one."""
    here = Path.cwd()
    root = next((each for each in (here, *here.parents) if os.path.lexists(each / ".git")), here)
    return places.claude_servers, ("projects", root.as_posix(), *_SERVERS)


def _is_as_recorded(entry: object, record: Record | None) -> bool:
    """Whether it is still the entry that setup wrote, whatever settings were changed in it."""
    written = [json.loads(text) for text in record.added] if record else []
    return any(command_of(entry)[:1] == command_of(one)[:1] for one in written)


def _differences(old: ServerEntry, new: ServerEntry) -> list[str]:
    before = _settings_shown(old)
    after = _settings_shown(new)
    lines = []
    for name, value in after.items():
        if name not in before:
            lines.append(f"{name}={value}")
        elif before[name] != value:
            lines.append(_("%(new)s, in place of %(old)s", new=f"{name}={value}", old=before[name]))
    lines += [_("without %(name)s", name=name) for name in before if name not in after]
    return [f"  {line}" for line in lines]


def _settings_shown(entry: ServerEntry) -> dict[str, str]:
    shown = {"command": shell_line(command_of(entry))} if entry else {}
    if entry.get("alwaysLoad"):
        shown["alwaysLoad"] = "true"
    return shown | variables_of(entry)
