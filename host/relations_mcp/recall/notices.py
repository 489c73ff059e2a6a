"""Fits notices into a reply. Prose gives way; commands and set-aside files stay whole."""

from collections.abc import Sequence
from json.encoder import encode_basestring as quote

from ..model.notices import Notice, Part
from ..model.text import fitting, sendable

MOST_NOTICES = 2_000  # characters

_SHORTER_AND_SHORTER = (400, 200, 140, 100, 70, 50, 30, 10)


def room_for_notices(budget: int) -> int:
    """In a read that is cut."""
    return min(MOST_NOTICES, budget * 3 // 5)


def joined(notices: Sequence[Notice], room: int = MOST_NOTICES) -> str:
    """One notice a line, in at most `room` characters as a JSON string."""
    text = sendable("\n".join(map(str, notices)))
    urgent_first = sorted(notices, key=lambda notice: not notice.needs_the_owner)
    for longest in _SHORTER_AND_SHORTER:
        if len(quote(text)) <= room:
            return text
        lines = ["".join(_shortened(part, longest) for part in n.parts) for n in urgent_first]
        text = sendable("\n".join(lines))
    return text if len(quote(text)) <= room else text[: fitting(text, room - 1)] + "…"


def _shortened(part: Part, longest: int) -> str:
    """Prose keeps its end, as it tends to open with a long path."""
    if not isinstance(part, str) or len(part) <= longest:
        return str(part)
    return f"{part[: longest // 3]}…{part[-2 * longest // 3 :]}"
