"""The replies to an update and to a cleared field."""

import json

from ..memory.entry import Entry
from ..operations.update import Updated
from ..recall.excerpt import excerpt
from ..session import Outcome
from .bounds import UPDATE_LIMIT, with_notices

_EXCERPT = 1_500  # of an entry too long for an update's reply; enough to see what was added


def updated(outcome: Outcome[Updated], read_budget: int) -> str:
    target, entry = outcome.value.target, outcome.value.entry

    def reply(shown: Entry, *extra: str) -> str:
        head = f"updated relation for '{target}': {json.dumps(shown, ensure_ascii=False)}"
        return with_notices("\n".join([head, *extra]), outcome)

    if _could_fit(entry, UPDATE_LIMIT) and len(whole := reply(entry)) < UPDATE_LIMIT:
        return whole
    cut = "All of it is stored; only the newest items are shown. get_relations has the rest."
    room = min(_EXCERPT, UPDATE_LIMIT - len(reply({}, cut)))
    return reply(excerpt(entry, room), cut)


def cleared(outcome: Outcome[tuple[str, bool]], field: str) -> str:
    target, was_there = outcome.value
    text = f"cleared '{field}' for" if was_there else f"'{field}' not found for"
    return with_notices(f"{text} '{target}'", outcome)


def _could_fit(entry: Entry, size: int) -> bool:
    """Spares writing out a long entry only to measure it."""
    for value in entry.values():
        for item in value if isinstance(value, list) else ():
            size -= len(item) + len('"", ') if isinstance(item, str) else 0
            if size < 0:
                return False
    return True
