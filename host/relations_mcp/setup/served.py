"""What an entry says in `env`: whose memory Claude is given, and who its owner is.

Until Claude's first call, the memory can't tell a shell either of them, and only the entries can.
"""

from dataclasses import replace
from pathlib import Path

from ..model.errors import RelationsError
from ..model.household import USUAL_ID, Owner
from ..service.household import everyone, remembered_owner
from ..settings import Settings
from .entry import expanded, locating, variables_of
from .places import Places
from .servers import ServerFile, claude_codes_file, petits_entry


def served_to(character: str, places: Places) -> Settings | None:
    """The settings of that character's server. With no character, those of Claude Code's."""
    try:
        if character and places.is_petit(character):
            file = ServerFile(places.servers_of(character))
            variables = variables_of(petits_entry(file, places, character))
            return settings_in(variables | {"CHARACTER_ID": character}, places)
        entry = claude_codes_file(places, character).entry_for(character)
        return settings_in(variables_of(entry), places) if entry else None
    except (RelationsError, OSError):  # `relations status` says why
        return None


def as_served(settings: Settings, places: Places) -> Settings:
    """As its server has them, but for the paths, which may be those inside a container."""
    served = served_to(settings.character, places)
    if not served or served.character != settings.character:
        return replace(settings, brief_size=None)
    return replace(
        settings,
        given_owner=served.given_owner,
        brief_size=served.brief_size,
        read_budget=served.read_budget,
        time_zone=served.time_zone,
    )


def on_memory_elsewhere(settings: Settings, places: Places) -> list[str]:
    """What to say if its entry leads Claude to a memory that a command here would miss."""
    served = served_to(settings.character, places)
    if not served or not settings.answers_to(served.character) or not served.copy_path.exists():
        return []
    if served.copy_path.resolve() == settings.copy_path.resolve():
        return []
    return [
        f"Claude has the memory of {settings.character!r} in {served.copy_path}, which this "
        f"command leaves out. To reach it, set RELATIONS_PATH to that, and CHARACTER_ID to "
        f"{settings.character!r}."
    ]


def claude_codes_characters(places: Places) -> list[str]:
    """The one that it has from this data folder, or none."""
    served = served_to("", places)
    return [served.character] if served and served.characters_dir == places.characters else []


def with_claudes_owner(settings: Settings, places: Places) -> Settings:
    """For what neither the shell nor the memory says."""
    in_entry = _owner_in_entry(settings, places)
    if in_entry == Owner():
        return settings
    remembered = remembered_owner(settings)
    if remembered.id == USUAL_ID:
        remembered = Owner(name=remembered.name)  # it may only be the default
    owner = settings.given_owner.or_else(remembered).or_else(in_entry)
    return replace(settings, given_owner=owner)


def variables_for(settings: Settings, kept: dict[str, str], places: Places) -> dict[str, str]:
    """Those of a new entry. What the old one said, `kept`, has the first word."""
    found = locating(settings) | places.time_zone
    if "PETIT_DATA_DIR" in kept:
        found.pop("CHARACTERS_DIR", None)  # it would lead away from that folder
    variables = found | kept
    owner = _owner(settings_in(variables, places), settings.given_owner, places)
    # An OWNER_ID that is only the default would overrule the one that a board brings later.
    if owner.id != USUAL_ID:
        variables["OWNER_ID"] = kept.get("OWNER_ID", owner.id)
    if owner.name:
        variables["OWNER_NAME"] = kept.get("OWNER_NAME", owner.name)
    return variables


def settings_in(variables: dict[str, str], places: Places) -> Settings:
    """Those of a server that Claude starts with these variables."""
    inherited = {"PETIT_DATA_DIR": str(places.data)}
    return Settings.from_environment(inherited | expanded(variables, places.environ))


def is_own(variables: dict[str, str], character: str, places: Places) -> bool:
    """Whether an entry in that character's file leads to its memory. A copied one doesn't."""
    named = variables.get("CHARACTER_ID", character)
    if named == character:
        return True
    if "$" in named or places.is_petit(named):
        return False
    try:
        return settings_in(variables, places).copy_path.exists()
    except RelationsError:
        return False


def without_character(variables: dict[str, str]) -> dict[str, str]:
    personal = ("CHARACTER_ID", "RELATIONS_PATH")
    return {name: value for name, value in variables.items() if name not in personal}


def foreign_data_folder(variables: dict[str, str], places: Places) -> str | None:
    """A data folder that is not here: the file is a container's, or came from another computer."""
    named = expanded(variables, places.environ).get("PETIT_DATA_DIR")
    if not named:
        return None
    try:
        folder = Path(named).expanduser()
        return None if folder == places.data or folder.is_dir() else named
    except (OSError, RuntimeError):
        return named


def _owner(served: Settings, in_shell: Owner, places: Places) -> Owner:
    """The entry has the first word, then the shell, and then the memory."""
    has_memory = served.copy_path.exists()
    remembered = remembered_owner(served) if has_memory else _households_owner(places)
    in_entry = served.given_owner
    in_shell = Owner(in_shell.id or in_entry.id, in_shell.name)
    owner = in_entry.or_else(in_shell.or_else(remembered))
    return Owner(owner.id, owner.name or places.environ.get("PETIT_USER_NAME", ""))


def _households_owner(places: Places) -> Owner:
    """For a character that has no memory yet, if all the others agree."""
    try:
        household = everyone(places.environ)
    except RelationsError:
        household = []
    owners = []
    for settings in household:
        in_entry = _owner_in_entry(settings, places)
        if in_entry.id or settings.copy_path.exists():
            owners.append(in_entry.or_else(remembered_owner(settings)))
    if len({owner.id for owner in owners}) != 1:
        return Owner(USUAL_ID)
    return next((owner for owner in owners if owner.name), owners[0])


def _owner_in_entry(settings: Settings, places: Places) -> Owner:
    served = served_to(settings.character, places)
    return served.given_owner if served and served.copy_path == settings.copy_path else Owner()
