"""What a character's entry says in `env`. What it said before stays, unless that is another's."""

from pathlib import Path

from ..model.errors import RelationsError
from ..model.owner import USUAL_ID, Owner
from ..settings import Settings
from ..storage.remembered import last_state
from .entry import expanded, locating
from .places import Places


def variables_for(
    settings: Settings, kept: dict[str, str], places: Places, if_new: Owner
) -> dict[str, str]:
    """`if_new` is the owner of a character that has no memory yet."""
    found = locating(settings)
    if "PETIT_DATA_DIR" in kept:
        found.pop("CHARACTERS_DIR", None)  # it would lead away from that folder
    variables = found | kept
    owner = _owner(settings_in(variables, places), settings.given_owner, if_new, places)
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


def _owner(served: Settings, in_shell: Owner, if_new: Owner, places: Places) -> Owner:
    """The entry has the first word, then the shell, and then the memory."""
    remembered = last_state(served).owner if served.copy_path.exists() else if_new
    in_entry = served.given_owner
    in_shell = Owner(in_shell.id or in_entry.id, in_shell.name)
    owner = in_entry.or_else(in_shell.or_else(remembered))
    return Owner(owner.id, owner.name or places.environ.get("PETIT_USER_NAME", ""))
