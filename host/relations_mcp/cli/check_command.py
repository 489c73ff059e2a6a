"""`relations check-board`."""

import sys
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from relations_check import run

from ..board import usb
from ..board.errors import BoardError
from ..board.policy import ONLY_LOOKING
from ..board.port import open_port
from ..board.turns import turn_at
from ..language import _
from ..model.errors import RelationsError
from ..service.relations import Relations
from ..settings import Settings, characters_dir, characters_in, port_in
from . import options
from .options import shared_options, yes_option
from .terminal import agrees, say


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
