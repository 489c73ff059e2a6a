"""The commands that deal with a board, real or simulated."""

import json
import os
import signal
import sys
import sysconfig
import threading
from dataclasses import asdict
from pathlib import Path

import click

from relations_sim import Realism, SimulatedBoard
from relations_sim.board import DEFAULT_CAPACITY
from relations_sim.ports import HAS_PTY, PtySimulator, TcpSimulator

from ..errors import RelationsError
from ..settings import Settings, shell_line
from . import options, views
from .options import json_option, shared_options, yes_option
from .terminal import agrees, draw, progress_bar, say, say_json, warn


@click.command()
@click.option("--no-main", is_flag=True, help="Install only the library, and leave main.py alone.")
@click.option("--reclaim", is_flag=True, help="Take another character's board, saving its data.")
@click.option("--uninstall", is_flag=True, help="Put back what installing changed, and unpair.")
@yes_option
@shared_options
def install(no_main: bool, reclaim: bool, uninstall: bool, yes: bool) -> None:
    """Put the store on a board, pair it and fill it. Run it again to upgrade."""
    from ..install.installer import Installer, Owner  # mpremote is slow to import

    if uninstall and (no_main or reclaim):
        raise click.UsageError("--uninstall goes with neither --no-main nor --reclaim.")
    settings = options.settings()
    installer = Installer(settings, Owner(say, lambda text: agrees(text, yes), progress_bar))
    if uninstall:
        installer.uninstall()
    elif installer.install(with_main=not no_main, reclaims=reclaim):
        say(_claude_setup(settings))


@click.command()
@json_option
@shared_options
def status(as_json: bool) -> None:
    """Say how things stand, and what needs doing. Changes nothing."""
    found = options.relations(only_looks=True).status()
    if as_json:
        say_json({"ok": not found.problems, **asdict(found)})
    else:
        draw(views.status(found))
    sys.exit(1 if found.problems else 0)


@click.command()
@json_option
@shared_options
def sync(as_json: bool) -> None:
    """Bring the board and the host into step, however long it takes."""
    outcome = options.relations().sync()
    warn(outcome.notices)
    if as_json:
        say_json({"port": outcome.port or None, "ok": not outcome.trouble})
    elif not outcome.trouble and outcome.port:
        say(f"The board on {outcome.port} and the host agree.")
    elif not outcome.trouble:
        say("No board is configured, so the host copy serves alone. `relations install` pairs one.")
    sys.exit(1 if outcome.trouble else 0)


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


def _claude_setup(settings: Settings) -> str:
    command = str(Path(sysconfig.get_path("scripts")) / "relations-mcp")
    known = {
        "PETIT_DATA_DIR": str(settings.data_dir),
        "CHARACTERS_DIR": str(settings.characters_dir),
        "RELATIONS_PATH": str(settings.copy_path),
        "OWNER_ID": settings.owner_id,
        "OWNER_NAME": os.environ.get("OWNER_NAME", ""),
    }
    # A server inherits almost no environment, so what is set here has to be spelt out.
    env = {"CHARACTER_ID": settings.character}
    env |= {name: value for name, value in known.items() if os.environ.get(name)}
    flags = [word for name, value in env.items() for word in ("-e", f"{name}={value}")]
    entry = {"mcpServers": {"relations": {"command": command, "env": env}}}
    return (
        "\nTo give it to Claude Code, run\n\n"
        f"{shell_line(['claude', 'mcp', 'add', 'relations', *flags, '--', command])}\n\n"
        f"or put this in .mcp.json:\n\n{json.dumps(entry, indent=2, ensure_ascii=False)}"
    )
