"""`relations backup` and `relations restore`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from ..language import _
from ..model.errors import RelationsError
from ..service import backup as service
from ..service.backup import Preview, Size
from ..service.household import settings_for
from ..settings import characters_in
from ..setup.places import Places
from ..setup.served import on_memory_elsewhere
from . import options
from .options import household_options, yes_option
from .terminal import agrees, say, warn

_file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file_argument
@household_options
def backup(file: Path) -> None:
    """Write every character's memory, with its dates and history, to one zip FILE."""
    _warn_of_memories_elsewhere()
    for character, size in service.back_up(file, options.environment(), _only()).items():
        say(f"{character}: {_size(size)}")
    say(_("Backed up to %(file)s. It holds private items too, so keep it safe.", file=file))


@click.command()
@_file_argument
@yes_option
@household_options
def restore(file: Path, yes: bool) -> None:
    """Bring back the memories in a backup FILE. Shows what it would do, and asks."""
    plan = service.plan_restore(file, options.environment(), _only())
    made_at = f"{datetime.fromtimestamp(plan.made_at):%Y-%m-%d %H:%M}"
    say(_("%(file)s is a backup of %(time)s.", file=file, time=made_at))
    for preview in plan.previews:
        say(f"{preview.settings.character} ({preview.settings.copy_path})")
        for line in _lines(preview):
            say(f"  {line}")
    if plan.others:
        say(_("Left as they are: %(names)s", names=", ".join(plan.others)))
    _warn_of_memories_elsewhere()
    if not agrees(_("Restore it?"), yes):
        raise RelationsError(_("Nothing was changed."))
    for preview in plan.previews:
        _restore(preview)
    for preview in plan.previews:
        if preview.has_board:
            _sync(preview)


def _restore(preview: Preview) -> None:
    name = preview.settings.character
    notices = service.restore(preview, options.relations_of(preview.settings, only_looks=False))
    say(_("%(name)s is restored.", name=name))
    warn(f"{name}: {notice}" for notice in notices)


def _sync(preview: Preview) -> None:
    """Now, so that the owner sees what the board brings, and not Claude in its next call."""
    outcome = options.relations_of(preview.settings, only_looks=False).sync()
    warn(f"{preview.settings.character}: {notice}" for notice in outcome.notices)


def _warn_of_memories_elsewhere() -> None:
    places = Places(options.environment())
    names = [_only()] if _only() else characters_in(places.characters)
    for settings in settings_for(names, places.environ):
        warn(on_memory_elsewhere(settings, places))


def _only() -> str:
    return options.environment()["CHARACTER_ID"] if options.names_character() else ""


def _size(size: Size) -> str:
    return _("people %(people)d, facts %(facts)d", **size._asdict())


def _lines(preview: Preview) -> Iterator[str]:
    yield _("Now: %(size)s", size=_size(preview.before))
    yield _("Restored: %(size)s, with the backup's dates and history", size=_size(preview.after))
    if preview.before.people:
        yield _(
            "Facts that come back: %(coming)d. Facts that go: %(going)d. What is here now is set "
            "aside first.",
            coming=preview.facts_coming,
            going=preview.facts_going,
        )
    kept = preview.kept
    if kept.erased_people or kept.erased_facts:
        yield _(
            "Erased on this computer, and left out: people %(people)d, other facts %(facts)d",
            people=kept.erased_people,
            facts=kept.erased_facts,
        )
    if kept.private_facts:
        yield _("Facts that stay private, as they are here: %(count)d", count=kept.private_facts)
    if preview.is_unreadable:
        yield _(
            "The ledger here is damaged, so what was erased or made private since the backup is "
            "not known. Do that again afterwards."
        )
    if preview.has_board:
        yield _(
            "The board's newer changes are then merged in: now, or when it is next connected. What "
            "was only removed on this computer still comes back."
        )
