"""`relations edit`: the store, or one target, in the owner's editor."""

import sys
from pathlib import Path

import click

from ..intake.parse import parse
from ..model.errors import RelationsError
from ..model.event import Event
from ..model.version import Entries
from ..recall.hints import on_unknown_id
from ..service.edit import write_draft
from ..service.relations import Relations
from ..storage.files import read_bounded, read_if_there
from . import options, views
from .discretion import changes_in, private_option
from .options import json_option, shared_options
from .terminal import draw, inert, say, say_json, warn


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
    given_out = _give_out(relations, target)
    draft = write_draft(relations.files, given_out)
    untouched = draft.read_bytes()
    try:
        event = _edit_until_taken_in(relations, given_out, draft, untouched)
    finally:  # whatever went wrong, the editor failing and Ctrl-C included
        if read_if_there(draft) in (untouched, None):
            draft.unlink(missing_ok=True)
        else:
            command = relations.settings.command("import", draft)
            warn([f"What you saved is kept at {draft}. `{command}` adds what is new in it."])
    events = changes_in(event, private)
    if as_json:
        say_json({"changes": events})
    elif events:
        draw(views.changes(events))
    else:
        say("Nothing was changed. If your editor is still open, make it wait: `code --wait`.")


def _give_out(relations: Relations, target_id: str) -> Entries:
    outcome = relations.read()
    warn(outcome.notices)
    store = outcome.value.store
    if not store:
        raise RelationsError("Nothing is remembered yet. `relations update` adds a target.")
    if not target_id:
        return store
    if (target := relations.resolve(target_id, store)) not in store:
        raise RelationsError(" ".join([f"{target!r} not found.", *on_unknown_id(target, store)]))
    return {target: store[target]}


def _edit_until_taken_in(
    relations: Relations, given_out: Entries, draft: Path, untouched: bytes
) -> Event | None:
    while True:
        click.edit(filename=str(draft))
        if (saved := read_bounded(draft)) == untouched:
            return None
        try:
            parsed = parse(saved)
            outcome = relations.edit(given_out, parsed.version.store)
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
            draft.unlink(missing_ok=True)
        return outcome.value
