"""`relations status` and `relations sync`."""

import sys
from dataclasses import asdict

import click

from . import options
from .options import json_option, shared_options
from .status_view import status_table
from .terminal import draw, say, say_json, warn


@click.command()
@json_option
@shared_options
def status(as_json: bool) -> None:
    """Say how things stand, and what needs doing. Changes nothing."""
    found = options.relations(only_looks=True).status()
    if as_json:
        say_json({"ok": not found.problems, **asdict(found)})
    else:
        draw(status_table(found))
    sys.exit(1 if found.problems else 0)


@click.command()
@json_option
@shared_options
def sync(as_json: bool) -> None:
    """Bring the board and the host into step, however long it takes."""
    outcome = options.relations().sync(options.accepts_stranger)
    warn(outcome.notices)
    if as_json:
        say_json({"port": outcome.port or None, "ok": not outcome.trouble})
    elif not outcome.trouble and outcome.port:
        say(f"The board on {outcome.port} and the host agree.")
    elif not outcome.trouble:
        say("No board is configured, so the host copy serves alone. `relations install` pairs one.")
    sys.exit(1 if outcome.trouble else 0)
