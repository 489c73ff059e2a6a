"""`relations forget`."""

import click

from ..model.errors import RelationsError
from ..model.text import listing
from ..service.forget import checked_items
from ..service.replies import changes
from ..service.session import Outcome
from ..setup.places import Places
from . import options
from .options import json_option, shared_options, yes_option
from .terminal import agrees, report_presence, warn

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
