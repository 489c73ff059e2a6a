"""What `relations status` says of the settings that a character's Claude runs with."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..model.errors import RelationsError
from ..service.household import other_owner
from ..service.status import Problem
from ..settings import Settings
from . import conversations
from .claude_settings import EVERYDAY_TOOLS, ClaudeSettings
from .edit import LeftAloneError
from .entry import check_types, command_of, is_the_original, variables_of
from .places import Places, local_settings
from .served import foreign_data_folder, is_own, on_memory_elsewhere, settings_in
from .servers import ServerFile, claude_codes_file, files_in_use, petits_in, running_the_original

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
        with self._reading():
            file = self._servers_file()
            if file and self._is_another_computers(file):
                return self._findings
            if file:
                self._server(file)
        with self._reading():
            self._siblings()
            self._dashboard()
        return self._findings

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except LeftAloneError as error:
            self._lacks("claude-settings", f"Claude may ignore {error.path}: {error.reason}")
        except (RelationsError, OSError) as error:
            self._lacks("claude-settings", f"Claude's settings can't be checked. {error}")

    def _lacks(self, kind: str, message: str) -> None:
        """Outside a Petit's home it is only advice: the client may be one that we can't see."""
        if self._is_petit:
            self._findings.problems.append(Problem(kind, message))
        else:
            self._findings.advice.append(message)

    def _servers_file(self) -> ServerFile | None:
        character = self._settings.character
        if self._is_petit:
            return ServerFile(self._places.servers_of(character))
        file = claude_codes_file(self._places, character)
        return file if file.before is not None else None

    def _is_another_computers(self, file: ServerFile) -> bool:
        entry = file.servers.get(file.name_for(self._settings.character) or "")
        if folder := foreign_data_folder(variables_of(entry), self._places):
            self._findings.advice.append(
                f"{file.path} names the data folder {folder}, which is not here. If Claude runs in "
                f"a container, check it from there. If the folder has moved: {_CURE}"
            )
        return folder is not None

    def _server(self, file: ServerFile) -> None:
        file.check_types()
        name = file.name_for(self._settings.character)
        if name is None:
            self._lacks("claude-server", f"Claude has no relations server in {file.path}. {_CURE}")
            return
        entry = file.servers[name]
        check_types(entry, file.path)
        variables = variables_of(entry)
        command = command_of(entry)
        served = settings_in(variables, self._places)
        if not self._is_own(variables, served):
            cure = f"Run `{self._settings.command('setup')}`."
            message = f"The server in {file.path} has the memory of {served.character!r}. {cure}"
            self._lacks("claude-server", message)
            return
        if is_the_original(entry):
            self._lacks("claude-server", f"{file.path} still has the original server. {_CURE}")
        elif command and Path(command[0]).is_absolute() and not shutil.which(command[0]):
            self._lacks("claude-server", f"{file.path} starts {command[0]}, which is gone. {_CURE}")
        if served.brief_trouble:
            self._lacks("claude-settings", f"{file.path}: {served.brief_trouble}")
        self._findings.advice += on_memory_elsewhere(self._settings, self._places)
        self._owner(served, file.path)
        users = ClaudeSettings(self._places.claude_settings)
        self._permissions(users, name, served)
        self._hook(users, name)

    def _is_own(self, variables: dict[str, str], served: Settings) -> bool:
        if self._settings.answers_to(served.character):
            return True
        has_another_id = self._is_petit and "CHARACTER_ID" in variables
        return has_another_id and is_own(variables, self._settings.character, self._places)

    def _owner(self, served: Settings, path: Path) -> None:
        if not (other := other_owner(served)):
            return
        given = served.given_owner.id
        message = (
            f"{path} has OWNER_ID {given!r}, but the memory's owner "
            f"{'was' if other.is_former else 'is'} {other.id!r}. If that is one person, set "
            f"OWNER_ID to {other.id!r}, or join the two with "
            f"`{self._settings.command('merge', other.id, given)}`."
        )
        if other.is_former:
            self._findings.advice.append(message)
        else:
            self._findings.problems.append(Problem("claude-owner", message))

    def _permissions(self, users: ClaudeSettings, server: str, served: Settings) -> None:
        lacking = users.not_allowed(server)
        if tools := [tool for tool in EVERYDAY_TOOLS if tool in lacking]:
            self._lacks(
                "claude-permission",
                f"{users.path} doesn't allow {' or '.join(tools)}, so a run that can't ask you is "
                f"refused. {_CURE}",
            )
        for remark in users.overruled(server):
            self._lacks("claude-permission", remark)
        self._findings.advice += users.too_wide(server)
        if users.not_denied([served]):
            self._findings.advice.append(
                f"{users.path} has no rule that keeps Claude's own Read and Write away from the "
                f"memories, secrets included. {_CURE}"
            )

    def _hook(self, users: ClaudeSettings, server: str) -> None:
        """The dashboard's folder needs it. Where other runs start we can't know, so any will do."""
        places = self._places
        folders = dict.fromkeys([*places.starting_folders, *users.hook_folders])
        in_folders = {folder: ClaudeSettings(local_settings(folder)) for folder in folders}
        for local in in_folders.values():
            for remark in local.overruled(server):
                self._lacks("claude-permission", remark)
        for each in (users, *in_folders.values()):
            if each.disables_hooks:
                message = f'{each.path} has "disableAllHooks", so no message brings the memory.'
                self._lacks("claude-hook", message)
        if self._is_petit and places.uses_dashboard and places.dashboard:
            candidates = [ClaudeSettings(local_settings(places.dashboard))]
        else:
            candidates = list(in_folders.values())
        if not any(each.has_hook for each in (users, *candidates)):
            path = users.path if places.is_kit else candidates[0].path
            self._lacks(
                "claude-hook",
                f"{path} lacks the hook, so a resumed conversation learns neither today's date nor "
                f"what has changed. {_CURE}",
            )

    def _siblings(self) -> None:
        for name, path in running_the_original(self._places).items():
            if not self._settings.answers_to(name):
                self._lacks(
                    "claude-sibling",
                    f"{name!r} still runs the original server ({path}), which shows it all that "
                    f"{self._settings.character!r} keeps private. {_CURE}",
                )

    def _dashboard(self) -> None:
        has_file = self._is_petit and files_in_use(self._places, self._settings.character)
        if has_file and conversations.lacks_wrapper(self._places):
            self._lacks("dashboard-chat", " ".join(conversations.on_wrapper(self._places)))
