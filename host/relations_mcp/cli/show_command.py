"""`relations show` and `relations brief`."""

import sys
from dataclasses import replace
from typing import Any

import click

from ..model.audience import Audience
from ..model.notices import Notice
from ..service.calls import Outcome
from ..service.read import Found
from ..service.relations import Relations
from ..service.replies import reads
from ..service.waking import waking_brief
from ..settings import MAX_READ_BUDGET, MIN_READ_BUDGET
from ..setup.places import Places
from ..setup.served import as_served
from . import options, views
from .options import Command, json_option, private_option, shared_options, since_option
from .terminal import draw, inert, say, say_json, say_json_text, warn

_BUDGETS = click.IntRange(MIN_READ_BUDGET, MAX_READ_BUDGET)


def _read_options(command: Command) -> Command:
    for option in (
        click.option("--offset", type=click.IntRange(0), default=0, help="A later page."),
        private_option,
        since_option,
        click.option(
            "--about-me", is_flag=True, help="Only what the others hold on this character."
        ),
        click.option(
            "--query", "-q", default="", help="The items with all these words, or the closest."
        ),
        click.argument("target_id", metavar="[TARGET]", default=""),
    ):
        command = option(command)
    return command


@click.command()
@_read_options
@click.option("--all", "shows_all", is_flag=True, help="Every item, and not just the newest.")
@click.option("--budget", type=_BUDGETS, help="Print the JSON that Claude gets with this budget.")
@json_option
@shared_options
def show(shows_all: bool, budget: int | None, offset: int, as_json: bool, **search: Any) -> None:
    """Draw each target, and who feels what about whom."""
    relations = options.relations(only_looks=True)
    settings = relations.settings
    if budget or offset:
        outcome = _find_and_count(relations, search)
        reply = reads.as_json(outcome, settings, budget or settings.read_budget, offset).text
        if as_json:
            say_json_text(reply)
        else:  # character for character, which the escapes of --json would not be
            click.echo(inert(reply).encode(errors="backslashreplace"))
    elif as_json:
        outcome = _find_and_count(relations, search)
        warn(outcome.notices)
        say_json(reads.uncut(outcome.value))
    else:
        outcome = _find(relations, **search)
        warn(outcome.notices)
        _draw(outcome.value, is_whole=shows_all or not sys.stdout.isatty())


@click.command()
@_read_options
@click.option("--budget", type=_BUDGETS, help="The most characters. Default: as for Claude.")
@shared_options
def brief(budget: int | None, offset: int, **search: Any) -> None:
    """Print the memory as dated text. By default, the brief that the character wakes up with."""
    relations = options.relations(only_looks=True)
    settings = relations.settings
    is_bare = not any([budget, offset, *search.values()])
    served = settings if settings.brief_size else as_served(settings, Places(options.environment()))
    if is_bare and (on_waking := waking_brief(served)):
        say(on_waking)
        return
    outcome = _find_and_count(relations, search)
    say(reads.brief(outcome, settings, budget or settings.read_budget, offset).text)


def _find(relations: Relations, private: bool, **search: Any) -> Outcome[Found]:
    return relations.find(**search, audience=Audience.owner(asks_for_private=private))


def _find_and_count(relations: Relations, search: dict[str, Any]) -> Outcome[Found]:
    outcome = _find(relations, **search)
    if not (withheld := outcome.value.on_withheld()):
        return outcome
    return replace(outcome, notices=[*outcome.notices, Notice(f"{withheld} --private shows them.")])


def _draw(found: Found, is_whole: bool) -> None:
    knowledge = found.knowledge
    me = knowledge.character
    if found.closest:
        outdated = {name: found.outdated(name) for name in {i.character for i in found.closest}}
        draw("The closest:", "", views.closest(reads.closest_items(found), outdated))
    elif not any(found.stores.values()):
        say("Nothing found." if found.is_narrowed else "Nothing is remembered yet.")
    elif found.is_narrowed:
        for name, store in found.stores.items():
            withheld = found.withheld if name == me else {}
            targets = views.targets(store, None, withheld, found.outdated(name))
            draw(views.heading(name), *targets)
    else:
        most_items = None if is_whole else views.ITEMS_IN_OVERVIEW
        draw(*views.targets(found.stores[me], most_items, found.withheld, found.outdated(me)))
        stores = {name: store for name, store in found.stores.items() if store}
        dead = {target for name in stores for target in found.outdated(name).dead}
        draw(views.who_feels_what(stores, dead))
