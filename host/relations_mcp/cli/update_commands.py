"""`relations update` and `relations merge`."""

from typing import Any

import click

from ..model.audience import Audience
from ..model.limits import check_id
from ..model.update import Update
from ..service.calls import Outcome
from ..service.replies import updates
from . import options, views
from .options import json_option, shared_options
from .terminal import draw, report_presence, say_json, warn


@click.command()
@click.argument("target")
@click.option(
    "--profile",
    multiple=True,
    metavar='"TOPIC: VALUE"',
    help="Say what is true now. It ends the older values of its topic. Repeatable.",
)
@click.option("--like", "--likes", "likes", multiple=True, help="Append a like. Repeatable.")
@click.option("--dislike", "--dislikes", "dislikes", multiple=True, help="Append a dislike.")
@click.option("--important", multiple=True, help="Append a fact.")
@click.option("--pin", "--pinned", "pinned", multiple=True, help="Append a fact never to miss.")
@click.option("--private", multiple=True, help="Append a fact that no other character reads.")
@click.option("--until", default="", metavar="DATE", help="The last day on which these items hold.")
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
    """Add to, correct or overwrite what is held on TARGET.

    An item may end with its days: (on 2027-03-02), (on 2027-05-03..2027-05-05), (on 2027-05),
    (every 03-14), (from 2027-04-01) or (until 2027-03-09).
    """
    change = Update(target, **given)
    is_a_change = change.gives_anything or bool(change.merge_from.strip())
    if is_a_change == (clear is not None):
        raise click.UsageError("Give either something to change, or --clear.")
    if clear is None:
        _update(change, as_json)
    else:
        cleared = options.relations().clear(target, clear)
        report_presence(
            cleared, "cleared", updates.cleared(Outcome(cleared.value, []), clear), as_json
        )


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
    outcome = options.relations().update(change)
    warn(outcome.notices)
    result = outcome.value
    store = {result.target: result.entry}
    public = Audience.ONLOOKER.store(store)
    if as_json:
        entry = result.entry if change.private else public[result.target]
        similar = {"similar": result.similar} if result.similar else {}
        say_json({"target_id": result.target, "entry": entry} | similar)
    else:
        draw(*views.targets(public, views.ITEMS_IN_OVERVIEW, Audience.ONLOOKER.withheld(store)))
        warn(_on_similar(result.similar))


def _on_similar(similar: list[dict[str, str]]) -> list[str]:
    if not similar:
        return []
    lines = [f"  {item['field']}: {item['text']!r}" for item in similar]
    return ["What is new may repeat or outdate these. To take one out, use --remove.", *lines]
