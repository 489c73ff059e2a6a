"""Picks rows of history in SQL, since parsing a year of them would cost many times a read."""

import json
from collections.abc import Iterator

from ..content.change import Row
from .history import History, _row


def rows_since(history: History, moment: float) -> Iterator[Row]:
    """Newest first. Each is judged by its own time, as the clock may have gone back between."""
    return map(_row, history._select("at >= ?", moment))


def rows_mentioning(history: History, values: list[object], *, in_lists: bool) -> Iterator[Row]:
    """Newest first: those that may hold one of the values."""
    # LIKE skips fastest to a rare first character, so the opening quote is left off. A wildcard in
    # the text only lets more rows through.
    patterns = [f"%{json.dumps(value, ensure_ascii=False)[1:100]}%" for value in values]
    mentions = " OR ".join(["delta LIKE ?"] * len(patterns))
    has_list = "delta LIKE '%[%' AND" if in_lists else ""
    return map(_row, history._select(f"{has_list} ({mentions})", *patterns))
