"""The text of each reply, within its size bound. Anything extra goes after the first line."""

import json
from typing import Any

from .content.delta import Event
from .content.entry import Entry
from .content.excerpt import excerpt
from .content.notices import MOST_NOTICES, joined
from .content.paging import Pages, compact
from .content.reading import closest_reply, read_reply
from .content.text import clip
from .operations.history import Changes
from .operations.read import Found
from .session import Outcome
from .settings import Settings

READ_LIMIT = 20_000
UPDATE_LIMIT = 4_000
HISTORY_EVENTS = 200
_EXCERPT = 1_500  # of an entry too long for an update's reply; enough to see what was added
_LONGEST_HISTORY_TEXT = 500
_LONGEST_HISTORY_LIST = 10


def read(outcome: Outcome[Found], settings: Settings, budget: int, offset: int) -> str:
    found = outcome.value
    if found.closest is not None:
        return closest_reply(found.closest, outcome.notices, budget)
    pages = Pages(found.stores, settings.character, settings.owner_id, budget)
    return read_reply(pages, outcome.notices, offset)


def updated(outcome: Outcome[tuple[str, Entry]]) -> str:
    target, entry = outcome.value

    def reply(shown: Entry, *extra: str) -> str:
        head = f"updated relation for '{target}': {json.dumps(shown, ensure_ascii=False)}"
        return _with_notices("\n".join([head, *extra]), outcome)

    if _could_fit(entry, UPDATE_LIMIT) and len(whole := reply(entry)) < UPDATE_LIMIT:
        return whole
    cut = "All of it is stored; only the newest items are shown. get_relations has the rest."
    room = min(_EXCERPT, UPDATE_LIMIT - len(reply({}, cut)))
    return reply(excerpt(entry, room), cut)


def cleared(outcome: Outcome[tuple[str, bool]], field: str) -> str:
    target, was_there = outcome.value
    text = f"cleared '{field}' for" if was_there else f"'{field}' not found for"
    return _with_notices(f"{text} '{target}'", outcome)


def forgotten(outcome: Outcome[tuple[str, bool]]) -> str:
    target, was_there = outcome.value
    if not was_there:
        return _with_notices(f"'{target}' not found", outcome)
    is_away = outcome.trouble and outcome.trouble.kind != "other-character"
    later = "\nThe board's file holds it until the next sync." if is_away else ""
    return _with_notices(f"forgot '{target}'{later}", outcome)


def undone(outcome: Outcome[tuple[int, list[Event]]]) -> str:
    change, events = outcome.value
    lines = _event_lines(events, UPDATE_LIMIT - MOST_NOTICES - 100)
    if len(lines) < len(events):
        lines.append(f"and {len(events) - len(lines)} more")
    return _with_notices("\n".join([f"undid change {change}", *lines]), outcome)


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


def _with_notices(text: str, outcome: Outcome[Any]) -> str:
    return f"{text}\n{joined(outcome.notices)}" if outcome.notices else text


def _could_fit(entry: Entry, size: int) -> bool:
    """Spares writing out a long entry only to measure it."""
    for value in entry.values():
        for item in value if isinstance(value, list) else ():
            size -= len(item) + len('"", ') if isinstance(item, str) else 0
            if size < 0:
                return False
    return True


def _event_lines(events: list[Event], room: int) -> list[str]:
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
