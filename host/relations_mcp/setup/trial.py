"""Starts an entry as Claude would under cron, to see what it tells the character."""

import os
import sys
from collections.abc import Mapping
from tempfile import TemporaryFile

import anyio
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client

from ..model.errors import RelationsError
from ..model.text import clip
from .entry import ServerEntry, command_of, expanded, variables_of

_SECONDS = 30
_CRONS_PATH = "/usr/bin:/bin"


def instructions_of(entry: ServerEntry, environ: Mapping[str, str]) -> str:
    """No tool is called, so it makes no file, and leaves the board as it is."""
    command, *arguments = command_of(entry)
    path = os.environ["PATH"] if sys.platform == "win32" else _CRONS_PATH
    env = {"PATH": path} | expanded(variables_of(entry), environ)
    server = StdioServerParameters(command=command, args=arguments, env=env)
    with TemporaryFile("w+", errors="replace") as log:

        async def start() -> str:
            with anyio.fail_after(_SECONDS):
                async with Client(stdio_client(server, errlog=log)) as client:
                    return client.instructions or ""

        try:
            return anyio.run(start)
        except (OSError, MCPError, ExceptionGroup) as error:
            log.seek(0)
            last_words = log.read().strip().rpartition("\n")[2] or repr(error)
            raise RelationsError(f"{command} did not start: {clip(last_words, 300)}") from error
