"""The replies of history, undo and forget."""

import json
from collections.abc import Sequence
from typing import Any

from ...model.audience import Audience
from ...model.event import Event, HistoryLine
from ...model.marks import fact_key
from ...model.notices import MOST_NOTICES, joined
from ...model.text import clip, counted
from ...recall.items import compact
from ..calls import Outcome
from ..history import Changes
from . import READ_LIMIT, UPDATE_LIMIT, with_notices

HISTORY_EVENTS = 200
_LONGEST_HISTORY_TEXT = 500
_LONGEST_HISTORY_LIST = 10


def forgotten(outcome: Outcome[tuple[str, bool]], items: Sequence[str] | None) -> str:
    target, was_there = outcome.value
    if not was_there:
        return with_notices(f"'{target}' not found", outcome)
    is_away = outcome.trouble and outcome.trouble.kind != "other-character"
    later = "\nThe board's file holds it until the next sync." if is_away else ""
    if items is None:
        return with_notices(f"forgot '{target}'{later}", outcome)
    count = counted(len(set(map(fact_key, items)) - {""}), "item")
    return with_notices(f"erased {count} from '{target}' and its history{later}", outcome)


def undone(outcome: Outcome[Event]) -> str:
    events = outcome.value.lines(Audience.CONFIDANT)
    lines = _event_lines(events, UPDATE_LIMIT - MOST_NOTICES - 100)
    if len(lines) < len(events):
        lines.append(f"and {len(events) - len(lines)} more")
    return with_notices("\n".join([f"undid change {outcome.value.undoes}", *lines]), outcome)


def history(outcome: Outcome[Changes], offset: int, limit: int) -> str:
    """Give it more than `limit` events if there are more."""
    events, nearest, notices = outcome.value.events, outcome.value.closest, joined(outcome.notices)
    lines = _event_lines((nearest or events)[:limit], READ_LIMIT - len(compact(notices)) - 300)
    if nearest is not None:
        return _listed(notices, "closest", lines, before='"changes": [],\n')
    if len(lines) < len(events):
        notices = (
            f"The newest come first. For older ones, repeat the call with offset="
            f"{offset + len(lines)}, or narrow it. {notices}"
        )
    return _listed(notices, "changes", lines)


def _listed(notices: str, key: str, lines: list[str], before: str = "") -> str:
    notice = f'"notice": {compact(notices.strip())},\n' if notices else ""
    return "{" + notice + before + f'"{key}": [\n' + ",\n".join(lines) + "\n]}"


def _event_lines(events: list[HistoryLine], room: int) -> list[str]:
    lines = []
    for event in events:
        line = json.dumps({k: _shortened(v) for k, v in event.items()}, ensure_ascii=False)
        if len(line) > room:
            line = json.dumps({k: _as_short_text(v) for k, v in event.items()}, ensure_ascii=False)
        room -= len(line) + 2
        if room < 0:
            break
        lines.append(line)
    return lines


def _shortened(value: Any) -> Any:
    if isinstance(value, list):
        items = [_as_short_text(item) for item in value[:_LONGEST_HISTORY_LIST]]
        rest = len(value) - len(items)
        return [*items, f"… and {rest} more"] if rest else items
    return clip(value, _LONGEST_HISTORY_TEXT) if isinstance(value, str) else _as_short_text(value)


def _as_short_text(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= 200 else clip(text, 200)
