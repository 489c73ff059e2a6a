"""Acts out stories with a release's own code, a day for each step, and so makes its homes.

It runs as a script, with that release on its path. Standard input has the steps by folder.
"""

import json
import shutil
import sys
import time
from importlib import import_module
from pathlib import Path

from click.testing import CliRunner

DAY = 24 * 60 * 60


class Story:
    def __init__(self, folder, start):
        self.folder = folder
        self.copy = folder / "data" / "characters" / "petit" / "data" / "relations.json"
        self.env = {"PETIT_DATA_DIR": str(folder / "data"), "CHARACTER_ID": "petit"}
        self.now = start
        time.time = lambda: self.now
        self.copy.parent.mkdir(parents=True)
        self.keep(10_000)

    def act_out(self, steps):
        for action, *arguments in steps:
            getattr(self, action)(*arguments)
            self.now += DAY

    def attempt(self, *words):
        cli = import_module("relations_mcp.cli.main").relations
        return CliRunner().invoke(cli, words, env=self.env, catch_exceptions=False)

    def run(self, *words):
        result = self.attempt(*words)
        assert result.exit_code == 0, (words, result.output)
        return result.stdout

    def write(self, store):
        self.copy.write_text(json.dumps(store, indent=2, ensure_ascii=False), "utf-8")
        self.run("show")

    def edit(self, target, values):
        store = json.loads(self.copy.read_bytes())
        self.write(store | {target: store.get(target, {}) | values})

    def rename(self, old, new):
        store = json.loads(self.copy.read_bytes())
        self.write({new if target == old else target: entry for target, entry in store.items()})

    def back_up(self):
        shutil.copy(self.copy, self.folder / "backup.json")

    def keep(self, changes):
        import_module("relations_mcp.disk.history").MAX_CHANGES = changes

    def pair(self):
        """As `install` does, but with the simulator that lives beside the host copy."""
        module = import_module("relations_mcp.relations")
        settings = module.Settings.from_environment(self.env)
        module.Relations(settings, "CLI", None).pair(module.Pairing("sim"))
        self.run("sync")

    def unplug(self):
        self.env["RELATIONS_PORT"] = str(self.folder / "no-such-port")

    def ask(self, name, *words):
        """Keeps the answer. A copy of the home is asked, since a read may write too."""
        twin = self.folder / "twin"
        shutil.copytree(self.folder / "data", twin)
        self.env["PETIT_DATA_DIR"] = str(twin)
        (self.folder / f"{name}.json").write_text(self.run(*words, "--json"), "utf-8")
        self.env["PETIT_DATA_DIR"] = str(self.folder / "data")
        shutil.rmtree(twin)


if __name__ == "__main__":
    for folder, steps in json.load(sys.stdin).items():
        Story(Path(folder), start=int(sys.argv[1])).act_out(steps)
