"""Keeps what was told in confidence from those whom it is not for."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from typing import Any

from .aliases import holders_by_alias
from .change import Row
from .delta import EVENT_VALUES, Event
from .entry import PRIVATE, STAMP, Entry, as_list, entry_of, texts_in, without_stamp
from .marks import fact_key
from .rewording import earlier_wordings
from .text import id_key
from .version import Entries

# A hand may capitalise the key, and one that stands twice in a file gets a number.
_PRIVATE_KEY = re.compile(rf"{PRIVATE}(?: \(\d+\))*")


class Audience(Enum):
    """Who is looking. This alone decides what they get of the private facts."""

    CONFIDANT = auto()  # the character, through its tools; the owner, with --private
    ONLOOKER = auto()  # a terminal, the page or the instructions: only how many there are
    OUTSIDER = auto()  # another character, or a page that is passed on: no sign of them

    @classmethod
    def owner(cls, *, asks_for_private: bool) -> "Audience":
        return cls.CONFIDANT if asks_for_private else cls.ONLOOKER

    @property
    def sees_private(self) -> bool:
        return self is Audience.CONFIDANT

    def store(self, store: Entries) -> Entries:
        if self is Audience.CONFIDANT:
            return store
        return without_private(store) if self is Audience.ONLOOKER else without_secrets(store)

    def withheld(self, store: Entries) -> dict[str, int]:
        """How many private items they are told of and not shown, by target."""
        return private_counts(store) if self is Audience.ONLOOKER else {}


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


class Secrets:
    """What a character's history must not show to whoever has not asked for private items."""

    def __init__(self, store: Entries, rows: Iterable[Row], corrections: Iterable[Row]) -> None:
        """`rows` need be only those that mention a private list, and `corrections` those that took
        an item out of a list, newest first."""
        self._store = store
        self._holders = holders_by_alias(store)
        self._public_keys = cache(self._public_keys_of)
        present = _keys(item for target in store for item in _private_items(store, target))
        self._keys = present | self._former_keys(rows)
        self._earlier_keys = self._earlier_keys_by_person(corrections) if self._keys else {}

    def hides(self, target: str, item: Any) -> bool:
        """One person's secret may be what everyone knows of another. But it is hidden wherever it
        isn't known now, since a merge or a hand may have had it under any id."""
        if not self._keys or not isinstance(item, str):
            return False
        key = fact_key(item)
        is_secret = key in self._keys or key in self._earlier_keys.get(self._person(target), ())
        return is_secret and key not in self._public_keys(target)

    def discreet(self, event: Event) -> Event:
        """Without private items, or the secrets from when they were public. `private_items` counts
        what was taken out."""
        is_all_private = is_private(event.get("field", ""))
        if not is_all_private and not self._keys:
            return event

        def is_public(item: Any) -> bool:
            return not is_all_private and not self.hides(event["target_id"], item)

        shown = dict(event)
        withheld = 0
        for key in event.keys() & EVENT_VALUES:
            items = as_list(event[key])
            public = list(filter(is_public, items))
            if len(public) < len(items):
                withheld += len(items) - len(public)
                shown[key] = public if isinstance(event[key], list) else None
        return shown | {"private_items": withheld} if withheld else event

    def _former_keys(self, rows: Iterable[Row]) -> set[str]:
        """Of what has been private, and has not been made known since."""
        keys: set[str] = set()
        events = (event for row in rows for event in row.events())
        for event in events:
            if is_private(event.get("field", "")):
                items = [item for key in EVENT_VALUES for item in as_list(event.get(key))]
                keys |= _keys(items) - self._public_keys(event["target_id"])
        return keys

    def _earlier_keys_by_person(self, corrections: Iterable[Row]) -> dict[str, set[str]]:
        rows_by_person: dict[str, list[Row]] = defaultdict(list)
        for row in corrections:
            rows_by_person[self._person(row.target)].append(row)
        keys = {}
        for person, rows in rows_by_person.items():
            its_secrets = self._keys - self._public_keys(person)
            keys[person] = _keys(earlier_wordings(its_secrets, rows))
        return keys

    def _person(self, target: str) -> str:
        return self._holders.get(target, target)

    def _public_keys_of(self, target: str) -> set[str]:
        entry = _public(entry_of(self._store, self._person(target)) or {})
        return _keys(item for name in entry for item in texts_in(entry, name))


def _public(entry: Entry) -> Entry:
    return {name: value for name, value in entry.items() if not is_private(name)}


def _private_items(store: Entries, target: str) -> list[Any]:
    entry = entry_of(store, target) or {}
    return [item for name in filter(is_private, entry) for item in as_list(entry[name])]


def _keys(items: Iterable[Any]) -> set[str]:
    return {fact_key(item) for item in items if isinstance(item, str)}
