"""`relations forget`."""

import click

from ..errors import RelationsError
from ..replies import changes
from ..session import Outcome
from . import options
from .options import json_option, shared_options, yes_option
from .terminal import agrees, report_presence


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
    text = changes.forgotten(Outcome(outcome.value, [], trouble=outcome.trouble))
    report_presence(outcome, "forgotten", text, as_json)
