"""A data folder with one character in it, and ways to use it as its users do."""

import json
import os
import sys
from pathlib import Path

import anyio
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from relations_mcp.board.policy import BoardPolicy
from relations_mcp.board.port import open_port
from relations_mcp.cli.main import relations as cli
from relations_mcp.model.update import Update
from relations_mcp.server.main import build
from relations_mcp.service.relations import Relations
from relations_mcp.settings import Settings
from relations_mcp.storage.files import Files

from .wire import Traffic

SCRIPTS = Path(sys.executable).parent


def canonical(store):
    return json.dumps(store, indent=2, ensure_ascii=False).encode()


def unstamped(store):
    return {t: {k: v for k, v in entry.items() if k != "updated_at"} for t, entry in store.items()}


def files_holding(text, *folders):
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in paths if text.encode() in path.read_bytes()]


def said(outcome):
    return "\n".join(map(str, outcome.notices))


class Home:
    def __init__(self, folder, character="petit"):
        self.folder = folder
        self.env = {"PETIT_DATA_DIR": str(folder), "CHARACTER_ID": character}
        self.copy = folder / "characters" / character / "data" / "relations.json"
        self.port = None
        self.traffic = None

    @property
    def files(self):
        return Files(self.copy)

    def plug(self, port):
        """Connect `relations` to a port object, in place of a named port."""
        self.port, self.traffic = port, Traffic(port)
        self.env["RELATIONS_PORT"] = port.name
        return port

    @property
    def relations(self):
        return self.relations_on(BoardPolicy())

    def relations_on(self, terms):
        return Relations(Settings.from_environment(self.env), "Claude", terms, self._connect)

    def _connect(self, name, sim_flash):
        if not self.port:
            return open_port(name, sim_flash)
        getattr(self.port, "check_plugged_in", lambda: None)()
        return self.traffic

    def update(self, target="owner", **values):
        """Returns the notices, as `read` does."""
        return said(self.relations.update(Update(target, **values)))

    def read(self):
        return said(self.relations.read())

    def sync(self, accepts_stranger=lambda question: True):
        return said(self.relations.sync(accepts_stranger))

    def history(self, target=None, field=None):
        return self.relations.history(target, field, None).value.events

    @property
    def store(self):
        return json.loads(self.copy.read_bytes())

    @property
    def likes(self):
        return self.store["owner"]["likes"]

    def write(self, content):
        self.copy.parent.mkdir(parents=True, exist_ok=True)
        self.copy.write_bytes(content if isinstance(content, bytes) else canonical(content))

    def set_aside(self, kind="*"):
        return sorted(self.files.aside.glob(f"{kind}-*"))

    def snapshot(self):
        paths = [path for path in self.folder.rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    def session(self, use, *, over_stdio=False):
        """Run `use(client)` with a real MCP client."""
        command = str(SCRIPTS / "relations-mcp")
        server = StdioServerParameters(command=command, env=self.env) if over_stdio else None

        async def run():
            async with Client(server or build(self.env)) as client:
                return await use(client)

        return anyio.run(run)

    def call(self, tool, **arguments):
        return text_of(self.session(lambda client: client.call_tool(tool, arguments)))

    def refusal(self, tool, **arguments):
        result = self.session(lambda client: client.call_tool(tool, arguments))
        assert result.is_error, result
        return result.content[0].text

    def get(self, **arguments):
        return json.loads(self.call("get_relations", **arguments))

    def cli(self, *words, input=None, status=0):
        result = CliRunner().invoke(
            cli, list(map(str, words)), input=input, env=self.env, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    @property
    def process_env(self):
        return {**os.environ, **self.env}


def text_of(result):
    assert not result.is_error, result.content
    assert result.structured_content == {"result": result.content[0].text}
    return result.content[0].text
