"""`relations sim`."""

import os
import signal
import threading
from contextlib import suppress
from pathlib import Path

import click

from relations_sim import Realism, SimulatedBoard
from relations_sim.board import DEFAULT_CAPACITY
from relations_sim.m5 import MODELS
from relations_sim.ports import HAS_PTY, PtySimulator, TcpSimulator
from relations_sim.screen import DEFAULT_MODEL, PictureFile, SimulatedScreen

from ..model.errors import RelationsError
from .terminal import say


@click.command()
@click.option(
    "--flash",
    required=True,
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder that stands for its flash.",
)
@click.option("--link", type=click.Path(path_type=Path), help="Keep a symlink to the pty here.")
@click.option("--tcp", type=click.IntRange(0, 65535), help="Listen on this loopback port; 0: any.")
@click.option("--capacity", default=DEFAULT_CAPACITY, help="The size of its flash, in bytes.")
@click.option("--baud", type=click.IntRange(1), help="Be as slow as a line at this rate.")
@click.option("--slow-flash", is_flag=True, help="Take time to write, and overflow meanwhile.")
@click.option("--boot-noise", is_flag=True, help="Print a boot log before the first answer.")
@click.option("--damage", type=click.FloatRange(0, 1), default=0, help="Share of bytes to damage.")
@click.option("--seed", default=0, help="Seeds the damage.")
@click.option(
    "--screen",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE.svg",
    help="Keep a picture of its screen in this file. Enter presses its button.",
)
@click.option(
    "--model",
    type=click.Choice(list(MODELS), case_sensitive=False),
    help=f"Whose screen to draw; {DEFAULT_MODEL} if not given.",
)
def sim(
    flash: Path,
    link: Path | None,
    tcp: int | None,
    capacity: int,
    baud: int | None,
    slow_flash: bool,
    boot_noise: bool,
    damage: float,
    seed: int,
    screen: Path | None,
    model: str | None,
) -> None:
    """Run a simulated board until Ctrl-C. The first line printed is its port."""
    on_tcp = tcp is not None or not HAS_PTY
    if link and on_tcp:
        raise click.UsageError("--link needs a pty, and this simulator would be on TCP.")
    if link and link.exists() and not link.is_symlink():
        raise RelationsError(f"{link} exists and is no symlink. Give --link another path.")
    if model and not screen:
        raise click.UsageError("--model chooses a screen. Add --screen FILE.svg to see it.")
    if screen and screen.suffix.lower() != ".svg":
        raise click.UsageError(f"--screen overwrites its file, so name an .svg, not {screen}.")
    board = SimulatedBoard(flash.absolute(), capacity, (model or DEFAULT_MODEL) if screen else None)
    each_turn = _show(board.screen, screen).refresh if board.screen and screen else lambda: None
    realism = Realism(baud, slow_flash, boot_noise, damage, seed)
    simulator = TcpSimulator(board, realism, tcp or 0) if on_tcp else PtySimulator(board, realism)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    if link:
        link.unlink(missing_ok=True)
        link.symlink_to(simulator.port)
    try:
        say(simulator.port)
        simulator.serve(stop, each_turn)
    finally:
        # The pty's name will soon be some other program's terminal.
        if link and link.is_symlink() and str(link.readlink()) == simulator.port:
            link.unlink()


def _show(screen: SimulatedScreen, path: Path) -> PictureFile:
    try:
        picture = PictureFile(screen, path)
    except OSError as error:
        raise RelationsError(
            f"Can't write {path}: {error.strerror}. Give --screen another path."
        ) from error
    if HAS_PTY:
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # or reading would stop a background job
    threading.Thread(target=_press_on_enter, args=(screen,), daemon=True).start()
    return picture


def _press_on_enter(screen: SimulatedScreen) -> None:
    with suppress(OSError):
        while typed := os.read(0, 1024):  # sys.stdin would hold its lock while Python exits
            for _ in range(typed.count(b"\n")):
                screen.press()
