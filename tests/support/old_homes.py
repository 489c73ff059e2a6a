"""Homes that the releases wrote, made by running them."""

import json
import os
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

from . import released
from .dates import DAY
from .home import Home

RELEASES = (released.FIRST, released.SECOND, released.THIRD)
START = 1_700_000_000


def day_of_step(number):
    return date.fromtimestamp(START + number * DAY).isoformat()


class OldHome:
    def __init__(self, folder, release, steps):
        self.folder = folder
        self.release = release
        self.steps = steps
        self.backup = folder / "backup.json"

    def answer(self, name):
        """What the release itself said."""
        return json.loads((self.folder / f"{name}.json").read_bytes())

    def copied_to(self, folder):
        shutil.copytree(self.folder / "data", folder)
        return Home(folder)


def made_by(release, folder, **stories):
    """A home for each story. storyteller.py has the steps that they may take."""
    code = released.unpack(folder / "code", release)
    path = os.pathsep.join(str(code / part) for part in ("device", "host"))
    ours = ("CHARACTER", "PETIT_", "RELATIONS_", "OWNER_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    done = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("storyteller.py"), str(START)],
        input=json.dumps({str(folder / name): steps for name, steps in stories.items()}),
        env=env | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return {name: OldHome(folder / name, release, steps) for name, steps in stories.items()}
