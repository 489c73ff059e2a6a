"""`relations setup`."""

import json
import sys
from collections.abc import Callable
from functools import partial
from textwrap import indent

import click

from ..language import _
from ..model.errors import RelationsError
from ..model.text import sendable
from ..server.instructions import INSTRUCTIONS, brief_in
from ..service.household import character_in, settings_for
from ..settings import Settings, characters_in
from ..setup import conversations
from ..setup.addition import plan_for_claude_code, plan_for_home
from ..setup.entry import NAME, ServerEntry, variables_of
from ..setup.places import Places
from ..setup.plan import Plan, end_conversations, plan_removal
from ..setup.served import served_to, settings_in
from ..setup.servers import petits_in
from . import options
from .options import check_name, is_unknown, no_such_character, shared_options
from .terminal import agrees, say, warn

Planner = Callable[[Places], Plan]


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take out what setup added.")
@click.option("--no-dashboard", is_flag=True, help="Don't add the page to the Petit's dashboard.")
@click.option(
    "--new-conversations", is_flag=True, help="End the characters' resumed conversations."
)
@click.option("--yes", "-y", is_flag=True, help="Make the changes, and ask nothing.")
@shared_options
def setup(
    dry_run: bool, remove: bool, no_dashboard: bool, new_conversations: bool, yes: bool
) -> None:
    """Give each character's Claude this memory, and allow its tools."""
    places = Places(options.environment())
    named = _named_petit() if places.is_petit_home else None
    planner: Planner
    if remove:
        planner = partial(plan_removal, character=named.character if named else None)
    else:
        planner = _addition(places, named, with_extension=not no_dashboard)

    def make_plan() -> Plan:
        plan = planner(places)
        if new_conversations:
            if plan.entries and not plan.changes_a_server:
                # Set up already. This may be any folder, which must not get the hook by the way.
                plan = Plan(places, failures=plan.failures)
            end_conversations(plan, [named.character] if named else petits_in(places))
        return plan

    plan = make_plan()
    may_ask = sys.stdin.isatty() and not (yes or dry_run)
    if may_ask and _lacks_owners_name(plan):
        places = _with_owners_name(places)
        plan = make_plan()
    _show(plan)
    foreseen = list(plan.failures)
    if dry_run:
        say(_("A dry run: nothing was changed."))
    elif not plan.edits:
        say(_("Nothing was changed.") if plan.failures else _("There is nothing to change."))
    elif agrees(_("Make these changes?"), yes):
        plan = make_plan()  # Claude Code may have rewritten its files while we waited
        _apply(plan)
    else:
        raise RelationsError(_("Nothing was changed."))
    if not dry_run:
        _try_entries(plan)
    if not dry_run and not new_conversations:
        _offer_new_conversations(plan, may_ask)
    warn(failure for failure in plan.failures if failure not in foreseen)
    if plan.failures:
        raise RelationsError(_("Not all of it could be done. The reasons are above."))


def _addition(places: Places, named: Settings | None, with_extension: bool) -> Planner:
    if places.is_petit_home:
        household = [named] if named else settings_for(petits_in(places), places.environ)
        return partial(plan_for_home, household=household, with_extension=with_extension)
    served = served_to("", places)
    usual = served.character if served and not is_unknown(served) else ""
    settings = options.settings(usual=usual, asks_board=False)
    check_name(settings, may_make_it=True)
    line = _(
        "%(folder)s is not a Petit's home, so Claude Code gets %(character)s.",
        folder=places.data,
        character=repr(settings.character),
    )
    say(f"{line}\n")
    return partial(plan_for_claude_code, settings=settings)


def _named_petit() -> Settings | None:
    if not options.names_character():
        return None
    settings = options.settings()
    names = characters_in(settings.characters_dir)
    if not any(map(settings.answers_to, names)):
        raise RelationsError(no_such_character(settings, names))
    return settings


def _lacks_owners_name(plan: Plan) -> bool:
    return any("OWNER_NAME" not in variables_of(entry) for entry in plan.entries.values())


def _with_owners_name(places: Places) -> Places:
    """As the kit's variable for it, which serves only where no other name is known."""
    question = _("What is your name, as the characters should know it? (Enter skips this)")
    name = click.prompt(question, default="", show_default=False, err=True)
    return Places({**places.environ, "PETIT_USER_NAME": sendable(name).strip()})


def _show(plan: Plan) -> None:
    for edit in plan.edits:
        say("\n  ".join([str(edit.path), *edit.lines]) + "\n")
    warn(plan.remarks + plan.failures)


def _apply(plan: Plan) -> None:
    for edit in plan.edits:
        entry = plan.entries.pop(edit.path, None)
        with plan.going_on():
            kept = edit.apply()
            if kept and edit.after is None:
                say(_("Set %(path)s aside as %(old)s.", path=edit.path, old=kept.name))
            elif edit.after is None and edit.before is not None:
                say(_("Deleted %(path)s.", path=edit.path))
            elif kept:
                say(_("Changed %(path)s; the old one is %(old)s.", path=edit.path, old=kept.name))
            else:
                say(_("Changed %(path)s.", path=edit.path))
            if entry:
                plan.entries[edit.path] = entry


def _offer_new_conversations(plan: Plan, may_ask: bool) -> None:
    places = plan.places
    upgraded = [name for path, name in plan.upgraded.items() if path in plan.entries]
    if not any(conversations.id_files(places, name) for name in upgraded):
        return
    say("\n" + _("Conversations that began before this upgrade still see the old tools."))
    if conversations.lacks_wrapper(places):
        say(_("Once the wrapper is in effect, `relations setup --new-conversations` ends them."))
    elif may_ask and agrees(_("End them? Their thread is lost, and the memory stays."), False):
        ending = Plan(places, failures=plan.failures)
        end_conversations(ending, upgraded)
        _apply(ending)
    else:
        say(_("`relations setup --new-conversations` ends them."))


def _try_entries(plan: Plan) -> None:
    from ..setup.trial import instructions_of  # mcp is slow to import

    places = plan.places
    for path in sorted(plan.entries):
        entry = plan.entries[path]
        character = settings_in(variables_of(entry), places).character
        name = character_in(places.characters, character).name
        with plan.going_on():
            say("\n" + _on_waking(name, instructions_of(entry, places.environ)))
        if not places.is_petit_home:
            say("\n" + _for_claude_desktop(entry))
    if _lacks_owners_name(plan):
        say("\n" + _("Your name is not known yet. To give it, set OWNER_NAME and run this again."))


def _on_waking(name: str, instructions: str) -> str:
    if brief := brief_in(instructions):
        heading = _("The server starts. %(name)s will wake up with this:", name=name)
        return f"{heading}\n\n{indent(brief, '  ')}"
    if trouble := instructions.removeprefix(INSTRUCTIONS).strip():
        raise RelationsError(f"The server starts, but {name} will wake up with this: {trouble}")
    return _("The server starts. %(name)s will wake up with its tools, and no brief.", name=name)


def _for_claude_desktop(entry: ServerEntry) -> str:
    plain = {key: entry[key] for key in ("command", "args", "env") if key in entry}
    text = json.dumps({"mcpServers": {NAME: plain}}, indent=2, ensure_ascii=False)
    return _("For Claude Desktop, put this in its claude_desktop_config.json:") + f"\n\n{text}"
