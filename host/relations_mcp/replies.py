"""The text of each reply, within its size bound. Anything extra goes after the first line."""

import json
from typing import Any

from .content.delta import Event
from .content.entry import Entry
from .content.paging import Household, Page, count_values, page_of
from .content.text import clip, sendable
from .content.version import dump
from .session import Outcome

READ_LIMIT = 20_000
UPDATE_LIMIT = 4_000
HISTORY_EVENTS = 200
_NOTICES_LIMIT = 2_000
_CUT_NOTICE_ROOM = 900
_EXCERPT = 1_500  # of an entry too long for an update's reply; enough to see what was added
_LONGEST_HISTORY_TEXT = 500
_LONGEST_HISTORY_LIST = 10


def as_read(character: str, stores: Household) -> dict[str, Any]:
    others = {name: store for name, store in stores.items() if name != character}
    return {"my_relations": stores.get(character, {}), "others_relations": others}


def read(character: str, stores: Household, notices: list[str], offset: int) -> str:
    """`stores` holds the character's own, and the others'."""
    if not offset and len(whole := _read_json(character, stores, notices)) < READ_LIMIT:
        return whole
    room = READ_LIMIT - len(_read_json(character, {}, notices)) - _CUT_NOTICE_ROOM
    page = page_of(stores, offset, room)
    return _read_json(character, page.stores, notices, _cut_notice(stores, page, offset))


def updated(outcome: Outcome[tuple[str, Entry]]) -> str:
    target, entry = outcome.value

    def reply(shown: Entry, *extra: str) -> str:
        head = f"updated relation for '{target}': {json.dumps(shown, ensure_ascii=False)}"
        return _with_notices("\n".join([head, *extra]), outcome)

    if _could_fit(entry, UPDATE_LIMIT) and len(whole := reply(entry)) < UPDATE_LIMIT:
        return whole
    cut = "All of it is stored; only the newest items are shown. get_relations has the rest."
    room = min(_EXCERPT, UPDATE_LIMIT - len(reply({}, cut)))
    return reply(page_of({"": {"": entry}}, 0, room).stores[""][""], cut)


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
    lines = _event_lines(events, UPDATE_LIMIT - _NOTICES_LIMIT - 100)
    if len(lines) < len(events):
        lines.append(f"and {len(events) - len(lines)} more")
    return _with_notices("\n".join([f"undid change {change}", *lines]), outcome)


def history(outcome: Outcome[list[Event]]) -> str:
    """Give it more than HISTORY_EVENTS events if there are more."""
    events, notices = outcome.value, joined(outcome.notices)
    lines = _event_lines(events[:HISTORY_EVENTS], READ_LIMIT - len(dump(notices)) - 300)
    if len(lines) < len(events):
        notices = (
            f"Only the newest {len(lines)} are shown. Narrow with target_id and field; the owner "
            f"sees all with `relations history`. {notices}"
        )
    notice = f'"notice": {dump(notices.strip())},\n' if notices else ""
    return "{" + notice + '"changes": [\n' + ",\n".join(lines) + "\n]}"


def _with_notices(text: str, outcome: Outcome[Any]) -> str:
    return f"{text}\n{joined(outcome.notices)}" if outcome.notices else text


def joined(notices: list[str]) -> str:
    text = "\n".join(notices)
    if len(text) > _NOTICES_LIMIT:
        text = "\n".join(
            clip(notice, max(200, _NOTICES_LIMIT // len(notices))) for notice in notices
        )
    return clip(sendable(text), _NOTICES_LIMIT)


def _could_fit(entry: Entry, size: int) -> bool:
    """Spares writing out a long entry only to measure it."""
    for value in entry.values():
        for item in value if isinstance(value, list) else ():
            size -= len(item) + len('"", ') if isinstance(item, str) else 0
            if size < 0:
                return False
    return True


def _read_json(character: str, stores: Household, notices: list[str], cut: str = "") -> str:
    notice = "\n".join(filter(None, [cut, joined(notices)]))
    reply = as_read(character, stores)
    return dump({"notice": notice, **reply} if notice else reply)


def _cut_notice(stores: Household, page: Page, offset: int) -> str:
    if page.next_offset is None:
        if not offset:
            return "Too long for one reply as it is stored, so some of it is shortened."
        return "This is the last page." if page.stores else "There is nothing past this offset."
    onward = f"Call again with the same arguments and offset={page.next_offset} for more"
    if offset:
        return f"Older items, and long texts in full. {onward}."
    left_out = {
        f"{clip(character, 20)} on {clip(target, 20)}": count_values(store, target)
        - count_values(page.stores.get(character, {}), target)
        for character, store in stores.items()
        for target in store
    }
    most = sorted(left_out, key=left_out.__getitem__, reverse=True)[:4]
    where = ", ".join(f"{name}: {left_out[name]}" for name in most if left_out[name])
    where = "".join(c for c in where if c.isprintable())
    return (
        f"Too long for one reply, so the newest items come first. Left out: "
        f"{sum(left_out.values())} older values ({where or 'none'}), and the rest of any text "
        f"that ends in '…'. {onward}, or narrow with target_id or query."
    )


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
