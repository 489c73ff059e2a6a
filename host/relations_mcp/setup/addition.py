"""Plans what setup adds: each character's server, then the rules, the hook and the page."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..language import _
from ..model.errors import RelationsError
from ..settings import Settings, characters_in, shell_line
from . import conversations
from .claude_settings import ClaudeSettings
from .edit import LeftAloneError
from .entry import (
    check_types,
    command_of,
    is_relations_server,
    is_the_original,
    our_entry,
    server_program,
    variables_of,
    variables_to_keep,
)
from .extension import add_extension
from .places import DASHBOARD, SERVERS_FILE, Places, local_settings
from .plan import Plan
from .served import foreign_data_folder, is_own, settings_in, variables_for, without_character
from .servers import (
    ServerFile,
    claude_codes_file,
    files_in_use,
    petits_entry,
    running_the_original,
    terminal_files,
)

_BRIEF = "RELATIONS_BRIEF"
_FORMER_BRIEF = "2000"  # which setup gave up to 0.3
_FOR_ANYONE = {"RELATIONS_READ_BUDGET": "4000"}
_FOR_A_PETIT = _FOR_ANYONE | {_BRIEF: "4000"}


def plan_for_home(places: Places, household: list[Settings], with_extension: bool) -> Plan:
    plan = Plan(places)
    if conversations.lacks_wrapper(places):
        plan.ask_for_wrapper()
    for settings in household:
        with plan.going_on():
            _add_petit(plan, settings)
    _add_settings(plan, with_hook=_may_have_hook(plan))
    if with_extension and places.uses_dashboard:
        with plan.going_on():
            plan.add(add_extension(places))
    return plan


def plan_for_claude_code(places: Places, settings: Settings) -> Plan:
    """It has no brief, which would be in every conversation on this computer."""
    plan = Plan(places)
    with plan.going_on():
        file = claude_codes_file(places, settings.character)
        kept = variables_to_keep(file.entry_for(settings.character))
        if kept.get("CHARACTER_ID", settings.character) != settings.character:
            kept = without_character(kept)
        _add_server(plan, file, settings, kept, _FOR_ANYONE)
    _add_settings(plan, with_hook=True)
    return plan


def _add_petit(plan: Plan, settings: Settings) -> None:
    places = plan.places
    character = settings.character
    file = ServerFile(places.servers_of(character))
    _refuse_shared(file.path, places)
    if file.before is None:
        _begin_file(plan, file)
    kept = variables_to_keep(petits_entry(file, places, character))
    is_everyones = file.before is None and file.servers and kept.get("CHARACTER_ID") != character
    if is_everyones or not is_own(kept, character, places):
        kept = without_character(kept)
    if kept.get(_BRIEF) == _FORMER_BRIEF and file.record and not file.record.version:
        del kept[_BRIEF]
    _add_server(plan, file, settings, kept, _FOR_A_PETIT)
    for other in terminal_files(places, character):
        _replace_original(plan, other, character)


def _begin_file(plan: Plan, file: ServerFile) -> None:
    """A new file hides those that runs have fallen back on, so it begins with their servers."""
    places = plan.places
    if conversations.lacks_wrapper(places):
        raise RelationsError(
            _("%(path)s was not made, since the wrapper is not in effect.", path=file.path)
        )
    if places.dashboard is None and places.has_dashboard_users:
        raise RelationsError(
            f"{file.path} was not made: it would hide any servers in the dashboard's own "
            f"{SERVERS_FILE}. Run this in the folder of {DASHBOARD}, or set PROJECT_DIR to it."
        )
    for path in places.fallbacks:
        try:
            taken = file.carry_over(ServerFile(path))
        except LeftAloneError as error:
            message = f"{file.path} was not made, for it would hide a file. {error}"
            raise RelationsError(message) from error
        plan.remarks += [
            f"{file.path} gets the dashboard's server {name!r}, and not the one in {path}."
            for name in taken
        ]
    if not places.fallbacks:
        remark = _(
            "%(path)s is new, and hides any file of that name in the folder where this character's "
            "runs start. Setup carries that one's servers over only if it is run in that folder.",
            path=file.path,
        )
        plan.remarks.append(remark)


def _replace_original(plan: Plan, file: ServerFile, character: str) -> None:
    """It writes the same memory without the lock, and shows other characters what is private."""
    old = file.entry_for(character)
    if not is_the_original(old):
        return
    servers = [name for name, entry in file.servers.items() if is_relations_server(name, entry)]
    is_taken = any(edit.path.resolve() == file.path.resolve() for edit in plan.edits)
    if len(servers) > 1 or is_taken:  # setup keeps track of one entry in a file
        plan.remarks.append(
            f"{file.path} may still have the original server for {character!r}. Give it the "
            f"command {shell_line(server_program())}, without arguments."
        )
    else:
        variables = plan.places.time_zone | variables_to_keep(old)
        plan.add(file.register(character, our_entry(old, variables)))


def _add_server(
    plan: Plan, file: ServerFile, settings: Settings, kept: dict[str, str], defaults: dict[str, str]
) -> None:
    places = plan.places
    old = file.entry_for(settings.character)
    if foreign_data_folder(kept, places):
        kept = {name: value for name, value in kept.items() if name != "PETIT_DATA_DIR"}
    try:
        variables = variables_for(settings, kept, places)
    except RelationsError as error:
        raise LeftAloneError(file.path, f"a setting in it is wrong. {error}") from error
    for name, value in defaults.items():
        variables.setdefault(name, value)
    entry = our_entry(old, variables)
    check_types(entry, file.path)
    edit = file.register(settings.character, entry)
    plan.add(edit)
    plan.entries[file.path] = entry
    if edit and old and not file.is_of_this_version:
        plan.upgraded[file.path] = settings.character
    plan.remarks += _on_old_entries(file, settings, places)
    plan.remarks += _on_overruled(file.path, settings, variables, places)


def _may_have_hook(plan: Plan) -> bool:
    """The original ignores the hook's arguments, and would answer them with every secret."""
    originals = running_the_original(plan.places)
    staying = [name for name in originals if plan.places.servers_of(name) not in plan.entries]
    if staying:
        remark = _(
            "No hook is added while the original server runs for %(names)s: it would put every "
            "character's whole memory into each message.",
            names=", ".join(staying),
        )
        plan.remarks.append(remark)
    return not staying


def _add_settings(plan: Plan, with_hook: bool) -> None:
    """Outside the kit the hook goes into folders: where our server is absent, Claude Code would
    show the owner a failed hook at each prompt."""
    if not plan.entries:
        return
    places = plan.places
    household = [settings_in(variables_of(entry), places) for entry in plan.entries.values()]
    folders = []
    with plan.going_on():
        users = ClaudeSettings(places.claude_settings)
        if with_hook and not places.is_kit and not users.has_hook:
            folders = places.starting_folders
        plan.remarks += users.overruled() + users.too_wide()
        in_user_settings = with_hook and places.is_kit
        plan.add(users.completed(household, with_hook=in_user_settings, hook_folders=folders))
    for folder in folders:
        with plan.going_on():
            local = ClaudeSettings(local_settings(folder))
            plan.remarks += local.overruled()
            plan.add(local.hooked())
    if folders and places.has_dashboard_users and places.dashboard is None:
        plan.remarks.append(
            "The dashboard's folder was not found, so its chats get no hook. Run this in the "
            f"folder of {DASHBOARD} too, or set PROJECT_DIR to it."
        )


def _refuse_shared(path: Path, places: Places) -> None:
    sharing = [
        name
        for name in characters_in(places.characters)
        if os.path.realpath(path) in map(os.path.realpath, files_in_use(places, name))
    ]
    if len(sharing) > 1:
        raise LeftAloneError(
            path,
            f"{' and '.join(sharing)} share it through a link, and it can name only one character. "
            "Give each a copy, and run this again.",
        )


def _on_old_entries(file: ServerFile, settings: Settings, places: Places) -> Iterator[str]:
    folders = (foreign_data_folder(variables_of(entry), places) for entry in file.servers.values())
    if folder := next(filter(None, folders), None):
        yield (
            f"{file.path} names the data folder {folder}, which is not here. If Claude runs in a "
            "container, run `relations setup` inside it, so that the paths are the container's."
        )
    old = file.entry_for(settings.character)
    unnamed = settings.sibling_copies().get("default")
    if old and "CHARACTER_ID" not in variables_of(old) and unnamed and unnamed.exists():
        yield (
            f"The old entry had no CHARACTER_ID, so it may have kept its memory in {unnamed}. "
            f"`{settings.command('import', unnamed)}` brings that in."
        )
    if any(word.startswith("--env-file") for word in command_of(old)):
        yield (
            f"The old entry in {file.path} has an --env-file, which the new one doesn't read. Copy "
            'any settings from that file, such as OWNER_ID, into the new entry\'s "env".'
        )


def _on_overruled(
    path: Path, in_shell: Settings, variables: dict[str, str], places: Places
) -> Iterator[str]:
    """The entry has the first word, which surprises whoever has just set a variable."""
    served = settings_in(variables, places)
    for name, given, kept in (
        ("OWNER_ID", in_shell.given_owner.id, served.given_owner.id),
        ("OWNER_NAME", in_shell.given_owner.name, served.given_owner.name),
        ("TZ", places.time_zone.get("TZ"), variables.get("TZ")),
    ):
        if given and kept and given != kept:
            yield f"{path} keeps {name}={kept}. To make that {given}, change it there."
    if in_shell.copy_path.exists() and in_shell.copy_path.resolve() != served.copy_path.resolve():
        yield (
            f"{path} leads Claude to the memory in {served.copy_path}, and not to "
            f"{in_shell.copy_path}. If that is wrong, change it there."
        )
