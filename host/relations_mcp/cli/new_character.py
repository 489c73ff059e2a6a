"""A character that this computer doesn't have may be new, or may be a slip of the finger."""

import os
import sys
from dataclasses import replace

import click

from ..model.errors import RelationsError
from ..model.text import listing
from ..service.household import nearest_character
from ..settings import Settings, characters_in
from .terminal import agrees, warn


def check_name(settings: Settings, *, may_make_it: bool) -> None:
    """A terminal is asked before one is made beside a similar name. What came of it is said."""
    if not is_unknown(settings):
        return
    others = characters_in(settings.characters_dir)
    context = click.get_current_context()
    name = settings.character
    nearest = nearest_character(name, settings.characters_dir)
    if nearest and may_make_it and sys.stdin.isatty():
        question = f"There is no character {name!r}, but there is {nearest!r}. Make {name!r} too?"
        if not agrees(question, context.params.get("yes", False)):
            raise RelationsError(f"Nothing was changed. For that one, give --character {nearest}.")

    @context.call_on_close
    def report() -> None:
        if not _exists(settings):
            warn([no_such_character(settings, others)])
        elif nearest:
            warn([_made_beside(settings, nearest)])


def is_unknown(settings: Settings) -> bool:
    """Whether this computer has characters, and that is none of them."""
    return not _exists(settings) and bool(characters_in(settings.characters_dir))


def no_such_character(settings: Settings, others: list[str]) -> str:
    nearest = nearest_character(settings.character, settings.characters_dir)
    hint = f"Did you mean {nearest!r}?" if nearest else f"It has {listing(others)}."
    return f"This computer has no character {settings.character!r}. {hint}"


def _made_beside(settings: Settings, nearest: str) -> str:
    cure = replace(settings, character=nearest).command("import", settings.copy_path)
    return (
        f"Made a new character {settings.character!r}, beside {nearest!r}. If you meant that one, "
        f"run `{cure}`, and delete the new folder."
    )


def _exists(settings: Settings) -> bool:
    return any(
        map(os.path.exists, [settings.characters_dir / settings.character, settings.copy_path])
    )
