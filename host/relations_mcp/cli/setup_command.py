"""`relations setup`."""

import json
from collections.abc import Callable
from functools import partial
from textwrap import indent

import click

from ..model.errors import RelationsError
from ..server.instructions import INSTRUCTIONS, brief_in
from ..service.household import character_in, settings_for
from ..settings import Settings, characters_in
from ..setup.entry import NAME, ServerEntry, variables_of
from ..setup.places import Places
from ..setup.plan import Plan, plan_for_claude_code, plan_for_home, plan_removal
from ..setup.served import served_to
from ..setup.servers import petits_in
from ..setup.variables import settings_in
from . import options
from .new_character import check_name, is_unknown, no_such_character
from .options import shared_options, yes_option
from .terminal import agrees, say, warn


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take out what setup added.")
@click.option("--no-dashboard", is_flag=True, help="Don't add the page to the Petit's dashboard.")
@yes_option
@shared_options
def setup(dry_run: bool, remove: bool, no_dashboard: bool, yes: bool) -> None:
    """Give each character's Claude this memory, and allow its tools."""
    places = Places(options.environment())
    make_plan = _removal(places) if remove else _addition(places, not no_dashboard)
    plan = make_plan()
    _show(plan)
    foreseen = list(plan.failures)
    if dry_run:
        say("A dry run: nothing was changed.")
    elif not plan.edits:
        say("Nothing was changed." if plan.failures else "There is nothing to change.")
    elif agrees("Make these changes?", yes):
        plan = make_plan()  # Claude Code may have rewritten its files while we waited
        _apply(plan)
    else:
        raise RelationsError("Nothing was changed.")
    if not dry_run:
        _try_entries(plan, places)
    warn(failure for failure in plan.failures if failure not in foreseen)
    if plan.failures:
        raise RelationsError("Not all of it could be done. The reasons are above.")


def _removal(places: Places) -> Callable[[], Plan]:
    named = _named_petit() if places.is_petit_home else None
    return partial(plan_removal, places, named.character if named else None)


def _addition(places: Places, with_extension: bool) -> Callable[[], Plan]:
    if places.is_petit_home:
        named = _named_petit()
        household = [named] if named else settings_for(petits_in(places), places.environ)
        return partial(plan_for_home, places, household, with_extension)
    served = served_to("", places)
    usual = served.character if served and not is_unknown(served) else ""
    settings = options.settings(usual=usual, asks_board=False)
    check_name(settings, may_make_it=True)
    say(f"{places.data} is not a Petit's home, so Claude Code gets {settings.character!r}.\n")
    return partial(plan_for_claude_code, places, settings)


def _named_petit() -> Settings | None:
    if not options.names_character():
        return None
    settings = options.settings()
    names = characters_in(settings.characters_dir)
    if not any(map(settings.answers_to, names)):
        raise RelationsError(no_such_character(settings, names))
    return settings


def _show(plan: Plan) -> None:
    for edit in plan.edits:
        say("\n  ".join([str(edit.path), *edit.lines]) + "\n")
    warn(plan.remarks + plan.failures)


def _apply(plan: Plan) -> None:
    for edit in plan.edits:
        entry = plan.entries.pop(edit.path, None)
        with plan.going_on():
            kept = edit.apply()
            say(f"Changed {edit.path}" + (f"; the old one is {kept.name}." if kept else "."))
            if entry:
                plan.entries[edit.path] = entry


def _try_entries(plan: Plan, places: Places) -> None:
    from ..setup.trial import instructions_of  # mcp is slow to import

    entries = [plan.entries[path] for path in sorted(plan.entries)]
    for entry in entries:
        character = settings_in(variables_of(entry), places).character
        name = character_in(places.characters, character).name
        with plan.going_on():
            say(_on_waking(name, instructions_of(entry, places.environ)))
        if not places.is_petit_home:
            say(_for_claude_desktop(entry))
    if any("OWNER_NAME" not in variables_of(entry) for entry in entries):
        say("\nYour name is not known yet. To give it, set OWNER_NAME and run this again.")


def _on_waking(name: str, instructions: str) -> str:
    if brief := brief_in(instructions):
        return f"\nThe server starts. {name} will wake up with this:\n\n{indent(brief, '  ')}"
    if trouble := instructions.removeprefix(INSTRUCTIONS).strip():
        raise RelationsError(f"The server starts, but {name} will wake up with this: {trouble}")
    return f"\nThe server starts. {name} will wake up with its tools, and no brief."


def _for_claude_desktop(entry: ServerEntry) -> str:
    plain = {key: entry[key] for key in ("command", "args", "env") if key in entry}
    text = json.dumps({"mcpServers": {NAME: plain}}, indent=2, ensure_ascii=False)
    return f"\nFor Claude Desktop, put this in its claude_desktop_config.json:\n\n{text}"
