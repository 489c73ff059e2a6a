"""The replies to an update and to a cleared field."""

import json
from typing import Any

from ...model.entry import FACT_LISTS, Entry, as_list
from ...model.text import clip, counted
from ...recall.excerpt import excerpt
from ...recall.notices import joined
from ..session import Outcome
from ..update import Updated
from .bounds import UPDATE_LIMIT, with_notices

_EXCERPT = 1_500  # of an entry too long for an update's reply; enough to see what was added
_ECHOES_IN_A_READ = 4  # an owner who keeps reads small doesn't want long replies either
_SIMILAR = 1_300  # with the notices, this leaves room for a short echo
_LONGEST_SIMILAR_TEXT = 300

_CUT = "All of it is stored; only the newest items are shown. get_relations has the rest."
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
    shown = excerpt(result.entry, min(_EXCERPT, room, left - len(_CUT) - 1), result.grown)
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
