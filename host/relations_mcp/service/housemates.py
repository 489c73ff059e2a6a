"""The characters on this computer: everyone's settings, and whom a mistyped name may mean."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from ..model.errors import RelationsError
from ..model.spellings import bare_name
from ..settings import Settings, characters_dir, characters_in
from .character import character_in

_LEAST_LIKENESS = 0.65  # one wrong letter in three, or two swapped in four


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
