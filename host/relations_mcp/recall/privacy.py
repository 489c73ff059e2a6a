"""Keeps what was told in confidence from those whom it is not for."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from ..memory.change import Row
from ..memory.delta import EVENT_VALUES, Event
from ..memory.entry import PRIVATE, STAMP, Entry, as_list, entry_of, texts_in, without_stamp
from ..memory.text import id_key
from ..memory.until import fact_key
from ..memory.version import Entries

# A hand may capitalise the key, and one that stands twice in a file gets a number.
_PRIVATE_KEY = re.compile(rf"{PRIVATE}(?: \(\d+\))*")


def is_private(field: str) -> bool:
    return bool(_PRIVATE_KEY.fullmatch(id_key(field)))


def has_private(entry: Any) -> bool:
    return isinstance(entry, dict) and any(map(is_private, entry))


def without_private(store: Entries) -> Entries:
    return {t: _public(entry) if has_private(entry) else entry for t, entry in store.items()}


def without_secrets(store: Entries) -> Entries:
    """Without those targets either of which nothing else is known."""
    return {
        target: entry
        for target, entry in without_private(store).items()
        if not has_private(store[target]) or without_stamp(entry)
    }


def private_counts(store: Entries) -> dict[str, int]:
    """By target, for those that have any."""
    counts = {target: len(_private_items(store, target)) for target in store}
    return {target: count for target, count in counts.items() if count}


def public_stamp(newest_first: Iterable[Row]) -> object:
    """The `updated_at` that a target would have if it had been told no secret. None if its history
    doesn't say."""
    stamp = None
    for row in newest_first:
        fields = row.delta["fields"]
        if STAMP in fields:
            if any(name != STAMP and not is_private(name) for name in fields):
                return row.stamp("new")
            stamp = row.stamp("old")
    return stamp


def secrets_in(store: Entries, rows: Iterable[Row]) -> set[str]:
    """The keys of the facts that are private, and of those that were and are now in no list.
    Rows that don't mention a private list may be left out."""
    past = [
        item
        for row in rows
        for event in row.events()
        if is_private(event.get("field", ""))
        for key in EVENT_VALUES
        for item in as_list(event.get(key))
    ]
    present = _keys(item for target in store for item in _private_items(store, target))
    former = _keys(past) - present
    return present | (former - _public_keys(store) if former else set())


def discreet(event: Event, secrets: Collection[str]) -> Event:
    """Without private items, or the secrets from when they were public. `private_items` counts
    what was taken out."""
    is_all_private = is_private(event.get("field", ""))
    if not is_all_private and not secrets:
        return event

    def is_public(item: Any) -> bool:
        return not is_all_private and not (isinstance(item, str) and fact_key(item) in secrets)

    shown = dict(event)
    withheld = 0
    for key in event.keys() & EVENT_VALUES:
        items = as_list(event[key])
        public = list(filter(is_public, items))
        if len(public) < len(items):
            withheld += len(items) - len(public)
            shown[key] = public if isinstance(event[key], list) else None
    return shown | {"private_items": withheld} if withheld else event


def _public(entry: Entry) -> Entry:
    return {name: value for name, value in entry.items() if not is_private(name)}


def _private_items(store: Entries, target: str) -> list[Any]:
    entry = entry_of(store, target) or {}
    return [item for name in filter(is_private, entry) for item in as_list(entry[name])]


def _public_keys(store: Entries) -> set[str]:
    entries = [_public(entry_of(store, target) or {}) for target in store]
    return _keys(item for entry in entries for name in entry for item in texts_in(entry, name))


def _keys(items: Iterable[Any]) -> set[str]:
    return {fact_key(item) for item in items if isinstance(item, str)}
