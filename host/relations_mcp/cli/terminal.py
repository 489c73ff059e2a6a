"""Printing. Stored text is never markup, and never reaches the terminal as an escape."""

import codecs
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click
from rich.console import Console, RenderableType
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from ..language import _
from ..model.notices import Notice
from ..model.unseen import escaped, visible
from ..service.calls import Outcome

# Control characters, and those that reorder or break a line.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PIPE_WIDTH = 10_000  # so that a pipe gets whole lines
_PLAIN_BARS = str.maketrans("█░▁▂▃▄▅▆▇", "#._,-~=+*")

LEGACY_FALLBACK = "relations"  # the error handler for an output encoding such as cp932


def _fall_back(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(_PLAIN_BARS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


codecs.register_error(LEGACY_FALLBACK, _fall_back)


def inert(text: str) -> str:
    """With anything active or unseen spelt as a JSON escape, so JSON stays what it was."""
    return escaped(_without_active(text))


def legible(text: str) -> str:
    """For prose and tables, where unseen text is spelt out for the owner to read."""
    if text.isascii() and text.isprintable():
        return text
    return visible(_without_active(text))


def _without_active(text: str) -> str:
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(text: str) -> None:
    click.echo(legible(text))


def warn(notices: Iterable[Notice | str]) -> None:
    for notice in notices:
        click.echo(legible(str(notice)), err=True)


def say_json(value: Any) -> None:
    say_json_text(json.dumps(value, indent=2, ensure_ascii=False))


def say_json_text(text: str) -> None:
    """A pipe gets the same JSON in ASCII: PowerShell decodes it by whatever code page it has."""
    if not sys.stdout.isatty():
        text = _NOT_ASCII.sub(lambda match: json.dumps(match[0])[1:-1], text)
    click.echo(inert(text).encode(errors="backslashreplace"))


def draw(*parts: RenderableType) -> None:
    width = None if sys.stdout.isatty() else _PIPE_WIDTH
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as capture:
        for part in parts:
            console.print(part)
    sys.stdout.write("".join(line.rstrip(" ") + "\n" for line in capture.get().splitlines()))


def agrees(question: str, yes: bool) -> bool:
    if yes:
        return True
    try:
        return click.confirm(legible(question), err=True)
    except click.Abort:
        raise click.ClickException(
            _("No answer, so nothing was changed. Scripts use --yes.")
        ) from None


@contextmanager
def progress_bar(label: str, size: int) -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    columns = TextColumn(label), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=size)
        yield lambda done: bar.update(task, completed=done)


def report_presence(outcome: Outcome[tuple[str, bool]], key: str, text: str, as_json: bool) -> None:
    """For a command that fails if what it was to delete is not there."""
    warn(outcome.notices)
    target, was_there = outcome.value
    if as_json:
        say_json({"target_id": target, key: was_there})
    else:
        say(text)
    sys.exit(0 if was_there else 1)
