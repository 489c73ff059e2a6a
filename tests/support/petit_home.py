"""A Petit's home, laid out as its Docker kit and its dashboard have it."""

import json
from unittest import mock

from click.testing import CliRunner

from relations_mcp.cli.main import relations as cli

from .home import SCRIPTS, Home

SERVERS = """{
  "mcpServers": {
    "voice": {
      "command": "true",
      "args": ["--loud", "{[\\"]}"],
      "env": {"GAIN": "1.50", "あいさつ": "\\u304a\\u306f\\u3088\\u3046"}
    }
  }
}
"""
WRAPPER = str(SCRIPTS / "relations-claude")
ORIGINAL = {
    "command": "uv",
    "args": ["run", "--directory", "/src/m5-petit-relations", "relations-mcp"],
}


class PetitHome:
    def __init__(self, user_home):
        self.user = user_home
        self.folder = user_home / "petit_data"
        self.settings = user_home / ".claude" / "settings.json"
        self.shell = Home(self.folder)
        self.shell.env = {}
        self.cli = self.shell.cli
        self.petit = self.add("petit", "ぷち")
        self.sora = self.add("sora", "そら")

    def add(self, character, name):
        put(self.servers_path(character), SERVERS)
        put(self.servers_path(character).with_name("config.json"), {"display_name": name})
        return Home(self.folder, character)

    def servers_path(self, character="petit"):
        return self.folder / "characters" / character / "config" / "autonomous-mcp.json"

    def servers(self, character="petit"):
        return json.loads(self.servers_path(character).read_bytes())["mcpServers"]

    def variables(self, character="petit"):
        return self.servers(character)["relations"]["env"]

    def add_dashboard(self, parent=None, *, with_wrapper=True):
        """Returns its folder."""
        put(self.folder / "users.json", {"users": [{"id": "aki"}]})
        folder = (parent or self.user) / "m5-petit-app"
        folder.mkdir(parents=True)
        if with_wrapper:
            self.shell.env["CLAUDE_CLI_PATH"] = WRAPPER
        return folder

    def problems(self, character="petit"):
        """What `status` finds, by kind."""
        words = ["status", "--json", "--character", character]
        result = CliRunner().invoke(cli, words, env=self.shell.env, catch_exceptions=False)
        return {each["kind"]: each["message"] for each in json.loads(result.stdout)["problems"]}

    def setup(self, *flags, **keywords):
        return self.cli("setup", "--yes", *flags, **keywords)

    def contents(self):
        """Everything under the user's home folder, but the copies that setup keeps."""
        paths = [path for path in self.user.rglob("*") if ".bak" not in path.name]
        return {path: path.is_file() and path.read_bytes() for path in paths}


def on_a_terminal():
    """What `cli` is given as input then counts as typed."""
    return mock.patch("click.testing._NamedTextIOWrapper.isatty", lambda _: True)


def hooks_in(path):
    groups = json.loads(path.read_bytes()).get("hooks", {}) if path.exists() else {}
    return [hook for group in groups.get("UserPromptSubmit", []) for hook in group["hooks"]]


def put(path, content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2, ensure_ascii=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
