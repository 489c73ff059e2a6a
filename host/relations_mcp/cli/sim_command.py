"""`relations sim`."""

import signal
import threading
from pathlib import Path

import click

from relations_sim import Realism, SimulatedBoard
from relations_sim.board import DEFAULT_CAPACITY
from relations_sim.ports import HAS_PTY, PtySimulator, TcpSimulator

from ..errors import RelationsError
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
) -> None:
    """Run a simulated board until Ctrl-C. The first line printed is its port."""
    on_tcp = tcp is not None or not HAS_PTY
    if link and on_tcp:
        raise click.UsageError("--link needs a pty, and this simulator would be on TCP.")
    if link and link.exists() and not link.is_symlink():
        raise RelationsError(f"{link} exists and is no symlink. Give --link another path.")
    board = SimulatedBoard(flash.absolute(), capacity)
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
        simulator.serve(stop)
    finally:
        # The pty's name will soon be some other program's terminal.
        if link and link.is_symlink() and str(link.readlink()) == simulator.port:
            link.unlink()
