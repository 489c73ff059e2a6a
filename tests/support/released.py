"""The releases' own code, out of git, to hold both promises against."""

import io
import os
import subprocess
import sys
import tarfile

import pytest

from .micropython import ROOT

FIRST = "b46b981"
SECOND = "8bf4e73"
THIRD = "c10718e"


def unpack(folder, commit):
    done = subprocess.run(
        ["git", "archive", commit, "device", "host"], cwd=ROOT, capture_output=True
    )
    if done.returncode:
        pytest.skip("needs a git checkout with its history")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


def cli(folder, home, *words):
    """The command line of that release's `relations`, and its environment."""
    path = os.pathsep.join(str(folder / part) for part in ("device", "host"))
    command = [sys.executable, "-m", "relations_mcp.cli", *map(str, words)]
    return {
        "args": command,
        "env": home.process_env | {"PYTHONPATH": path},
        "cwd": folder,
        "text": True,
    }
