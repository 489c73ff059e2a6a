"""The part of a long entry that an update's reply shows: enough to see what was added."""

from collections.abc import Collection, Iterator
from typing import Any

from ..model.entry import Entry
from ..model.text import fitting
from .memories import as_text, compact
from .order import HEADLINE

# The characters allowed for punctuation:
_ENTRY = 48
_LIST = 22
_VALUE = 12  # each item or other field


def excerpt(entry: Entry, room: int, grown: Collection[str]) -> Entry:
    """Closeness, feeling and the newest items, in at most `room` characters of JSON. The lists
    that have just `grown` come before the others."""
    chosen: dict[str, dict[Any, Any]] = {}  # contents by field, then by place
    left = room - _ENTRY
    for name, place, content in _newest_first(entry, room, grown):
        left -= len(compact(content)) + _VALUE
        if name not in chosen:
            left -= len(compact(name)) + (0 if place is None else _LIST)
        if left < 0:
            break
        chosen.setdefault(name, {})[place] = content
    return {
        name: values[None] if None in values else [values[place] for place in sorted(values)]
        for name in entry
        if (values := chosen.get(name))
    }


def _newest_first(
    entry: Entry, room: int, grown: Collection[str]
) -> Iterator[tuple[str, int | None, Any]]:
    def shortened(content: Any) -> Any:
        if len(compact(content)) <= room // 6:
            return content
        text = as_text(content)
        return text[: fitting(text, room // 6)] + "…"

    headline = [name for name in entry if name in HEADLINE]
    lists = [n for n, v in entry.items() if v and isinstance(v, list) and n not in HEADLINE]
    lists.sort(key=lambda name: name not in grown)
    yield from ((name, None, shortened(entry[name])) for name in headline)
    yield from ((name, -1, shortened(entry[name][-1])) for name in lists)
    placed = {*headline, *lists}
    yield from ((name, None, shortened(entry[name])) for name in entry if name not in placed)
    age = 2
    while lists := [name for name in lists if len(entry[name]) >= age]:
        for name in lists:
            if len(compact(entry[name][-age])) <= room // 8:
                yield name, -age, entry[name][-age]
        age += 1
