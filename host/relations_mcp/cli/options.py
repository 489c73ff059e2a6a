"""The options that commands share, and the character that they name.

They work before the command's name and after it. A character that this computer doesn't have may
be new, or may be a slip of the finger.
"""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import click

from ..language import _
from ..model.errors import RelationsError
from ..model.text import listing
from ..service.board_access import characters_at, frames_shown, terminal_policy
from ..service.household import nearest_character, settings_for
from ..service.relations import Relations
from ..settings import Settings, characters_in, port_in
from ..setup.places import Places
from ..setup.served import as_served, claude_codes_characters, with_claudes_owner
from .terminal import agrees, inert, progress_bar, warn

Command = TypeVar("Command", bound=Callable[..., Any])

private_option = click.option("--private", is_flag=True, help="Also what was told in confidence.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Answer yes to every question.")
household_option = click.option(
    "--household", is_flag=True, help="For every character on this computer."
)
since_option = click.option(
    "--since", default="", metavar="WHEN", help="Only since a date, a time, or an age such as 3d."
)


class _FrameHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn([record.getMessage()])


_FRAME_HANDLER = _FrameHandler()  # one, since --verbose may be given twice


def shared_options(command: Command, whose: str = "Default: CHARACTER_ID.") -> Command:
    for option in (
        click.option(
            "--verbose",
            "-v",
            is_flag=True,
            expose_value=False,
            callback=_show_frames,
            help="Show the frames, on stderr.",
        ),
        _setting(
            "--port",
            "RELATIONS_PORT",
            "PORT",
            "A device path, a pyserial URL, or sim. Default: RELATIONS_PORT.",
        ),
        _setting("--character", "CHARACTER_ID", "ID", f"Whose relations. {whose}"),
    ):
        command = option(command)
    return command


household_options = partial(shared_options, whose="Default: everyone's.")


def environment() -> dict[str, str]:
    """The shell's, with the options in place of the variables that they stand for."""
    return {**os.environ, **click.get_current_context().meta.get(__name__, {})}


def names_character() -> bool:
    """By --character. A shell's CHARACTER_ID doesn't narrow a command that is for everyone."""
    return "CHARACTER_ID" in click.get_current_context().meta.get(__name__, {})


def settings(*, asks_board: bool = True, only_looks: bool = False, usual: str = "") -> Settings:
    """With no character named it takes `usual`, this computer's only one, the named board's, or
    the one that Claude Code has."""
    environ = environment()
    places = Places(environ)
    if not environ.get("CHARACTER_ID"):
        names = characters_in(places.characters)
        if len(names) != 1 and asks_board:
            names = characters_at(port_in(environ), may_restart=not only_looks) or names
        environ["CHARACTER_ID"] = usual or _pick_character(names or claude_codes_characters(places))
    return with_claudes_owner(Settings.from_environment(environ), places)


def household(*, only_looks: bool = False) -> list[Settings]:
    """Everyone on this computer. If it is new, those on the named board, or Claude Code's one."""
    if names_character():
        raise click.UsageError("--household is everyone, so it doesn't go with --character.")
    environ = environment()
    places = Places(environ)
    names = (
        characters_in(places.characters)
        or characters_at(port_in(environ), may_restart=not only_looks)
        or claude_codes_characters(places)
    )
    if not names:
        raise RelationsError(
            f"{places.characters} has no character. Run `relations setup`, set PETIT_DATA_DIR, or "
            "name a board that has some with --port."
        )
    return [with_claudes_owner(one, places) for one in settings_for(names, environ)]


def relations(*, only_looks: bool = False) -> Relations:
    chosen = settings(only_looks=only_looks)
    check_name(chosen, may_make_it=not only_looks)
    return relations_of(chosen, only_looks)


def everyones_relations(*, only_looks: bool = False) -> list[Relations]:
    return [relations_of(one, only_looks) for one in household(only_looks=only_looks)]


def accepts_stranger(warning: str, yes: bool = False) -> bool:
    """For `sync` and `install`, which may merge a stranger's board: a terminal is asked first."""
    warn([warning])
    return agrees(_("Merge the two memories?"), yes or not sys.stdin.isatty())


def relations_of(chosen: Settings, only_looks: bool) -> Relations:
    follow_time_zone([chosen])
    return Relations(chosen, "CLI", terminal_policy(progress_bar, only_looks=only_looks))


def follow_time_zone(household: Iterable[Settings]) -> None:
    """Until the command ends, days are those of the characters' servers, and not the shell's."""
    places = Places(environment())
    zones = (as_served(one, places).time_zone for one in household)
    if zone := next(filter(None, zones), None):
        click.get_current_context().call_on_close(partial(_set_time_zone, os.environ.get("TZ")))
        _set_time_zone(zone)


def _set_time_zone(zone: str | None) -> None:
    if zone is None:
        del os.environ["TZ"]
    else:
        os.environ["TZ"] = zone
    if sys.platform != "win32":
        time.tzset()


def _setting(flag: str, variable: str, metavar: str, text: str) -> Callable[[Command], Command]:
    def note(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.meta.setdefault(__name__, {})[variable] = value

    return click.option(flag, metavar=metavar, expose_value=False, callback=note, help=text)


def _show_frames(context: click.Context, parameter: click.Parameter, is_on: bool) -> None:
    if is_on:
        context.with_resource(frames_shown(_FRAME_HANDLER))


def _pick_character(names: list[str]) -> str:
    if not names:
        return ""
    if len(names) == 1:
        return names[0]
    if sys.stdin.isatty():
        choice = click.Choice([inert(name) for name in names])
        return str(click.prompt(_("Which character"), type=choice, err=True))
    raise RelationsError(f"Which character? Give --character with one of: {', '.join(names)}.")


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
