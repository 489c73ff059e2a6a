"""`relations show`."""

import sys
from typing import Any

import click

from ..recall.reading import as_read
from ..replies import reads
from ..settings import MAX_READ_BUDGET, MIN_READ_BUDGET
from . import options, views
from .options import json_option, shared_options, since_option
from .terminal import draw, inert, say, say_json, warn


@click.command()
@click.argument("target", default="")
@click.option("--query", "-q", default="", help="The items with all these words, or the closest.")
@click.option("--about-me", is_flag=True, help="Only what the others hold on this character.")
@since_option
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
        reply = reads.read(found, settings, budget or settings.read_budget, offset)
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
        draw(*views.targets(stores[me], None if is_whole else views.ITEMS_IN_OVERVIEW))
        draw(views.who_feels_what({name: store for name, store in stores.items() if store}))
