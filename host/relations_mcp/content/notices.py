"""Fits notices into a reply. Some are said only once, so their commands and files go last."""

import re
from json.encoder import encode_basestring as quote

from .text import fitting, sendable

MOST_NOTICES = 2_000  # characters

_COMMAND_OR_KEPT_FILE = re.compile(r"(`[^`]*`|(?<!\S)\S*\.aside[/\\]\S+)")
_SHORTER_AND_SHORTER = (400, 200, 140, 100, 70, 50, 30, 10)


def joined(notices: list[str], room: int = MOST_NOTICES) -> str:
    """One notice a line, in at most `room` characters as a JSON string."""
    notices = [sendable(notice) for notice in notices]
    text = "\n".join(notices)
    for longest in _SHORTER_AND_SHORTER:
        if len(quote(text)) <= room:
            return text
        urgent_first = sorted(notices, key=lambda notice: not _COMMAND_OR_KEPT_FILE.search(notice))
        text = "\n".join(_shortened(notice, longest) for notice in urgent_first)
    return text if len(quote(text)) <= room else text[: fitting(text, room - 1)] + "…"


def _shortened(notice: str, longest: int) -> str:
    """Each stretch of prose keeps its end, as it tends to open with a long path."""
    parts = _COMMAND_OR_KEPT_FILE.split(notice)
    parts[::2] = [
        prose if len(prose) <= longest else f"{prose[: longest // 3]}…{prose[-2 * longest // 3 :]}"
        for prose in parts[::2]
    ]
    return "".join(parts)
