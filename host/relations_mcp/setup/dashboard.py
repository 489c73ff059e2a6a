"""The file that puts the read-only page in the menu of the Petit's dashboard."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import NamedTuple


class Extension(NamedTuple):
    name: str  # of its file, in the dashboard's app_extensions/
    text: str


def extension(command: Sequence[str], environ: Mapping[str, str]) -> Extension:
    """`command` runs `relations` by absolute path, for the dashboard has none of our packages.
    `environ` is what it needs beside the dashboard's data folder."""
    source = files(__package__).joinpath("dashboard_extension.py.in").read_text("utf-8")
    text = Template(source).substitute(command=ascii(list(command)), environ=ascii(dict(environ)))
    return Extension("relations_page.py", text)
