"""A store with its bytes and revision, and its entries, whatever shape a hand gave them.

A store is never changed in place, so parts are shared.
"""

import hashlib
import json
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from relations_store.flash import revision_of as _hex_revision

from .errors import RefusalError
from .limits import MAX_STORE, TOO_LARGE

Entries = dict[str, Any]  # by target


def revision_of(data: bytes) -> str:
    return _hex_revision(hashlib.sha256(data)).decode()


def dump(value: Any) -> str:
    """The layout of relations.json."""
    return json.dumps(value, indent=2, ensure_ascii=False)


def same(one: Any, other: Any) -> bool:
    """Equality as JSON text. To Python, 1, 1.0 and true are all equal."""
    return one is other or (one == other and json.dumps(one) == json.dumps(other))


@dataclass(frozen=True, eq=False)
class Version:
    store: Entries
    data: bytes
    revision: str

    @classmethod
    def of(cls, store: Entries) -> "Version":
        data = dump(store).encode()
        if len(data) > MAX_STORE:
            raise RefusalError("store-full", TOO_LARGE)
        return cls(store, data, revision_of(data))


EMPTY = Version.of({})
BLANK = (revision_of(b""), EMPTY.revision)  # a board without a file, or with an empty store


Entry = dict[str, Any]
Stores = dict[str, Entries]  # by character

PRIVATE = "private"  # the list that no other character reads
PROFILE = "profile"
PUBLIC_LISTS = ("likes", "dislikes", "important", "pinned", PROFILE)
FACT_LISTS = (*PUBLIC_LISTS, PRIVATE)
LISTS = (*FACT_LISTS, "aliases")
OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}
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
