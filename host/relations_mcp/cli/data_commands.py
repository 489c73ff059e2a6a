"""The commands that read and change what a character remembers."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from .. import replies
from ..content.delta import Event
from ..content.limits import check_id
from ..content.reading import as_read
from ..content.update import Update
from ..errors import RelationsError
from ..session import Outcome
from ..settings import MAX_READ_BUDGET, MIN_READ_BUDGET, owner_in
from . import options, views
from .options import json_option, shared_options, yes_option
from .terminal import agrees, draw, inert, say, say_json, warn

_ITEMS_IN_OVERVIEW = 5

_since_option = click.option(
    "--since", default="", metavar="WHEN", help="Only since a date, a time, or an age such as 3d."
)


@click.command()
@click.argument("target", default="")
@click.option("--query", "-q", default="", help="The items with all these words, or the closest.")
@click.option("--about-me", is_flag=True, help="Only what the others hold on this character.")
@_since_option
@click.option("--all", "shows_all", is_flag=True, help="Every item, and not just the newest.")
@click.option(
    "--budget",
    type=click.IntRange(MIN_READ_BUDGET, MAX_READ_BUDGET),
    help="Print the JSON that Claude gets with this budget.",
)
@click.option("--offset", type=click.IntRange(0, 2**31), default=0, help="A later page of that.")
@json_option
@shared_options
def show(shows_all: bool, budget: int | None, offset: int, as_json: bool, **search: Any) -> None:
    """Draw each target, and who feels what about whom."""
    relations, target = options.relations(only_looks=True), search.pop("target")
    found, settings = relations.find(target, **search), relations.settings
    if budget or offset:
        reply = replies.read(found, settings, budget or settings.read_budget, offset)
        click.echo(inert(reply).encode(errors="backslashreplace"))
        return
    warn(found.notices)
    stores, nearest, me = found.value.stores, found.value.closest, settings.character
    is_narrowed = target or any(search.values())
    if as_json:
        say_json(as_read(me, stores) | ({} if nearest is None else {"closest": nearest}))
    elif nearest:
        draw("Nothing holds all of those words. The closest:", "", views.closest(nearest))
    elif not any(stores.values()):
        say("Nothing found." if is_narrowed else "Nothing is remembered yet.")
    elif is_narrowed:
        for name, store in stores.items():
            draw(views.heading(name), *views.targets(store, None))
    else:
        is_whole = shows_all or not sys.stdout.isatty()
        draw(*views.targets(stores[me], None if is_whole else _ITEMS_IN_OVERVIEW))
        draw(views.who_feels_what({name: store for name, store in stores.items() if store}))


@click.command()
@click.argument("target")
@click.option("--like", "--likes", "likes", multiple=True, help="Append a like. Repeatable.")
@click.option("--dislike", "--dislikes", "dislikes", multiple=True, help="Append a dislike.")
@click.option("--important", multiple=True, help="Append a fact.")
@click.option("--pin", "--pinned", "pinned", multiple=True, help="Append a fact never to miss.")
@click.option("--alias", "--aliases", "aliases", multiple=True, help="Append another id.")
@click.option("--remove", multiple=True, help="Take an item out of its list, before the additions.")
@click.option("--replace", is_flag=True, help="The lists given take the place of the stored ones.")
@click.option("--merge-from", default="", metavar="ID", help="First fold that target into this.")
@click.option("--feeling", help="Overwrite the feeling.")
@click.option("--closeness", type=float, help="Overwrite the closeness, from 0 to 1.")
@click.option("--notes", help="Overwrite the notes.")
@click.option("--clear", metavar="FIELD", help="Delete a whole field, and do nothing else.")
@json_option
@shared_options
def update(target: str, clear: str | None, as_json: bool, **given: Any) -> None:
    """Add to, correct or overwrite what is held on TARGET."""
    change = Update(target, **given)
    if (change.gives_anything or bool(change.merge_from.strip())) == (clear is not None):
        raise click.UsageError("Give either something to change, or --clear.")
    if clear is None:
        _update(change, as_json)
    else:
        cleared = options.relations().clear(target, clear)
        _report(cleared, "cleared", replies.cleared(Outcome(cleared.value, []), clear), as_json)


@click.command()
@click.argument("from_id", metavar="FROM")
@click.argument("into_id", metavar="INTO")
@json_option
@shared_options
def merge(from_id: str, into_id: str, as_json: bool) -> None:
    """Fold the target FROM into INTO, or rename it if INTO is new."""
    check_id(from_id, "FROM")
    _update(Update(into_id, merge_from=from_id), as_json)


def _update(change: Update, as_json: bool) -> None:
    outcome = options.relations().update(change, owner_in(os.environ)[1])
    warn(outcome.notices)
    target, entry = outcome.value
    if as_json:
        say_json({"target_id": target, "entry": entry})
    else:
        draw(*views.targets({target: entry}, _ITEMS_IN_OVERVIEW))


@click.command()
@click.argument("target", default="")
@click.option("--field", help="Only the changes to this field.")
@click.option("--query", "-q", default="", help="The changes with all these words, or the closest.")
@_since_option
@click.option("--limit", "-n", type=click.IntRange(1, 2**31), help="Only the newest so many.")
@click.option("--offset", type=click.IntRange(0, 2**31), default=0, help="Skip the newest so many.")
@json_option
@shared_options
def history(
    target: str,
    field: str | None,
    query: str,
    since: str,
    limit: int | None,
    offset: int,
    as_json: bool,
) -> None:
    """List the changes, with a sparkline of closeness."""
    relations = options.relations(only_looks=True)
    outcome = relations.history(target, field, limit, query=query, since=since, offset=offset)
    warn(outcome.notices)
    events, nearest = outcome.value.events, outcome.value.closest
    if as_json:
        say_json({"changes": events} | ({} if nearest is None else {"closest": nearest}))
    elif nearest:
        draw("No change holds all of those words. The closest:", "", views.changes(nearest))
    elif not events:
        say("No changes.")
    else:
        # The newest go last, next to the prompt.
        table = views.changes(sorted(events, key=lambda event: event["change_id"]))
        draw(table, "", *views.sparklines(events))


@click.command()
@click.argument("change_id", type=int, required=False)
@json_option
@shared_options
def undo(change_id: int | None, as_json: bool) -> None:
    """Take back the last change, or the one with CHANGE_ID."""
    outcome = options.relations().undo(change_id)
    warn(outcome.notices)
    change, events = outcome.value
    if as_json:
        say_json({"undid": change, "changes": events})
    else:
        draw(f"Undid change {change}.", views.changes(events))


@click.command()
@click.argument("target")
@yes_option
@json_option
@shared_options
def forget(target: str, yes: bool, as_json: bool) -> None:
    """Erase TARGET and its history, for good."""
    relations = options.relations()
    question = f"Erase all that {relations.settings.character!r} holds on {target!r}, for good?"
    if not agrees(question, yes):
        raise RelationsError("Nothing was changed.")
    outcome = relations.forget(target)
    text = replies.forgotten(Outcome(outcome.value, [], trouble=outcome.trouble))
    _report(outcome, "forgotten", text, as_json)


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path, readable=False))
@click.option("--replace", is_flag=True, help="Make the store exactly this file.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--encoding", help="The file's encoding, if it isn't Unicode: cp932, euc_jp, ...")
@json_option
@shared_options
def import_(path: Path, replace: bool, dry_run: bool, encoding: str | None, as_json: bool) -> None:
    """Merge a relations.json into the store."""
    outcome = options.relations().import_file(path, encoding, replaces=replace, dry_run=dry_run)
    warn(outcome.notices)
    events: list[Event] = outcome.value
    if as_json:
        say_json({"dry_run": dry_run, "changes": events})
    elif not events:
        say("Nothing new in it.")
    else:
        draw(
            views.changes(events), "", "A dry run: nothing was changed." if dry_run else "Imported."
        )


@click.command()
@click.argument("path", type=click.Path(path_type=Path, dir_okay=False), default="-")
@click.option("--json", is_flag=True, expose_value=False, help="It is always JSON.")
@shared_options
def export(path: Path) -> None:
    """Write the store to PATH, or to standard output."""
    relations = options.relations(only_looks=True)
    outcome = relations.read()
    warn(outcome.notices)
    data = outcome.value.data
    if str(path) != "-":
        if path.resolve() != relations.files.copy:
            path.write_bytes(data)
    elif sys.stdout.isatty():
        click.echo(inert(data.decode()))
    else:
        click.echo(data, nl=False)


def _report(outcome: Outcome[tuple[str, bool]], key: str, text: str, as_json: bool) -> None:
    warn(outcome.notices)
    target, was_there = outcome.value
    if as_json:
        say_json({"target_id": target, key: was_there})
    else:
        say(text)
    sys.exit(0 if was_there else 1)
