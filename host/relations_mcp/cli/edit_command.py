"""`relations edit`: the store, or one target, in the owner's editor."""

import sys

import click

from ..model.audience import Audience
from ..model.errors import RelationsError
from ..model.event import Event
from ..service.edit import Draft
from ..service.relations import Relations
from . import options
from .history_view import draw_changes, lines_of
from .options import json_option, private_option, shared_options
from .terminal import inert, say, say_json, warn


@click.command()
@click.argument("target", default="")
@private_option
@json_option
@shared_options
def edit(target: str, private: bool, as_json: bool) -> None:
    """Open the store, or just TARGET, in your editor (VISUAL or EDITOR).

    Whatever Claude changes meanwhile is kept.
    """
    relations = options.relations()
    outcome = relations.draft(target)
    warn(outcome.notices)
    draft = outcome.value
    try:
        event = _edit_until_taken_in(relations, draft)
    finally:  # whatever went wrong, the editor failing and Ctrl-C included
        if draft.is_touched():
            command = relations.settings.command("import", draft.path)
            warn([f"What you saved is kept at {draft.path}. `{command}` adds what is new in it."])
        else:
            draft.path.unlink(missing_ok=True)
    events = lines_of(event, Audience.owner(asks_for_private=private))
    if as_json:
        say_json({"changes": events})
    elif events:
        draw_changes(events)
    else:
        say("Nothing was changed. If your editor is still open, make it wait: `code --wait`.")


def _edit_until_taken_in(relations: Relations, draft: Draft) -> Event | None:
    while True:
        click.edit(filename=str(draft.path))
        if not draft.is_touched():
            return None
        try:
            parsed = draft.parsed()
            outcome = relations.edit(draft.given_out, parsed.version.store)
        except RelationsError as error:
            problem = f"The edit was not taken in: {str(error).rstrip('.')}."
            if sys.stdin.isatty() and click.confirm(
                f"{inert(problem)} Edit it again?", default=True, err=True
            ):
                continue
            raise RelationsError(problem) from error
        warn(outcome.notices)
        if parsed.repair:
            warn([f"The edit had {parsed.repair}."])
        else:
            draft.path.unlink(missing_ok=True)
        return outcome.value
