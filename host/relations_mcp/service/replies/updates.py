"""The replies to an update and to a cleared field."""

import json
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from ...model.notices import joined
from ...model.store import FACT_LISTS, Entry, as_list
from ...model.text import clip, counted, fitting
from ..calls import Outcome
from ..update import Updated
from . import UPDATE_LIMIT, with_notices

_EXCERPT = 1_500  # of an entry too long for an update's reply; enough to see what was added
_ECHOES_IN_A_READ = 4  # an owner who keeps reads small doesn't want long replies either
_LEAST_OF_A_TEXT = 16
_SIMILAR = 1_300  # with the notices, this leaves room for a short echo
_LONGEST_SIMILAR_TEXT = 300

_CUT = "All of it is stored; the older items are not shown. get_relations has the rest."
_ADVICE = "If a new item repeats or outdates one of those, give the old text in remove."
_ON_TWINS = " That takes it out of every list, so give it again in the one where it should stay."


def updated(outcome: Outcome[Updated], read_budget: int) -> str:
    result = outcome.value
    head = f"updated relation for '{result.target}': "
    further = [joined(outcome.notices)] if outcome.notices else []
    further += _on_similar(result.similar, result.entry)
    left = UPDATE_LIMIT - len("\n".join([head, *further])) - 1
    room = min(left, read_budget // _ECHOES_IN_A_READ - len(head))
    if _could_fit(result.entry, room) and len(whole := _json(result.entry)) <= room:
        return "\n".join([head + whole, *further])
    shown = _excerpt(result.entry, min(_EXCERPT, room, left - len(_CUT) - 1), result.written)
    return "\n".join([head + _json(shown), _CUT, *further])


def cleared(outcome: Outcome[tuple[str, bool]], field: str) -> str:
    target, was_there = outcome.value
    text = f"cleared '{field}' for" if was_there else f"'{field}' not found for"
    return with_notices(f"{text} '{target}'", outcome)


def _on_similar(similar: list[dict[str, str]], entry: Entry) -> list[str]:
    if not similar:
        return []
    shown: list[dict[str, str]] = []
    for item in similar:
        shortened = item | {"text": clip(item["text"], _LONGEST_SIMILAR_TEXT)}
        if len(_json([*shown, shortened])) <= _SIMILAR:
            shown.append(shortened)
    left_out = len(similar) - len(shown)
    more = f" There was no room for {counted(left_out, 'more item')}." if left_out else ""
    twins = _ON_TWINS if any(_is_in_two_lists(item["text"], entry) for item in shown) else ""
    return [f"similar: {_json(shown)}", _ADVICE + twins + more]


def _is_in_two_lists(text: str, entry: Entry) -> bool:
    return sum(text in as_list(entry.get(name)) for name in FACT_LISTS) > 1


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _could_fit(entry: Entry, size: int) -> bool:
    """Spares writing out a long entry only to measure it."""
    for value in entry.values():
        for item in value if isinstance(value, list) else ():
            size -= len(item) + len('"", ') if isinstance(item, str) else 0
            if size < 0:
                return False
    return True


class _Place(NamedTuple):
    field: str
    number: int | None = None  # in a list


def _excerpt(entry: Entry, room: int, written: Entry) -> Entry:
    """What the call wrote, shortened until it fits, and then the newest of the rest."""
    wanted = list(_places_of(written, entry))
    longest = room
    while longest > _LEAST_OF_A_TEXT and len(_that_fit(entry, wanted, longest, room)) < len(wanted):
        longest = longest * 2 // 3
    shown = _that_fit(entry, wanted, longest, room)
    room -= len(_json(_as_entry(shown, entry)))
    others = (place for place in _newest_first(entry) if place not in shown)
    return _as_entry(shown | _that_fit(entry, others, _EXCERPT // 8, room), entry)


def _places_of(written: Entry, entry: Entry) -> Iterator[_Place]:
    """Each list has its turn, so that a long one leaves room for the others."""
    lists = []
    for name, value in written.items():
        if isinstance(value, list):
            texts = set(value)
            items = enumerate(as_list(entry.get(name)))
            lists.append([_Place(name, n) for n, i in items if isinstance(i, str) and i in texts])
        else:
            yield _Place(name)
    yield from (place for turn in zip_longest(*lists) for place in turn if place)


def _newest_first(entry: Entry) -> Iterator[_Place]:
    lists = {name: len(value) for name, value in entry.items() if isinstance(value, list)}
    yield from (_Place(name) for name in entry if name not in lists)
    for age in range(1, max(lists.values(), default=0) + 1):
        yield from (_Place(name, count - age) for name, count in lists.items() if count >= age)


def _that_fit(entry: Entry, places: Iterable[_Place], longest: int, room: int) -> dict[_Place, Any]:
    """The values at the first of those places, each cut to the `longest`."""
    shown = {}
    room -= len("{}")
    named = set()
    for place in places:
        value = entry[place.field]
        value = _shortened(value if place.number is None else as_list(value)[place.number], longest)
        room -= len(f"{_json(value)}, ")
        room -= 0 if place.field in named else len(f"{_json(place.field)}: []")
        if room < 0:
            break
        shown[place] = value
        named.add(place.field)
    return shown


def _shortened(value: Any, longest: int) -> Any:
    if isinstance(value, float) or len(_json(value)) <= longest:
        return value
    text = value if isinstance(value, str) else _json(value)
    return text[: fitting(text, longest)] + "…"


def _as_entry(shown: dict[_Place, Any], entry: Entry) -> Entry:
    """In the entry's order."""
    fields: Entry = {}
    for place in sorted(shown, key=lambda place: place.number or 0):
        if place.number is None:
            fields[place.field] = shown[place]
        else:
            fields.setdefault(place.field, []).append(shown[place])
    return {name: fields[name] for name in entry if name in fields}
