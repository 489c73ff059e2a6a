"""Narrows a store to what matches a query."""

from typing import Any

from .entry import STAMP, entry_of
from .text import search_key
from .version import Entries


def matching(store: Entries, query: str) -> Entries:
    """The values in which, together with their target's id, every word occurs."""
    words = search_key(query).split()
    found: Entries = {}
    for target in store:
        missing = [word for word in words if word not in search_key(target)]
        if not missing:
            found[target] = store[target]
            continue
        for name, value in (entry_of(store, target) or {}).items():
            if isinstance(value, list):
                if items := [item for item in value if _holds(item, missing)]:
                    found.setdefault(target, {})[name] = items
            elif name != STAMP and _holds(value, missing):
                found.setdefault(target, {})[name] = value
    return found


def _holds(value: Any, words: list[str]) -> bool:
    text = search_key(_text_in(value))
    return all(word in text for word in words)


def _text_in(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return " ".join(map(_text_in, value))
    return value if isinstance(value, str) else ""
