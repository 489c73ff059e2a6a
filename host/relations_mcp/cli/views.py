"""Stores as tables."""

import json
import math
from collections.abc import Container, Iterator, Mapping
from typing import Any

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ..model.store import PRIVATE, PROFILE, STAMP, Entries, Stores, entry_of
from ..model.text import clip, counted
from ..service.read import Outdated
from .terminal import legible

ITEMS_IN_OVERVIEW = 5

_BAR_CELLS = 10
_HAS_DIED = " (has died)"
_NO_LONGER = "no longer so: "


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
        closeness = closeness_in(entry.get("closeness"))
        head = _text(target, "bold")
        if target in outdated.dead:
            head.append(_HAS_DIED)
        if closeness is not None:
            head.append_text(_bar(closeness))
        if STAMP in entry:
            head.append_text(_text(f"  {minute(entry[STAMP])}", "dim"))
        fields = Table.grid(padding=(0, 2, 0, 0))
        fields.add_column(style="dim", overflow="fold")
        fields.add_column(overflow="fold")
        for name, value in entry.items():
            if name != STAMP and (name != "closeness" or closeness is None):
                most = None if name in ("pinned", PROFILE) else most_items
                past = {text for its, text in outdated.values if (its, name) == (target, PROFILE)}
                fields.add_row(_text(f"  {name}"), _field(value, most, past))
        if count := withheld.get(target):
            fields.add_row(_text(f"  {PRIVATE}"), _text(withheld_items(count), "dim"))
        yield from (head, fields, "") if fields.row_count else (head, "")


def who_feels_what(stores: Stores, dead: Container[str]) -> Table:
    """A row for each target and a column for each character: homes have few characters."""
    table = _table("about", *stores)
    subjects = (name if t == "self" else t for name, store in stores.items() for t in store)
    for subject in dict.fromkeys(subjects):
        cells = []
        for name, store in stores.items():
            target = "self" if subject == name and "self" in store else subject
            entry = entry_of(store, target) or {}
            closeness = closeness_in(entry.get("closeness"))
            parts = [] if closeness is None else [_text(f"{closeness:.2f}", "magenta")]
            if entry.get("feeling"):
                parts.append(_text(clip(plain(entry["feeling"]), 40)))
            cells.append(Text(" ").join(parts) if parts else Text("-", "dim"))
        title = subject + _HAS_DIED if subject in dead else subject
        table.add_row(_text(title, "bold"), *cells)
    return table


def closest(items: list[dict[str, Any]], outdated: Mapping[str, Outdated]) -> Table:
    """`outdated` is by character."""
    table = _table("whose", "target", "field", "item", "learned")
    for item in items:
        whose, target, field, text = (item[k] for k in ("character", "target_id", "field", "text"))
        is_past = field == PROFILE and (target, str(text)) in outdated[whose].values
        person = target + _HAS_DIED if target in outdated[whose].dead else target
        cells = [whose, person, field, f"{_NO_LONGER}{text}" if is_past else text]
        table.add_row(*map(_text, cells), _text(minute(item.get("learned_at", "")), "dim"))
    return table


def _table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(_text(header), overflow="fold", no_wrap=header in ("id", "when"))
    return table


def plain(value: Any) -> str:
    if isinstance(value, float):
        return str(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return legible(text).replace("\n", "\\n")  # or a text could pose as a row of its own


def _text(value: Any, style: str = "") -> Text:
    return Text(plain(value), style)


def withheld_items(count: int) -> str:
    return f"({counted(count, 'item')} told in confidence)"


def minute(stamp: Any) -> str:
    return plain(stamp)[:16].replace("T", " ")


def closeness_in(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None


def within_unit(value: float) -> float:
    return max(0.0, min(1.0, value))


def _bar(closeness: float) -> Text:
    filled = round(within_unit(closeness) * _BAR_CELLS)
    empty = "░" * (_BAR_CELLS - filled)
    return Text.assemble("  ", ("█" * filled, "magenta"), (empty, "dim"), f" {closeness:.2f}")


def _field(value: Any, most_items: int | None, past: set[str]) -> Text:
    if not isinstance(value, list):
        return _text(value)
    shown = value[-most_items:] if most_items else value
    lines = [
        _text(f"{_NO_LONGER}{item}", "dim") if str(item) in past else _text(item) for item in shown
    ]
    if len(shown) < len(value):
        lines.insert(0, Text(f"({len(value) - len(shown)} older)", "dim"))
    return Text("\n").join(lines)
