"""Stores, history and status as tables."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ..model.entry import PRIVATE, PROFILE, STAMP, Stores, as_list, entry_of
from ..model.event import HistoryLine
from ..model.text import clip, counted
from ..model.version import Entries
from ..service.read import Outdated
from .terminal import legible

ITEMS_IN_OVERVIEW = 5

_BAR_CELLS = 10
_SPARKS = "▁▂▃▄▅▆▇█"
_SPARKLINE_LENGTH = 60


def heading(character: str) -> Text:
    return _text(f"{character} holds", "underline")


def targets(
    store: Entries,
    most_items: int | None,
    withheld: Mapping[str, int] = {},
    outdated: Outdated | None = None,
) -> Iterator[RenderableType]:
    """`withheld` counts the private items that have been taken out of the store."""
    outdated = outdated or Outdated(set(), set())
    for target in store:
        entry = entry_of(store, target) or {}
        closeness = _closeness(entry.get("closeness"))
        head = _text(target, "bold")
        if target in outdated.dead:
            head.append(" (has died)")
        if closeness is not None:
            head.append_text(_bar(closeness))
        if STAMP in entry:
            head.append_text(_text(f"  {_minute(entry[STAMP])}", "dim"))
        fields = Table.grid(padding=(0, 2, 0, 0))
        fields.add_column(style="dim", overflow="fold")
        fields.add_column(overflow="fold")
        for name, value in entry.items():
            if name != STAMP and (name != "closeness" or closeness is None):
                most = None if name in ("pinned", PROFILE) else most_items
                past = {text for its, text in outdated.values if (its, name) == (target, PROFILE)}
                fields.add_row(_text(f"  {name}"), _field(value, most, past))
        if count := withheld.get(target):
            fields.add_row(_text(f"  {PRIVATE}"), _withheld(count))
        yield from (head, fields, "") if fields.row_count else (head, "")


def who_feels_what(stores: Stores) -> Table:
    """A row for each target and a column for each character: homes have few characters."""
    table = _table("about", *stores)
    subjects = (name if t == "self" else t for name, store in stores.items() for t in store)
    for subject in dict.fromkeys(subjects):
        cells = []
        for name, store in stores.items():
            target = "self" if subject == name and "self" in store else subject
            entry = entry_of(store, target) or {}
            closeness = _closeness(entry.get("closeness"))
            parts = [] if closeness is None else [_text(f"{closeness:.2f}", "magenta")]
            if entry.get("feeling"):
                parts.append(_text(clip(_plain(entry["feeling"]), 40)))
            cells.append(Text(" ").join(parts) if parts else Text("-", "dim"))
        table.add_row(_text(subject, "bold"), *cells)
    return table


def closest(items: list[dict[str, Any]]) -> Table:
    table = _table("whose", "target", "field", "item", "learned")
    for item in items:
        cells = [item[key] for key in ("character", "target_id", "field", "text")]
        table.add_row(*map(_text, cells), _text(_minute(item.get("learned_at", "")), "dim"))
    return table


def changes(events: list[HistoryLine]) -> Table:
    is_dated = all("change_id" in event for event in events)
    table = _table(*["id", "when", "source"] * is_dated, "target", "field", "change")
    for event in events:
        dated = [event["change_id"], _minute(event["at"]), event["source"]] if is_dated else []
        cells = [*dated, event["target_id"], event.get("field", "")]
        table.add_row(*map(_text, cells), _change(event))
    return table


def sparklines(events: list[HistoryLine]) -> Iterator[Text]:
    """Closeness over time for each target. `events` are newest first."""
    series: dict[str, list[float]] = {}
    for event in reversed(events):
        if event.get("field") == "closeness":
            values = series.setdefault(event["target_id"], [])
            for key in ("new",) if values else ("old", "new"):
                if (closeness := _closeness(event.get(key))) is not None:
                    values.append(closeness)
    for target, values in series.items():
        if values := values[-_SPARKLINE_LENGTH:]:
            sparks = "".join(_SPARKS[round(_unit(value) * (len(_SPARKS) - 1))] for value in values)
            span = f"  {values[0]:.2f} → {values[-1]:.2f}"
            yield Text.assemble(_text(target, "bold"), " closeness  ", (sparks, "magenta"), span)


def _table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(_text(header), overflow="fold", no_wrap=header in ("id", "when"))
    return table


def _plain(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return legible(text).replace("\n", "\\n")  # or a text could pose as a row of its own


def _text(value: Any, style: str = "") -> Text:
    return Text(_plain(value), style)


def _withheld(count: int) -> Text:
    return Text(f"({counted(count, 'item')} told in confidence)", "dim")


def _minute(stamp: Any) -> str:
    return _plain(stamp)[:16].replace("T", " ")


def _closeness(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None


def _unit(value: float) -> float:
    return max(0.0, min(1.0, value))


def _bar(closeness: float) -> Text:
    filled = round(_unit(closeness) * _BAR_CELLS)
    empty = "░" * (_BAR_CELLS - filled)
    return Text.assemble("  ", ("█" * filled, "magenta"), (empty, "dim"), f" {closeness:.2f}")


def _field(value: Any, most_items: int | None, past: set[str]) -> Text:
    if not isinstance(value, list):
        return _text(value)
    shown = value[-most_items:] if most_items else value
    lines = [
        _text(f"no longer so: {item}", "dim") if str(item) in past else _text(item)
        for item in shown
    ]
    if len(shown) < len(value):
        lines.insert(0, Text(f"({len(value) - len(shown)} older)", "dim"))
    return Text("\n").join(lines)


def _change(event: HistoryLine) -> Text:
    old, new = event.get("old"), event.get("new")
    removed, added = event.get("removed", []), event.get("added", [])
    lines = []
    if all(value is None or isinstance(value, list) for value in (old, new)):
        removed, added = removed or old or [], added or new or []
    elif old is None or new is None:
        removed = as_list(old)
        added = as_list(new)
    else:
        lines.append(_text(f"{_plain(old)} → {_plain(new)}"))
    lines += [_text(f"- {_plain(item)}", "red") for item in removed]
    lines += [_text(f"+ {_plain(item)}", "green") for item in added]
    if "lost_in_conflict" in event:
        lines.append(_text(f"lost in a conflict: {_plain(event['lost_in_conflict'])}", "yellow"))
    if "private_items" in event:
        lines.append(_withheld(event["private_items"]))
    if not lines:
        lines.append(_text(event.get("target_was", "(empty)"), "dim"))
    for key in sorted(event.keys() & {"merged_from", "merged_into"}):
        lines.append(_text(f"({key.replace('_', ' ')} {event[key]})", "dim"))
    if "undoes" in event:
        lines.append(Text(f"(undoes {event['undoes']})", "dim"))
    return Text("\n").join(lines)
