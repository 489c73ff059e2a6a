"""The MCP server on stdio.

It builds on the SDK's low-level server, because the high-level one reinterprets arguments before
a tool sees them: it would parse `notes: "null"`, and drop a misspelt name in silence.
"""

import argparse
import logging
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cache, partial
from typing import Any

import anyio
from anyio.to_thread import run_sync
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from .. import __version__
from ..model.errors import RelationsError
from ..model.household import USUAL_ID, Owner
from ..model.text import clip, sendable
from ..service.board_access import USUAL_POLICY, frames_shown
from ..service.household import remembered_owner
from ..service.reader import Reader
from ..service.relations import Relations
from ..settings import Settings
from . import resources
from .instructions import INSTRUCTIONS, instructions_for
from .tools import TOOLS
from .tools.tool import Tool, for_owner

_RESULT = {"type": "object", "properties": {"result": {"type": "string"}}, "required": ["result"]}
_UNKNOWN_OWNER = Owner(USUAL_ID, "the human owner")

# Claude Code would hide these behind a search for tools, which costs a character one of few turns.
_NEVER_DEFERRED = ("get_relations", "update_relation")


def build(environ: Mapping[str, str]) -> Server[Any]:
    """With bad settings it still starts, so that each call can tell Claude what is wrong."""

    settings = cache(partial(Settings.from_environment, environ))
    reader = Reader()

    def relations() -> Relations:
        # A new one for each call, since the copy may have become a symlink meanwhile.
        return Relations(settings(), "Claude", USUAL_POLICY, reader=reader)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        owner = await run_sync(_owner, settings)
        return types.ListToolsResult(tools=[_listed(*named, owner) for named in TOOLS.items()])

    async def call_tool(
        context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if not (tool := TOOLS.get(params.name)):
            message = f"Unknown tool {clip(params.name, 80)!r}. The tools: {', '.join(TOOLS)}."
            raise MCPError(code=types.INVALID_PARAMS, message=message)
        try:
            call = tool.called_with(params.arguments or {})
            text = await run_sync(call.run, relations())
        except RelationsError as error:
            return types.CallToolResult(content=[_text(sendable(str(error)))], is_error=True)
        return types.CallToolResult(content=[_text(text)], structured_content={"result": text})

    async def list_resources(context: object, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[resources.STORE])

    async def list_templates(context: object, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[resources.TARGET])

    async def read_resource(
        context: object, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            contents = await run_sync(resources.read, relations(), params.uri)
        except RelationsError as error:
            raise MCPError(code=types.INVALID_PARAMS, message=sendable(str(error))) from error
        return types.ReadResourceResult(contents=[*contents])

    return Server(
        "relations-mcp",
        version=__version__,
        instructions=_instructions(settings),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )


def _instructions(settings: Callable[[], Settings]) -> str:
    try:
        return instructions_for(settings())
    except RelationsError:
        pass  # each call says what is wrong with the settings
    except Exception:  # without a brief, the character can still ask
        logging.getLogger(__name__).exception("The brief could not be made.")
    return INSTRUCTIONS


def _owner(settings: Callable[[], Settings]) -> Owner:
    """The board is asked only in a call, so on a new computer its owner is named after that."""
    try:
        known = settings().given_owner.or_else(remembered_owner(settings()))
        return known.or_else(_UNKNOWN_OWNER)
    except RelationsError:
        return _UNKNOWN_OWNER


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="relations-mcp",
        description="Serve a character's relations over MCP on stdio. Settings come from the "
        "environment: CHARACTER_ID, PETIT_DATA_DIR, RELATIONS_PORT and others.",
    )
    parser.add_argument("--port", help="the board's port, in place of RELATIONS_PORT")
    parser.add_argument("--verbose", action="store_true", help="show the frames on stderr")
    options = parser.parse_args()
    environ = {**os.environ, **({"RELATIONS_PORT": options.port} if options.port else {})}
    exit_code = 0
    try:
        Settings.from_environment(environ)
    except RelationsError as error:
        print(f"relations-mcp: {error}", file=sys.stderr)
        exit_code = 2
    with frames_shown(logging.StreamHandler()) if options.verbose else nullcontext():
        anyio.run(_serve, build(environ))
    sys.exit(exit_code)


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _listed(name: str, tool: type[Tool], owner: Owner) -> types.Tool:
    return types.Tool(
        name=name,
        title=tool.title,
        description=for_owner(tool.description, owner),
        input_schema=tool.input_schema(owner),
        output_schema=_RESULT,
        _meta={"anthropic/alwaysLoad": True} if name in _NEVER_DEFERRED else None,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.is_read_only,
            destructive_hint=not tool.is_read_only,
            idempotent_hint=tool.is_idempotent,
            open_world_hint=False,
        ),
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
