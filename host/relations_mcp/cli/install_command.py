"""`relations install`."""

import json
import os
import sysconfig
from functools import partial
from pathlib import Path

import click

from ..install.household import Others
from ..settings import Settings, owner_in, shell_line
from . import options
from .options import accepts_stranger, shared_options, yes_option
from .terminal import agrees, progress_bar, say


@click.command()
@click.option("--no-main", is_flag=True, help="Install only the library, and leave main.py alone.")
@click.option("--no-screen", is_flag=True, help="Leave the board's screen dark.")
@click.option("--share", is_flag=True, help="Add this character to a board that has another.")
@click.option("--reclaim", is_flag=True, help="Take the board from the others, saving their data.")
@click.option("--uninstall", is_flag=True, help="Unpair. For the last character, remove the code.")
@yes_option
@shared_options
def install(
    no_main: bool, no_screen: bool, share: bool, reclaim: bool, uninstall: bool, yes: bool
) -> None:
    """Put the store on a board, pair it and fill it. Run it again to upgrade."""
    from ..install.installer import Choices, Installer, Owner  # mpremote is slow to import

    if uninstall and (no_main or no_screen or share or reclaim):
        raise click.UsageError(
            "--uninstall goes with none of --no-main, --no-screen, --share and --reclaim."
        )
    if share and reclaim:
        raise click.UsageError("--share keeps the board's characters, and --reclaim removes them.")
    settings = options.settings(asks_board=not (share or reclaim), only_looks=True)
    owner = Owner(say, partial(agrees, yes=yes), partial(accepts_stranger, yes=yes), progress_bar)
    installer = Installer(settings, owner)
    others: Others = "share" if share else "reclaim" if reclaim else "leave alone"
    if uninstall:
        installer.uninstall()
    elif installer.install(Choices(not no_main, not no_screen, others)):
        say(_claude_setup(settings))


def _claude_setup(settings: Settings) -> str:
    command = str(Path(sysconfig.get_path("scripts")) / "relations-mcp")
    known = {
        "PETIT_DATA_DIR": str(settings.data_dir),
        "CHARACTERS_DIR": str(settings.characters_dir),
        "RELATIONS_PATH": str(settings.copy_path),
        "OWNER_ID": settings.owner_id,
        "OWNER_NAME": owner_in(os.environ)[1],
        "RELATIONS_READ_BUDGET": str(settings.read_budget),
    }
    # A server inherits almost no environment, so what is set here has to be spelt out.
    env = {"CHARACTER_ID": settings.character}
    env |= {name: value for name, value in known.items() if os.environ.get(name)}
    flags = [word for name, value in env.items() for word in ("-e", f"{name}={value}")]
    entry = {"mcpServers": {"relations": {"command": command, "env": env}}}
    # With the command ahead of the -e flags it needs no `--`, which PowerShell would swallow.
    line = shell_line(["claude", "mcp", "add", "-s", "user", "relations", command, *flags])
    return (
        f"\nTo give it to Claude Code in every folder, run\n\n{line}\n\n"
        "If you have several characters, put this in the .mcp.json of this one's folder instead:"
        f"\n\n{json.dumps(entry, indent=2, ensure_ascii=False)}"
    )
