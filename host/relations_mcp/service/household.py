"""The characters on this computer: their settings, names and owner, and the `Household` they make.

Nothing here takes a lock or makes a file.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from ..model.errors import RelationsError
from ..model.household import USUAL_ID, Character, Household, Owner
from ..model.ids import Namesake, bare_name, meanings, resolve
from ..model.store import Entries, Stores
from ..model.text import clip, sendable
from ..settings import Settings, characters_dir, characters_in
from ..storage.files import Files
from ..storage.snapshot import last_state, snapshot

_LONGEST_NAME = 40
_COLOUR = "#?([0-9a-f]{6}|[0-9a-f]{3})"
_LEAST_LIKENESS = 0.65  # one wrong letter in three, or two swapped in four


def household_of(settings: Settings, owner: Owner, stores: Stores) -> Household:
    """As that character, whose owner that is, sees it. Names need no store but its own."""
    characters = [character_in(settings.characters_dir, settings.character)._replace(owner=owner)]
    for sibling, copy in settings.sibling_copies().items():
        theirs = last_state(replace(settings, character=sibling, copy_path=copy)).owner
        if theirs.id == USUAL_ID:  # as it is before the first call, too
            theirs = Owner(owner.id, theirs.name)
        characters.append(character_in(settings.characters_dir, sibling)._replace(owner=theirs))
    return Household(characters, stores)


def namesake_of(settings: Settings, owner: Owner, store: Entries, name: str) -> Namesake | None:
    """Whom a name means in place of an id. Most calls give an id, and read no more files for it."""
    if not name.strip() or meanings(store, name, owner.id):
        return None
    me = settings.character
    return household_of(settings, owner, {me: store}).named(me, name)


def target_for(settings: Settings, owner: Owner, store: Entries, name: str) -> str:
    """The target with that id, alias or name, or else the id that a new one would get."""
    namesake = namesake_of(settings, owner, store, name)
    return resolve(store, namesake.target if namesake else name, owner.id)


def character_in(folder: Path, character_id: str) -> Character:
    """From its `config/config.json`. That file is another program's, and only adorns: whatever is
    wrong with it, the id serves."""
    try:
        config = json.loads((folder / character_id / "config/config.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        config = None
    if not isinstance(config, dict):
        return Character(character_id, character_id)
    names = (_one_line(config.get(key)) for key in ("display_name", "name"))
    name = next(filter(None, names), character_id)
    return Character(character_id, name, _colour(config.get("color")))


def everyone(environ: Mapping[str, str]) -> list[Settings]:
    return settings_for(characters_in(characters_dir(environ)), environ)


def settings_for(names: list[str], environ: Mapping[str, str]) -> list[Settings]:
    """RELATIONS_PATH is one character's file, so it holds only for CHARACTER_ID."""
    shared = {name: value for name, value in environ.items() if name != "RELATIONS_PATH"}
    household = [Settings.from_environment({**shared, "CHARACTER_ID": name}) for name in names]
    if not environ.get("RELATIONS_PATH"):
        return household
    if environ.get("CHARACTER_ID"):
        named = Settings.from_environment(environ)
        return [named if named.answers_to(one.character) else one for one in household]
    if len(names) > 1:
        raise RelationsError(
            "RELATIONS_PATH is one character's file. Set CHARACTER_ID to say whose, or unset it."
        )
    return [Settings.from_environment({**environ, "CHARACTER_ID": name}) for name in names]


def nearest_character(typed: str, folder: Path) -> str | None:
    """By id, or by the name that it is called."""
    ids = characters_in(folder)
    spellings = {bare_name(character_in(folder, id_).name): id_ for id_ in ids}
    spellings |= {bare_name(id_): id_ for id_ in ids}
    close = get_close_matches(bare_name(typed), spellings, 1, _LEAST_LIKENESS)
    return spellings[close[0]] if close else None


def _one_line(value: object) -> str:
    return clip(sendable(" ".join(value.split())), _LONGEST_NAME) if isinstance(value, str) else ""


def _colour(value: object) -> str | None:
    if not isinstance(value, str) or not (match := re.fullmatch(_COLOUR, value.strip().lower())):
        return None
    digits = match[1]
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


class OtherOwner(NamedTuple):
    id: str
    is_former: bool  # a call has been made with the new id already


def remembered_owner(settings: Settings) -> Owner:
    return last_state(settings).owner


def other_owner(settings: Settings) -> OtherOwner | None:
    """The id that the memory has for its owner, if the one in OWNER_ID makes a second person."""
    given = settings.given_owner.id
    if not given:
        return None
    try:
        with snapshot(Files(settings.copy_path)) as seen:
            state, store = seen.state, seen.store
    except RelationsError:
        return None  # the next call says what is wrong
    is_former = state.owner_id == given
    other = state.former_owner_id if is_former else state.owner_id
    held = meanings(store, other, USUAL_ID)
    if held:
        is_apart = held != meanings(store, given, USUAL_ID)
    else:
        is_apart = not is_former and other != USUAL_ID
    return OtherOwner(other, is_former) if is_apart else None
