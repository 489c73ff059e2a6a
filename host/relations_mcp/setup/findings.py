"""What `relations status` says of the settings that a character's Claude runs with."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from ..intake.parse import UnreadableError, parse
from ..model.aliases import meanings
from ..model.errors import RelationsError
from ..model.owner import USUAL_ID
from ..model.version import Entries
from ..service.status import Problem
from ..settings import Settings
from ..storage.files import Files
from ..storage.remembered import last_state
from . import permissions
from .edit import LeftAloneError
from .entry import command_of, is_the_original, variables_of
from .json_file import JsonFile
from .places import Places
from .servers import SERVERS, claude_codes_file, find_server, petits_in
from .variables import foreign_data_folder, is_own, settings_in

_CURE = "Run `relations setup`."


@dataclass
class Findings:
    problems: list[Problem] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)


def examine_claude(settings: Settings, places: Places) -> Findings:
    return _Examination(settings, places).of_everything()


class _Examination:
    def __init__(self, settings: Settings, places: Places) -> None:
        self._settings = settings
        self._places = places
        self._findings = Findings()
        self._is_petit = any(map(settings.answers_to, petits_in(places)))

    def of_everything(self) -> Findings:
        try:
            if file := self._servers_file():
                self._server(file)
        except LeftAloneError as error:
            self._lacks("claude-settings", f"Claude may not read {error.path}: {error.reason}")
        except (RelationsError, OSError) as error:
            self._lacks("claude-settings", f"Claude's settings can't be checked. {error}")
        return self._findings

    def _lacks(self, kind: str, message: str) -> None:
        """Outside a Petit's home it is only advice: the client may be one that we can't see."""
        if self._is_petit:
            self._findings.problems.append(Problem(kind, message))
        else:
            self._findings.advice.append(message)

    def _servers_file(self) -> JsonFile | None:
        character = self._settings.character
        if self._is_petit:
            return JsonFile(self._places.servers_of(character), SERVERS, dict)
        file = claude_codes_file(self._places, character)
        return file if file.before is not None else None

    def _server(self, file: JsonFile) -> None:
        places = self._places
        name = find_server(file, self._settings.character)
        if name is None:
            self._lacks("claude-server", f"Claude has no relations server in {file.path}. {_CURE}")
            return
        variables = variables_of(file.held[name])
        command = command_of(file.held[name])
        if folder := foreign_data_folder(variables, places):
            self._findings.advice.append(
                f"{file.path} names the data folder {folder}, which is not here. If Claude runs in "
                f"a container, check it from there. If the folder has moved: {_CURE}"
            )
            return
        served = settings_in(variables, places)
        if not self._is_own(variables, served):
            cure = f"Run `{self._settings.command('setup')}`."
            message = f"The server in {file.path} has the memory of {served.character!r}. {cure}"
            self._lacks("claude-server", message)
            return
        if is_the_original(file.held[name]):
            self._lacks("claude-server", f"{file.path} still has the original server. {_CURE}")
        elif command and Path(command[0]).is_absolute() and not shutil.which(command[0]):
            self._lacks("claude-server", f"{file.path} starts {command[0]}, which is gone. {_CURE}")
        if served.brief_trouble:
            self._lacks("claude-settings", f"{file.path}: {served.brief_trouble}")
        self._owner(served, file.path)
        self._permissions(name)

    def _is_own(self, variables: dict[str, str], served: Settings) -> bool:
        if self._settings.answers_to(served.character):
            return True
        has_another_id = self._is_petit and "CHARACTER_ID" in variables
        return has_another_id and is_own(variables, self._settings.character, self._places)

    def _permissions(self, server: str) -> None:
        path = self._places.claude_settings
        lacking = permissions.not_allowed(path, server)
        if tools := [tool for tool in permissions.EVERYDAY_TOOLS if tool in lacking]:
            self._lacks(
                "claude-permission",
                f"{path} doesn't allow {' or '.join(tools)}, so a run that can't ask you is "
                f"refused. {_CURE}",
            )
        for remark in permissions.overruled(path, server):
            self._lacks("claude-permission", remark)
        self._findings.advice += permissions.too_wide(path, server)

    def _owner(self, served: Settings, path: Path) -> None:
        given = served.given_owner.id
        if not given:
            return
        state = last_state(served)
        store = _store_of(served)
        is_new = state.owner_id != given
        other = state.owner_id if is_new else state.former_owner_id
        held = meanings(store, other, USUAL_ID)
        is_apart = bool(held) and held != meanings(store, given, USUAL_ID)
        cure = (
            f"If that is one person, set OWNER_ID to {other!r}, or join the two with "
            f"`{self._settings.command('merge', other, given)}`."
        )
        if is_new and (is_apart or (not held and other != USUAL_ID)):
            message = f"{path} has OWNER_ID {given!r}, but the memory's owner is {other!r}. {cure}"
            self._findings.problems.append(Problem("claude-owner", message))
        elif is_apart:
            message = f"{path} has OWNER_ID {given!r}, but the memory's owner was {other!r}. {cure}"
            self._findings.advice.append(message)


def _store_of(settings: Settings) -> Entries:
    try:
        return parse(Files(settings.copy_path).read_copy() or b"{}").version.store
    except (UnreadableError, OSError):
        return {}  # the rest of the status says so
