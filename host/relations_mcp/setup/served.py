"""Whose memory Claude is given, and who its owner is. Until Claude's first call, the memory can't
tell a shell either of them, and only the entries can."""

from dataclasses import replace

from ..model.errors import RelationsError
from ..model.owner import USUAL_ID, Owner
from ..service.household import everyone
from ..settings import Settings
from ..storage.remembered import last_state
from .entry import variables_of
from .json_file import JsonFile
from .places import Places
from .servers import SERVERS, claude_codes_file, held_entry, petits_entry
from .variables import settings_in


def served_to(character: str, places: Places) -> Settings | None:
    """The settings of that character's server. With no character, those of Claude Code's."""
    try:
        if character and places.is_petit(character):
            file = JsonFile(places.servers_of(character), SERVERS, dict)
            variables = variables_of(petits_entry(file, places, character))
            return settings_in(variables | {"CHARACTER_ID": character}, places)
        entry = held_entry(claude_codes_file(places, character), character)
        return settings_in(variables_of(entry), places) if entry else None
    except (RelationsError, OSError):  # `relations status` says why
        return None


def claude_codes_characters(places: Places) -> list[str]:
    """The one that it has from this data folder, or none."""
    served = served_to("", places)
    return [served.character] if served and served.characters_dir == places.characters else []


def with_claudes_owner(settings: Settings, places: Places) -> Settings:
    """For what neither the shell nor the memory says."""
    in_entry = _owner_in_entry(settings, places)
    if in_entry == Owner():
        return settings
    remembered = last_state(settings).owner
    if remembered.id == USUAL_ID:
        remembered = Owner(name=remembered.name)  # it may only be the default
    owner = settings.given_owner.or_else(remembered).or_else(in_entry)
    return replace(settings, given_owner=owner)


def households_owner(places: Places) -> Owner:
    """For a character that has no memory yet, if all the others agree."""
    try:
        household = everyone(places.environ)
    except RelationsError:
        household = []
    owners = []
    for settings in household:
        in_entry = _owner_in_entry(settings, places)
        if in_entry.id or settings.copy_path.exists():
            owners.append(in_entry.or_else(last_state(settings).owner))
    if len({owner.id for owner in owners}) != 1:
        return Owner(USUAL_ID)
    return next((owner for owner in owners if owner.name), owners[0])


def _owner_in_entry(settings: Settings, places: Places) -> Owner:
    served = served_to(settings.character, places)
    return served.given_owner if served and served.copy_path == settings.copy_path else Owner()
