"""`relations install`."""

import json
import os
import sysconfig
from pathlib import Path

import click

from ..settings import Settings, owner_in, shell_line
from . import options
from .options import shared_options, yes_option
from .terminal import agrees, progress_bar, say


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
