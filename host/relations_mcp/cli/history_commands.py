"""`relations history`, `relations undo` and `relations forget`."""

import click

from ..model.audience import Audience
from ..model.errors import RelationsError
from ..model.text import listing
from ..service.calls import Outcome
from ..service.forget import checked_items
from ..service.replies import changes
from ..setup.places import Places
from . import options
from .history_view import draw_changes, draw_sparklines, lines_of
from .options import json_option, private_option, shared_options, since_option, yes_option
from .terminal import agrees, report_presence, say, say_json, warn


@click.command()
@click.argument("target", default="")
@click.option("--field", help="Only the changes to this field.")
@click.option("--query", "-q", default="", help="The changes with all these words, or the closest.")
@since_option
@click.option("--limit", "-n", type=click.IntRange(1, 2**31), help="Only the newest so many.")
@click.option("--offset", type=click.IntRange(0, 2**31), default=0, help="Skip the newest so many.")
@private_option
@json_option
@shared_options
def history(
    target: str,
    field: str | None,
    query: str,
    since: str,
    limit: int | None,
    offset: int,
    private: bool,
    as_json: bool,
) -> None:
    """List the changes, with a sparkline of closeness."""
    relations = options.relations(only_looks=True)
    audience = Audience.owner(asks_for_private=private)
    outcome = relations.history(
        target, field, limit, query=query, since=since, offset=offset, audience=audience
    )
    warn(outcome.notices)
    events, nearest = outcome.value.events, outcome.value.closest
    if as_json:
        say_json({"changes": events} | ({} if nearest is None else {"closest": nearest}))
    elif nearest:
        say("No change holds all of those words. The closest:\n")
        draw_changes(nearest)
    elif not events:
        say("No changes.")
    else:
        # The newest go last, next to the prompt.
        draw_changes(sorted(events, key=lambda event: event["change_id"]))
        say("")
        draw_sparklines(events)


@click.command()
@click.argument("change_id", type=int, required=False)
@private_option
@json_option
@shared_options
def undo(change_id: int | None, private: bool, as_json: bool) -> None:
    """Take back the last change, or the one with CHANGE_ID."""
    relations = options.relations()
    outcome = relations.undo(change_id)
    warn(outcome.notices)
    change = outcome.value.undoes
    events = lines_of(outcome.value, Audience.owner(asks_for_private=private))
    if as_json:
        say_json({"undid": change, "changes": events})
    else:
        say(f"Undid change {change}.")
        draw_changes(events)


_STILL_IN_CONVERSATIONS = (
    "A conversation that has heard it still holds it. `relations setup --new-conversations` ends "
    "those that are being resumed. Claude's transcripts and the dashboard's logs stay as they are."
)


@click.command()
@click.argument("target")
@click.option(
    "--item",
    "--items",
    "given_items",
    multiple=True,
    metavar="TEXT",
    help="Erase only this item, note or feeling, and keep the person. Repeatable.",
)
@yes_option
@json_option
@shared_options
def forget(target: str, given_items: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Erase TARGET and its history, or just some of its items, for good."""
    items = checked_items(given_items) if given_items else None
    relations = options.relations()
    what = f"all that {relations.settings.character!r} holds on {target!r}"
    question = f"Erase {listing(items)} from {what}" if items else f"Erase {what}"
    if not agrees(f"{question}, for good?", yes):
        raise RelationsError("Nothing was changed.")
    outcome = relations.forget(target, items)
    text = changes.forgotten(Outcome(outcome.value, [], trouble=outcome.trouble), items)
    _, was_there = outcome.value
    if was_there and Places(options.environment()).is_petit_home:
        warn([_STILL_IN_CONVERSATIONS])
    report_presence(outcome, "erased" if items else "forgotten", text, as_json)
