"""The commands that read and change what a character remembers."""

import sys
from pathlib import Path
from typing import Any

import click

from .. import replies
from ..content.delta import Event
from ..content.reading import as_read
from ..content.update import Update
from ..errors import RelationsError
from ..session import Outcome
from . import options, views
from .options import json_option, shared_options, yes_option
from .terminal import agrees, draw, inert, say, say_json, warn

_ITEMS_IN_OVERVIEW = 5


@click.command()
@click.argument("target", default="")
@click.option("--query", "-q", default="", help="Only the items that contain all of these words.")
@click.option("--about-me", is_flag=True, help="Only what the others hold on this character.")
@click.option("--all", "shows_all", is_flag=True, help="Every item, and not just the newest.")
@json_option
@shared_options
def show(target: str, query: str, about_me: bool, shows_all: bool, as_json: bool) -> None:
    """Draw each target, and who feels what about whom."""
    relations = options.relations(only_looks=True)
    found = relations.find(target, about_me, query)
    warn(found.notices)
    stores, me = found.value, relations.settings.character
    if as_json:
        say_json(as_read(me, stores))
    elif not any(stores.values()):
        say("Nothing found." if target or query or about_me else "Nothing is remembered yet.")
    elif target or query or about_me:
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
@click.option("--remove", multiple=True, help="Take an item out of its list, before the additions.")
@click.option("--feeling", help="Overwrite the feeling.")
@click.option("--closeness", type=float, help="Overwrite the closeness, from 0 to 1.")
@click.option("--notes", help="Overwrite the notes.")
@click.option("--clear", metavar="FIELD", help="Delete a whole field, and do nothing else.")
@json_option
@shared_options
def update(target: str, clear: str | None, as_json: bool, **given: Any) -> None:
    """Add to, correct or overwrite what is held on TARGET."""
    change = Update(target, **given)
    if change.gives_anything == (clear is not None):
        raise click.UsageError("Give either something to change, or --clear.")
    if clear is not None:
        cleared = options.relations().clear(target, clear)
        _report(cleared, "cleared", replies.cleared(Outcome(cleared.value, []), clear), as_json)
        return
    outcome = options.relations().update(change)
    warn(outcome.notices)
    target, entry = outcome.value
    if as_json:
        say_json({"target_id": target, "entry": entry})
    else:
        draw(*views.targets({target: entry}, _ITEMS_IN_OVERVIEW))


@click.command()
@click.argument("target", default="")
@click.option("--field", help="Only the changes to this field.")
@click.option("--limit", "-n", type=click.IntRange(1, 2**31), help="Only the newest so many.")
@json_option
@shared_options
def history(target: str, field: str | None, limit: int | None, as_json: bool) -> None:
    """List the changes, with a sparkline of closeness."""
    outcome = options.relations(only_looks=True).history(target, field, limit)
    warn(outcome.notices)
    events = outcome.value
    if as_json:
        say_json({"changes": events})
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
