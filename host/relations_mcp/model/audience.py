"""Keeps what was told in confidence from those whom it is not for."""

import re
from enum import Enum, auto
from typing import Any

from .marks import fact_key, without_facts
from .store import (
    FACT_LISTS,
    PRIVATE,
    PUBLIC_LISTS,
    Entries,
    Entry,
    as_list,
    entry_of,
    texts_in,
    without_stamp,
)
from .text import id_key

# A hand may capitalise the key, and one that stands twice in a file gets a number.
_PRIVATE_KEY = re.compile(rf"{PRIVATE}(?: \(\d+\))*")
_USUAL_FIELDS = {*PUBLIC_LISTS, "aliases", "feeling", "closeness", "notes"}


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

    def may_see(self, is_secret: bool) -> bool:
        """For a fact in history, which is secret if it is private or has been."""
        return self.sees_private or not is_secret

    def store(self, store: Entries) -> Entries:
        if self is Audience.CONFIDANT:
            return store
        return _without_private(store) if self is Audience.ONLOOKER else _without_secrets(store)

    def withheld(self, store: Entries) -> dict[str, int]:
        """How many private items they are told of and not shown, by target."""
        return _private_counts(store) if self is Audience.ONLOOKER else {}


def is_private(field: str) -> bool:
    if field in _USUAL_FIELDS:  # history asks this of every step
        return False
    return bool(_PRIVATE_KEY.fullmatch(id_key(field)))


def holds_facts(field: str) -> bool:
    return field in FACT_LISTS or is_private(field)


def has_private(entry: Any) -> bool:
    return isinstance(entry, dict) and any(map(is_private, entry))


def _without_private(store: Entries) -> Entries:
    return {t: _public(entry) if has_private(entry) else entry for t, entry in store.items()}


def _without_secrets(store: Entries) -> Entries:
    """Without those targets either of which nothing else is known."""
    return {
        target: entry
        for target, entry in _without_private(store).items()
        if not has_private(store[target]) or any(v != [] for v in without_stamp(entry).values())
    }


def _private_counts(store: Entries) -> dict[str, int]:
    """By target, for those that have any."""
    counts = {target: len(_private_items(store, target)) for target in store}
    return {target: count for target, count in counts.items() if count}


def _public(entry: Entry) -> Entry:
    return {name: value for name, value in entry.items() if not is_private(name)}


def _private_items(store: Entries, target: str) -> list[Any]:
    entry = entry_of(store, target) or {}
    return [item for name in filter(is_private, entry) for item in as_list(entry[name])]


def with_secrets_kept(before: Entries, after: Entries) -> Entries:
    """A private fact stands in no other list, where the other characters would read it. Merges,
    imports and editors each join two sides that may disagree on that."""
    changed = [target for target in after if after[target] is not before.get(target)]
    entries = {target: entry_of(after, target) or {} for target in changed}
    return after | {t: _kept(entry) for t, entry in entries.items() if has_private(entry)}


def _kept(entry: Entry) -> Entry:
    secrets = {
        fact_key(text) for name in filter(is_private, entry) for text in texts_in(entry, name)
    }
    kept = dict(entry)
    for name in PUBLIC_LISTS:
        items = as_list(entry.get(name))
        public = without_facts(items, secrets)
        if len(public) < len(items):
            kept[name] = public
    return kept
