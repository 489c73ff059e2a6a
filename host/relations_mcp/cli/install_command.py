"""`relations install`."""

import json
import os
from functools import partial

import click

from ..install.occupants import Others
from ..model.household import USUAL_ID
from ..service.household import remembered_owner
from ..settings import Settings, shell_line
from ..setup.entry import NAME, locating, server_program
from ..setup.findings import examine_claude
from ..setup.places import Places
from . import options
from .options import accepts_stranger, check_name, household_option, shared_options, yes_option
from .terminal import agrees, progress_bar, say


@click.command()
@click.option("--no-main", is_flag=True, help="Install only the library, and leave main.py alone.")
@click.option("--no-screen", is_flag=True, help="Leave the board's screen dark.")
@click.option("--share", is_flag=True, help="Add this character to a board that has another.")
@click.option("--reclaim", is_flag=True, help="Take the board from the others, saving their data.")
@click.option("--uninstall", is_flag=True, help="Unpair. For the last character, remove the code.")
@click.option("--erase", is_flag=True, help="With --uninstall: delete the memory from the board.")
@household_option
@yes_option
@shared_options
def install(
    no_main: bool,
    no_screen: bool,
    share: bool,
    reclaim: bool,
    uninstall: bool,
    erase: bool,
    household: bool,
    yes: bool,
) -> None:
    """Put the store on a board, pair it and fill it. Run it again to upgrade."""
    from ..install.installer import Choices, Dialogue, Installer  # mpremote is slow to import

    if uninstall and (no_main or no_screen or share or reclaim):
        raise click.UsageError(
            "--uninstall goes with none of --no-main, --no-screen, --share and --reclaim."
        )
    if erase and not uninstall:
        raise click.UsageError("--erase goes with --uninstall.")
    if share and reclaim:
        raise click.UsageError("--share keeps the board's characters, and --reclaim removes them.")
    if household and reclaim:
        raise click.UsageError("Take the board for one character with --reclaim, then --household.")
    if household:
        members = options.household(only_looks=True)
    else:
        members = [options.settings(asks_board=not (share or reclaim), only_looks=True)]
        check_name(members[0], may_make_it=not uninstall)
    ask = partial(agrees, yes=yes)
    installer = Installer(
        members, Dialogue(say, ask, partial(accepts_stranger, yes=yes), progress_bar)
    )
    others: Others = "leave alone"
    if share:
        others = "share"
    elif reclaim:
        others = "reclaim"
    if erase:
        installer.erase()
    elif uninstall:
        installer.uninstall()
    elif installer.install(Choices(not no_main, not no_screen, others)):
        _say_how_claude_gets_it(members)


def _say_how_claude_gets_it(members: list[Settings]) -> None:
    places = Places(options.environment())
    if len(members) == 1 and not places.is_petit_home:
        say(_by_hand(members[0]))
    elif not places.is_petit_home or any(examine_claude(one, places).problems for one in members):
        say("\nTo give it to Claude, run `relations setup`.")


def _by_hand(settings: Settings) -> str:
    # A server inherits almost no environment, so what is set here has to be spelt out.
    env = locating(settings)
    env.pop("RELATIONS_PORT", None)  # the pairing finds the board under any name
    owner = settings.given_owner.or_else(remembered_owner(settings))
    if owner.id != USUAL_ID or settings.given_owner.id:
        env["OWNER_ID"] = owner.id
    if owner.name:
        env["OWNER_NAME"] = owner.name
    if os.environ.get("RELATIONS_READ_BUDGET"):
        env["RELATIONS_READ_BUDGET"] = str(settings.read_budget)
    command, *arguments = server_program()
    entry = {"command": command, **({"args": arguments} if arguments else {}), "env": env}
    flags = [word for name, value in env.items() for word in ("-e", f"{name}={value}")]
    # With the command ahead of the -e flags it needs no `--`, which PowerShell would swallow.
    words = [*flags, "--", command, *arguments] if arguments else [command, *flags]
    line = shell_line(["claude", "mcp", "add", "-s", "user", NAME, *words])
    return (
        "\n`relations setup` gives it to Claude and allows its tools. To do it by hand, run"
        f"\n\n{line}\n\n"
        "If you have several characters, put this in the .mcp.json of this one's folder instead:"
        f"\n\n{json.dumps({'mcpServers': {NAME: entry}}, indent=2, ensure_ascii=False)}"
    )
