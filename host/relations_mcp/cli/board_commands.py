"""`relations status`, `relations sync` and `relations check-board`."""

import sys
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from rich.table import Table
from rich.text import Text

from relations_check import run

from ..board import usb
from ..board.errors import BoardError
from ..board.policy import ONLY_LOOKING
from ..board.port import open_port
from ..board.turns import turn_at
from ..language import _
from ..model.errors import RelationsError
from ..service.relations import Relations
from ..service.status import Status
from ..settings import Settings, characters_dir, characters_in, port_in
from ..setup.findings import examine_claude
from ..setup.places import Places
from . import options
from .options import household_option, json_option, shared_options, yes_option
from .terminal import agrees, draw, legible, say, say_json, warn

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
        draw(_status_table(everyone))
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


def _status_table(everyone: list[Status]) -> Table:
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for found in everyone:
        if table.row_count:
            table.add_row()
        for name, style, value in _rows(found):
            table.add_row(Text(name, style), Text(legible(value).replace("\n", "\\n")))
    return table


def _rows(found: Status) -> list[tuple[str, str, str]]:
    def size(count: int | None) -> str | None:
        return None if count is None else f"{count:,} bytes"

    agreement = {True: "board and host agree", False: "board and host differ", None: None}
    facts = {
        "character": found.character,
        "host copy": found.host_copy,
        "ledger": found.ledger,
        "store": size(found.store_size) or "empty",
        "port": found.port or ("none" if found.problems else "none; the host copy serves alone"),
        "firmware": found.firmware,
        "protocol": found.protocol,
        "board": found.board_character and f"{found.board_id}, for {found.board_character}",
        "characters": ", ".join(found.board_characters) or None,
        "on board": size(found.board_size),
        "free flash": size(found.free_flash),
        "free heap": size(found.free_heap),
        "sync": agreement[found.in_sync],
        "mismatches": found.mismatches or None,
    }
    rows = [(name, "dim", str(value)) for name, value in facts.items() if value is not None]
    rows += [("advice", "yellow", advice) for advice in found.advice]
    rows += [("problem", "bold red", problem.message) for problem in found.problems]
    return rows


@click.command("check-board")
@yes_option
@shared_options
def check_board(yes: bool) -> None:
    """Hold the board to the protocol, and print a report without any stored text."""
    environ = options.environment()
    name = port_in(environ) or _only_board(environ)
    question = _(
        "Check the board on %(port)s? It writes to the flash, but changes no memory.", port=name
    )
    if not agrees(question, yes):
        raise RelationsError("Nothing was checked.")
    with (
        TemporaryDirectory() as sim_flash,
        turn_at(name),
        closing(open_port(name, Path(sim_flash))) as port,
    ):
        report = run.check_board(port, lambda finding: say(str(finding)))
    say("\n".join(["", *report.summary()]))
    sys.exit(1 if report.failures else 0)


def _only_board(environ: dict[str, str]) -> str:
    """The one that is paired, or else the one that is plugged in."""
    named = environ.get("CHARACTER_ID")
    ports = set()
    for character in [named] if named else characters_in(characters_dir(environ)):
        settings = Settings.from_environment(environ | {"CHARACTER_ID": character})
        if pairing := Relations(settings, "CLI", ONLY_LOOKING).pairing().value:
            with suppress(BoardError):
                ports.add(usb.locate(pairing))
    ports = ports or {candidate.port for candidate in usb.candidates()}
    if len(ports) == 1:
        return ports.pop()
    if not ports:
        raise RelationsError("No board was found. Name its port with --port.")
    raise RelationsError(
        f"There are several boards: {', '.join(sorted(ports))}. Name its port with --port."
    )
