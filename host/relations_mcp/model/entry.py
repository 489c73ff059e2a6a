"""An entry, whatever shape a hand gave it, and its `updated_at`."""

import time
from datetime import datetime
from typing import Any

from .version import Entries

Entry = dict[str, Any]
Stores = dict[str, Entries]  # by character

PRIVATE = "private"  # the list that no other character reads
PROFILE = "profile"
PUBLIC_LISTS = ("likes", "dislikes", "important", "pinned", PROFILE)
FACT_LISTS = (*PUBLIC_LISTS, PRIVATE)
LISTS = (*FACT_LISTS, "aliases")
STAMP = "updated_at"


def entry_of(store: Entries, target: str) -> Entry | None:
    """An entry that is no object counts as one that holds it under `value`."""
    if target not in store:
        return None
    entry = store[target]
    if isinstance(entry, dict):
        return entry
    return {} if entry is None else {"value": entry}


def without(store: Entries, target: str) -> Entries:
    return {key: entry for key, entry in store.items() if key != target}


def without_stamp(entry: Entry | None) -> Entry:
    return without(entry or {}, STAMP)


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def texts_in(entry: Entry, name: str) -> list[str]:
    """The items of a list, without whatever else a hand has put among them."""
    return [item for item in as_list(entry.get(name)) if isinstance(item, str)]


def now() -> int:
    return int(time.time())


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def stamped(entry: Entry, seconds: float) -> Entry:
    return {**entry, STAMP: iso(seconds)}


def instant(entry: Entry | None) -> float | None:
    """When the entry was updated, if it says so legibly."""
    try:
        return datetime.fromisoformat((entry or {})[STAMP]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return None
