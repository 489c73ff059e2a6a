"""What setup would change on this computer. Making a plan changes nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..model.errors import RelationsError
from ..settings import Settings, characters_in, shell_line
from . import permissions
from .edit import Edit, LeftAloneError, record_path
from .entry import (
    ServerEntry,
    command_of,
    is_relations_server,
    is_the_original,
    our_entry,
    server_program,
    variables_of,
    variables_to_keep,
)
from .extension import add_extension, remove_extension
from .json_file import JsonFile
from .places import DASHBOARD, SERVERS_FILE, Places
from .served import households_owner
from .servers import (
    SERVERS,
    claude_codes_file,
    held_entry,
    petits_entry,
    register,
    terminal_files,
    unregister,
)
from .variables import foreign_data_folder, is_own, settings_in, variables_for, without_character

_FOR_ANYONE = {"RELATIONS_READ_BUDGET": "4000"}
_FOR_A_PETIT = _FOR_ANYONE | {"RELATIONS_BRIEF": "2000"}


@dataclass
class Plan:
    edits: list[Edit] = field(default_factory=list)
    entries: dict[Path, ServerEntry] = field(default_factory=dict)  # each file's, once it is done
    remarks: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(self, edit: Edit | None) -> None:
        if edit:
            self.edits.append(edit)

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """One file that can't be changed doesn't keep the others from it."""
        try:
            yield
        except RelationsError as error:
            self.failures.append(str(error))


def plan_for_home(places: Places, household: list[Settings], with_extension: bool) -> Plan:
    plan = Plan()
    for settings in household:
        with plan.going_on():
            _add_petit(plan, places, settings)
    _add_permissions(plan, places)
    if with_extension and places.uses_dashboard:
        with plan.going_on():
            plan.add(add_extension(places))
    return plan


def plan_for_claude_code(places: Places, settings: Settings) -> Plan:
    """It has no brief, which would be in every conversation on this computer."""
    plan = Plan()
    with plan.going_on():
        file = claude_codes_file(places, settings.character)
        kept = variables_to_keep(held_entry(file, settings.character))
        if kept.get("CHARACTER_ID", settings.character) != settings.character:
            kept = without_character(kept)
        _add_server(plan, places, file, settings, kept, _FOR_ANYONE)
    _add_permissions(plan, places)
    return plan


def plan_removal(places: Places, character: str | None) -> Plan:
    """For one character, what the others still need stays."""
    plan = Plan()
    paths = [places.servers_of(name) for name in characters_in(places.characters)]
    paths += [places.characters / name / ".mcp.json" for name in characters_in(places.characters)]
    paths += [places.claude_servers, Path.cwd() / ".mcp.json"]
    paths = list(dict.fromkeys(paths))
    leaving = [places.servers_of(character)] if character and places.is_petit_home else paths
    for path in leaving:
        with plan.going_on():
            plan.add(unregister(path))
    if not any(record_path(path).exists() for path in paths if path not in leaving):
        with plan.going_on():
            plan.add(permissions.disallow(places.claude_settings))
        with plan.going_on():
            plan.add(remove_extension(places))
    return plan


def _add_petit(plan: Plan, places: Places, settings: Settings) -> None:
    character = settings.character
    path = places.servers_of(character)
    _refuse_shared(path, places)
    fallback = None if os.path.lexists(path) else _fallback_for(path, places)
    file = JsonFile(path, SERVERS, dict, fallback)
    kept = variables_to_keep(petits_entry(file, places, character))
    is_everyones = fallback and kept.get("CHARACTER_ID") != character
    if is_everyones or not is_own(kept, character, places):
        kept = without_character(kept)
    _add_server(plan, places, file, settings, kept, _FOR_A_PETIT)
    for other in terminal_files(places, character):
        _replace_original(plan, other, character)


def _replace_original(plan: Plan, file: JsonFile, character: str) -> None:
    """It writes the same memory without the lock, and shows other characters what is private."""
    old = held_entry(file, character)
    if not is_the_original(old):
        return
    servers = [name for name, entry in file.held.items() if is_relations_server(name, entry)]
    is_taken = any(edit.path.resolve() == file.path.resolve() for edit in plan.edits)
    if len(servers) > 1 or is_taken:  # setup keeps track of one entry in a file
        plan.remarks.append(
            f"{file.path} may still have the original server for {character!r}. Give it the "
            f"command {shell_line(server_program())}, without arguments."
        )
    else:
        plan.add(register(file, character, our_entry(old, variables_to_keep(old))))


def _add_server(
    plan: Plan,
    places: Places,
    file: JsonFile,
    settings: Settings,
    kept: dict[str, str],
    defaults: dict[str, str],
) -> None:
    old = held_entry(file, settings.character)
    folders = (foreign_data_folder(variables_of(entry), places) for entry in file.held.values())
    if folder := next(filter(None, folders), None):
        plan.remarks.append(
            f"{file.path} names the data folder {folder}, which is not here. If Claude runs in a "
            "container, run `relations setup` inside it, so that the paths are the container's."
        )
    if foreign_data_folder(kept, places):
        kept = {name: value for name, value in kept.items() if name != "PETIT_DATA_DIR"}
    try:
        variables = variables_for(settings, kept, places, households_owner(places))
    except RelationsError as error:
        raise LeftAloneError(file.path, f"a setting in it is wrong. {error}") from error
    for name, value in defaults.items():
        variables.setdefault(name, value)
    entry = our_entry(old, variables)
    plan.add(register(file, settings.character, entry))
    plan.entries[file.path] = entry
    plan.remarks += _on_overruled(file.path, settings, settings_in(variables, places))
    if old and "CHARACTER_ID" not in variables_of(old):
        plan.remarks += _on_unnamed_memory(settings)
    if any(word.startswith("--env-file") for word in command_of(old)):
        plan.remarks.append(
            f"The old entry in {file.path} has an --env-file, which the new one doesn't read. Copy "
            'any settings from that file, such as OWNER_ID, into the new entry\'s "env".'
        )


def _add_permissions(plan: Plan, places: Places) -> None:
    if plan.entries:
        with plan.going_on():
            plan.remarks += permissions.overruled(places.claude_settings)
            plan.remarks += permissions.too_wide(places.claude_settings)
            plan.add(permissions.allow(places.claude_settings))


def _refuse_shared(path: Path, places: Places) -> None:
    real = os.path.realpath(path)
    sharing = []
    for name in characters_in(places.characters):
        own = places.servers_of(name)
        in_use = own if os.path.lexists(own) else places.fallback or own
        if os.path.realpath(in_use) == real:
            sharing.append(name)
    if len(sharing) > 1:
        raise LeftAloneError(
            path,
            f"{' and '.join(sharing)} share it through a link, and it can name only one character. "
            "Give each a copy, and run this again.",
        )


def _fallback_for(path: Path, places: Places) -> Path | None:
    """A new file hides the fallback, so it must begin with that one's servers."""
    fallback = places.fallback
    if fallback is None and places.has_dashboard_users:
        raise RelationsError(
            f"{path} was not made: it would hide any servers in the dashboard's own "
            f"{SERVERS_FILE}. Run this in the folder of {DASHBOARD}, or set PROJECT_DIR to it."
        )
    if fallback is None or not os.path.lexists(fallback):
        return None
    try:
        JsonFile(fallback, SERVERS, dict)
    except LeftAloneError as error:
        raise RelationsError(f"{path} was not made, for it would hide a file. {error}") from error
    return fallback


def _on_overruled(path: Path, in_shell: Settings, served: Settings) -> list[str]:
    """The entry has the first word, which surprises whoever has just set a variable."""
    remarks = [
        f"{path} keeps {name}={kept}. To make that {given}, change it there."
        for name, given, kept in zip(
            ("OWNER_ID", "OWNER_NAME"), in_shell.given_owner, served.given_owner, strict=True
        )
        if given and kept and given != kept
    ]
    if in_shell.copy_path.exists() and in_shell.copy_path.resolve() != served.copy_path.resolve():
        remarks.append(
            f"{path} leads Claude to the memory in {served.copy_path}, and not to "
            f"{in_shell.copy_path}. If that is wrong, change it there."
        )
    return remarks


def _on_unnamed_memory(settings: Settings) -> list[str]:
    unnamed = settings.sibling_copies().get("default")
    if not unnamed or not unnamed.exists():
        return []
    return [
        f"The old entry had no CHARACTER_ID, so it may have kept its memory in {unnamed}. "
        f"`{settings.command('import', unnamed)}` brings that in."
    ]
