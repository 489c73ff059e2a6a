"""The names under which the page shows the household, which may be typed in place of an id."""

from ..language import NAMES, language
from ..model.owner import USUAL_ID
from .people import Person
from .snapshot import Home


def names_of(person: Person) -> list[str]:
    """In either language."""
    names = [person.name] if person.name else []
    if person.is_owner:
        names += [language(code).translations.gettext("Owner") for code in NAMES]
    return names


def household_ids(home: Home, character: str, owners_name: str = "") -> dict[str, str]:
    """By name, the id that this character has, or would have, for each one who lives here."""
    ids = {memory.name: memory.id for memory in home.memories.values()}
    ids |= dict.fromkeys((character, home.memory(character).name), "self")
    for name in (owners_name, *(memory.owner.name for memory in home.memories.values())):
        ids |= dict.fromkeys(names_of(Person(name, is_owner=True)), USUAL_ID)
    return ids
