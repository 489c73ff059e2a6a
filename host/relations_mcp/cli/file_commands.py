"""`relations import`, `relations export` and `relations edit`."""

import sys
from pathlib import Path

import click

from ..model.audience import Audience
from ..model.errors import RelationsError
from ..model.event import Event
from ..service.edit import Draft
from ..service.relations import Relations
from . import options
from .history_view import draw_changes, lines_of
from .options import is_unknown, json_option, private_option, shared_options
from .terminal import inert, say, say_json, say_json_text, warn


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path, readable=False))
@click.option("--replace", is_flag=True, help="Make the store exactly this file.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--encoding", help="The file's encoding, if it isn't Unicode: cp932, euc_jp, ...")
@private_option
@json_option
@shared_options
def import_(
    path: Path, replace: bool, dry_run: bool, encoding: str | None, private: bool, as_json: bool
) -> None:
    """Merge a relations.json, a saved reply or a memory.jsonl into the store."""
    relations = options.relations()
    outcome = relations.import_file(path, encoding, replaces=replace, dry_run=dry_run)
    warn(outcome.notices)
    events = lines_of(outcome.value, Audience.owner(asks_for_private=private), is_dated=False)
    if as_json:
        say_json({"dry_run": dry_run, "changes": events})
    elif not events:
        say("Nothing new in it.")
    else:
        draw_changes(events)
        say("\nA dry run: nothing was changed." if dry_run else "\nImported.")


@click.command()
@click.argument("path", type=click.Path(path_type=Path, dir_okay=False), default="-")
@click.option("--json", is_flag=True, expose_value=False, help="It is always JSON.")
@shared_options
def export(path: Path) -> None:
    """Write the store to PATH, byte for byte, or as JSON to standard output."""
    relations = options.relations(only_looks=True)
    outcome = relations.read()
    warn(outcome.notices)
    data = outcome.value.data
    if str(path) == "-":
        say_json_text(data.decode())
    elif is_unknown(relations.settings):  # it would put `{}` in place of a backup
        raise RelationsError(f"{path} was not written.")
    else:
        relations.export(path, outcome.value)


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
