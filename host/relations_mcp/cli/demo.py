"""`relations demo`: the real server and a real MCP client, against the simulator."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import anyio
import click

from relations_sim.ports import running

from ..language import terminal_language
from ..model.audience import Audience
from ..model.errors import RelationsError
from .page_command import scope_of, serve_page
from .terminal import say

_CALLS: list[tuple[str, dict[str, Any]]] = [
    ("update_relation", {"target_id": "owner", "important": ["誕生日は3月"], "closeness": 0.8}),
    (
        "update_relation",
        {"target_id": "owner", "remove": ["誕生日は３月"], "important": ["誕生日は2月"]},
    ),
    ("update_relation", {"target_id": "self", "likes": ["イヌの動画", "雨の音"]}),
    ("get_relations", {"query": "いぬ"}),
]


@click.command()
@click.option("--page", is_flag=True, help="Serve the owner's page for a made-up household.")
@click.option("--lang", type=click.Choice(["ja", "en"]), help="The household's, with --page.")
@click.option("--listen", metavar="HOST:PORT", help="With --page, as for `relations page`.")
def demo(page: bool, lang: str | None, listen: str | None) -> None:
    """Show tool calls, frames and the file on flash. Needs no board, and touches no data."""
    if page:
        _show_page(lang, listen)
    elif lang or listen:
        raise click.UsageError("--lang and --listen go with --page.")
    else:
        _show_calls()


def _show_page(lang: str | None, listen: str | None) -> None:
    from ..page.access import RunToken
    from ..page.demo_home import make_demo_home

    lang = lang or terminal_language()  # the household's words and the page's are to agree
    with tempfile.TemporaryDirectory() as name:
        environ = make_demo_home(Path(name), lang)
        scope = scope_of(environ, Audience.ONLOOKER)
        serve_page(scope, RunToken(), lang, listen, opens_browser=sys.stdout.isatty())


def _show_calls() -> None:
    with tempfile.TemporaryDirectory() as name, running(Path(name) / "flash") as simulator:
        board, data = simulator.board, Path(name) / "data"
        say(f"A simulated board is on {simulator.port}. #> goes to it, and #< comes back.")
        board.on_frame = lambda frame: click.secho(f"    {frame.decode().rstrip()}", dim=True)
        env = {"PETIT_DATA_DIR": str(data), "CHARACTER_ID": "petit"}
        anyio.run(_call_tools, env | {"RELATIONS_PORT": simulator.port})
        on_flash = board.file.read_bytes()
        click.secho("\nrelations.json on the simulated flash", bold=True)
        say(on_flash.decode())
        if on_flash != (data / "characters/petit/data/relations.json").read_bytes():
            raise RelationsError("The host copy differs from the board's file.")
        say(f"\nThe host copy is the same {len(on_flash)} bytes.")


async def _call_tools(env: dict[str, str]) -> None:
    from mcp import Client, StdioServerParameters, types  # half a second that others don't pay

    server = StdioServerParameters(
        command=sys.executable, args=["-m", "relations_mcp.server"], env=env
    )
    async with Client(server) as client:
        for tool, arguments in _CALLS:
            click.secho(f"\n{tool} {json.dumps(arguments, ensure_ascii=False)}", bold=True)
            for block in (await client.call_tool(tool, arguments)).content:
                if isinstance(block, types.TextContent):
                    say(block.text)
