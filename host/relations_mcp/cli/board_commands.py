"""`relations status` and `relations sync`."""

import sys
from dataclasses import asdict
from typing import Any

import click

from ..model.errors import RelationsError
from ..service.relations import Relations
from ..service.status import Status
from ..setup.findings import examine_claude
from ..setup.places import Places
from . import options
from .options import household_option, json_option, shared_options
from .status_view import status_table
from .terminal import draw, say, say_json, warn

_ALONE = "No board is configured, so the host copy serves alone. `relations install` pairs one."


@click.command()
@household_option
@json_option
@shared_options
def status(household: bool, as_json: bool) -> None:
    """Say how things stand, and what needs doing. Changes nothing."""
    if household:
        everyone = [_status(one) for one in options.everyones_relations(only_looks=True)]
    else:
        everyone = [_status(options.relations(only_looks=True))]
    reports = [{"ok": not found.problems, **asdict(found)} for found in everyone]
    if as_json:
        say_json(_together(reports) if household else reports[0])
    else:
        draw(status_table(everyone))
    sys.exit(0 if all(report["ok"] for report in reports) else 1)


@click.command()
@household_option
@json_option
@shared_options
def sync(household: bool, as_json: bool) -> None:
    """Bring the board and the host into step, however long it takes."""
    if household:
        members = options.everyones_relations()
        report = _together([_sync_member(member, as_json) for member in members])
    else:
        report = _sync(options.relations(), as_json)
    if as_json:
        say_json(report)
    sys.exit(0 if report["ok"] else 1)


def _together(reports: list[dict[str, Any]]) -> dict[str, Any]:
    return {"ok": all(report["ok"] for report in reports), "characters": reports}


def _status(relations: Relations) -> Status:
    found = relations.status()
    of_claude = examine_claude(relations.settings, Places(options.environment()))
    found.problems += of_claude.problems
    found.advice += of_claude.advice
    return found


def _sync_member(relations: Relations, as_json: bool) -> dict[str, Any]:
    """One whose files can't be used doesn't stop the others."""
    character = relations.settings.character
    try:
        report = _sync(relations, as_json, f"{character}: ")
    except RelationsError as error:
        warn([f"{character}: {error}"])
        report = {"port": None, "ok": False}
    return {"character": character, **report}


def _sync(relations: Relations, as_json: bool, label: str = "") -> dict[str, Any]:
    outcome = relations.sync(options.accepts_stranger)
    warn(f"{label}{notice}" for notice in outcome.notices)
    if not as_json and not outcome.trouble:
        say(
            label + (f"The board on {outcome.port} and the host agree." if outcome.port else _ALONE)
        )
    return {"port": outcome.port or None, "ok": not outcome.trouble}
