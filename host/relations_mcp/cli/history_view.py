"""History as aligned lines. A rich Table would take seconds over a year's changes."""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

import click
from rich.cells import cell_len, chop_cells

from ..model.audience import Audience
from ..model.event import Event, HistoryLine
from ..model.store import as_list
from .views import closeness_in, plain, withheld_items, within_unit

_OF_THE_EVENT = ("change_id", "at", "source")
_TO_THE_MINUTE = len("2027-03-01T08:30")
_GAP = "  "
_WIDEST_COLUMN = 24  # a longer id pushes its own row aside, and no other
_NARROWEST_CHANGE = 20
_SPARKS = "▁▂▃▄▅▆▇█"
_SPARKLINE_LENGTH = 60


class _Line(NamedTuple):
    text: str
    colour: str | None = None


def lines_of(
    event: Event | None, audience: Audience, *, is_dated: bool = True
) -> list[HistoryLine]:
    lines = event.lines(audience) if event else []
    if is_dated:
        return lines
    return [{key: line[key] for key in line if key not in _OF_THE_EVENT} for line in lines]


def draw_changes(lines: list[HistoryLine]) -> None:
    is_dated = all("change_id" in line for line in lines)
    headers = [*["id", "when", "source"] * is_dated, "target", "field"]
    legible = cache(plain)  # few ids and fields stand in many rows
    rows = [headers, *(_cells(line, is_dated, legible) for line in lines)]
    widths = [
        min(_WIDEST_COLUMN, max(map(cell_len, set(cells)))) for cells in zip(*rows, strict=True)
    ]
    indent = " " * sum(width + len(_GAP) for width in widths)
    is_a_terminal = sys.stdout.isatty()
    room = max(_NARROWEST_CHANGE, shutil.get_terminal_size().columns - len(indent))
    changes = [[_Line("change")], *map(_change, lines)]
    padded = cache(_padded)
    printed = []
    for cells, change in zip(rows, changes, strict=True):
        head = "".join(map(padded, cells, widths))
        parts = _wrapped_in_colour(change, room) if is_a_terminal else (c.text for c in change)
        printed += [start + part for start, part in zip_longest([head], parts, fillvalue=indent)]
    click.echo("\n".join(printed))


def draw_sparklines(lines: list[HistoryLine]) -> None:
    """Closeness over time for each target. `lines` are newest first."""
    series: dict[str, list[float]] = {}
    for line in reversed(lines):
        if line.get("field") == "closeness":
            values = series.setdefault(line["target_id"], [])
            for key in ("new",) if values else ("old", "new"):
                if (closeness := closeness_in(line.get(key))) is not None:
                    values.append(closeness)
    for target, values in series.items():
        if values := values[-_SPARKLINE_LENGTH:]:
            sparks = "".join(_SPARKS[round(within_unit(v) * (len(_SPARKS) - 1))] for v in values)
            name = click.style(plain(target), bold=True)
            span = f"{values[0]:.2f} → {values[-1]:.2f}"
            click.echo(f"{name} closeness  {click.style(sparks, 'magenta')}  {span}")


def _cells(line: HistoryLine, is_dated: bool, legible: Callable[[str], str]) -> list[str]:
    cells = [legible(line["target_id"]), legible(line.get("field", ""))]
    if not is_dated:
        return cells
    minute = line["at"][:_TO_THE_MINUTE].replace("T", " ")
    return [str(line["change_id"]), minute, line["source"], *cells]


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text)) + _GAP


def _wrapped_in_colour(lines: list[_Line], room: int) -> Iterator[str]:
    for text, colour in lines:
        yield from (click.style(part, colour) for part in chop_cells(text, room) or [""])


def _change(line: HistoryLine) -> list[_Line]:
    old, new = line.get("old"), line.get("new")
    removed: list[Any] = line.get("removed", [])
    added: list[Any] = line.get("added", [])
    shown = []
    if old is None or new is None or (isinstance(old, list) and isinstance(new, list)):
        removed = removed or as_list(old)
        added = added or as_list(new)
    else:
        shown.append(_Line(f"{plain(old)} → {plain(new)}"))
    shown += [_Line(f"- {plain(item)}", "red") for item in removed]
    shown += [_Line(f"+ {plain(item)}", "green") for item in added]
    shown += [_Line(f"confirmed: {plain(item)}") for item in line.get("confirmed", [])]
    if "lost_in_conflict" in line:
        shown.append(_Line(f"lost in a conflict: {plain(line['lost_in_conflict'])}", "yellow"))
    if "private_items" in line:
        shown.append(_Line(withheld_items(line["private_items"])))
    if not shown:
        shown.append(_Line(line.get("target_was", "(empty)")))
    for key in sorted(line.keys() & {"merged_from", "merged_into"}):
        shown.append(_Line(f"({key.replace('_', ' ')} {plain(line[key])})"))
    if "undoes" in line:
        shown.append(_Line(f"(undoes {line['undoes']})"))
    return shown
