"""Which held texts are the same as those that a caller types, or as those that were erased.

Erased text is known only by its fingerprints. An item is caught whole. A note or a feeling is
caught line by line too, since a merge joins two.
"""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from .marks import fact_key, last_day, marks_of, released_fact_key, unmarked
from .profile import value_key
from .store import STAMP, Entries, Entry, dump, entry_of
from .text import item_key, search_key

_EXPLAINED_MISSES = 3
_NEAREST_FOR_EACH = 3
_COMPARED = 200  # characters: the start of a text says enough


class Match(NamedTuple):
    found: set[str]  # as they are held
    missed: list[str]  # as they were wanted


class ByWords:
    """Items, for finding those that a text means when either leaves out the day of an event."""

    def __init__(self, items: Iterable[str]) -> None:
        self._items: dict[str, dict[str, str]] = defaultdict(dict)  # by words, then by fact
        for item in items:
            by_fact = self._items[value_key(unmarked(item))]
            if last_day(item) or value_key(item) not in by_fact:  # a copy may lack the day
                by_fact[value_key(item)] = item

    def like(self, text: str) -> list[str]:
        """`Dentist` may be any visit, but a visit on one day is not that on another."""
        words = value_key(unmarked(text))
        key = value_key(text)
        by_fact = self._items.get(words, {})
        if same := by_fact.get(key) or by_fact.get(words):
            return [same]
        return list(by_fact.values()) if key == words else []


def match(wanted: Iterable[str], held: Collection[str]) -> Match:
    """Each wanted text means the held ones that equal it: exactly if there are any, else but for
    width and spaces around, else but for how long they hold, else but for how a topic is typed,
    else the only event in those words. A blank one is never missed."""
    wanted = list(wanted)
    found = set(held).intersection(wanted)
    missed = [text for text in wanted if text not in found and item_key(text)]
    for key in (item_key, fact_key, value_key):
        if not missed:
            break
        wanted_keys = set(map(key, missed))
        equal = {text for text in held if key(text) in wanted_keys}
        found |= equal
        found_keys = set(map(key, equal))
        missed = [text for text in missed if key(text) not in found_keys]
    events = ByWords(held if missed else ())
    meant = {text: events.like(text) for text in missed if not marks_of(text).has_marks}
    sure = {text: fact_key(items[0]) for text, items in meant.items() if len(items) == 1}
    if keys := set(sure.values()):
        found |= {text for text in held if fact_key(text) in keys}
    return Match(found, [text for text in missed if text not in sure])


def nearest(missed: list[str], held: Collection[str]) -> list[str]:
    """A few held texts for each of the first misses, best first. The last, if none is near."""
    wanted = [_pieces(text) for text in missed[:_EXPLAINED_MISSES]]
    likenesses: list[dict[str, float]] = [{} for _ in wanted]
    for text in held:
        pieces = _pieces(text)
        for its_pieces, likeness in zip(wanted, likenesses, strict=True):
            if shared := len(pieces & its_pieces):
                likeness[text] = shared / len(pieces | its_pieces)
    best = [
        text
        for likeness in likenesses
        for text in heapq.nlargest(_NEAREST_FOR_EACH, likeness, key=likeness.__getitem__)
    ]
    return list(dict.fromkeys(best or list(held)[-_NEAREST_FOR_EACH:]))


def _pieces(text: str) -> set[str]:
    """Pairs of characters, and single ones outside ASCII, where one may be a whole word."""
    key = search_key(fact_key(text)[:_COMPARED])
    singles = {character for character in key if not character.isascii()}
    return singles.union(map("".join, pairwise(f" {key} ")))


NOTHING: Any = object()  # what is left of a value that was caught whole


class Fingerprint(NamedTuple):
    lines: int
    digest: int


def fingerprint(value: Any) -> Fingerprint | None:
    """The same for all spellings that `remove` takes for one. A blank or a closeness has none."""
    if isinstance(value, str):
        key = fact_key(value)
    elif not value or (isinstance(value, int | float) and 0 <= value <= 1):
        key = ""
    else:
        key = dump(value)
    return _hashed(key) if key else None


def _past_and_present(value: Any) -> set[Fingerprint]:
    """What was erased when `until` was the only mark is known by the fingerprint of that time."""
    marks = fingerprints_of([value])
    if isinstance(value, str) and unmarked(value) != value:
        marks.add(_hashed(released_fact_key(value)))
    return marks


def _hashed(key: str) -> Fingerprint:
    digest = hashlib.sha256(key.encode()).digest()[:8]
    return Fingerprint(key.count("\n") + 1, int.from_bytes(digest, signed=True))


def items_and_values(fields: Iterable[tuple[str, Any]]) -> Iterator[Any]:
    """Each item of the lists, and each other value."""
    for name, value in fields:
        if name != STAMP:
            yield from value if isinstance(value, list) else [value]


def fingerprints_of(values: Iterable[Any]) -> set[Fingerprint]:
    return set(filter(None, map(fingerprint, values)))


class Fingerprints:
    def __init__(self, fingerprints: Iterable[Fingerprint]) -> None:
        self.marks = frozenset(fingerprints)
        self._line_counts = sorted({mark.lines for mark in self.marks}, reverse=True)

    @classmethod
    def of(cls, values: Iterable[Any]) -> "Fingerprints":
        return cls(fingerprints_of(values))

    def catches(self, item: Any) -> bool:
        return bool(self.marks) and not self.marks.isdisjoint(_past_and_present(item))

    def caught_in(self, fields: Iterable[tuple[str, Any]]) -> set[Fingerprint]:
        found: set[Fingerprint] = set()
        for name, value in fields:
            found.update(*map(_past_and_present, items_and_values([(name, value)])))
            if isinstance(value, str):
                found.update(mark for _, mark in self._stretches(value.split("\n")))
        return found & self.marks

    def sparing(self, entry: Entry | None) -> "Fingerprints":
        """One that lets through whatever the entry holds."""
        return Fingerprints(self.marks - self.caught_in((entry or {}).items()))

    def value(self, value: Any) -> Any:
        """What is left of a field's value."""
        if isinstance(value, list):
            return [item for item in value if not self.catches(item)]
        if self.catches(value):
            return NOTHING
        if not isinstance(value, str):
            return value
        lines = value.split("\n")
        caught = {number for stretch, _ in self._stretches(lines) for number in stretch}
        left = "\n".join(line for number, line in enumerate(lines) if number not in caught)
        return left if left.strip() or not caught else NOTHING

    def store(self, store: Entries, target: str) -> Entries:
        """Without them in that target's entry. The very same store, if nothing was caught."""
        entry = entry_of(store, target) or {}
        if not self.marks or not self.caught_in(entry.items()):
            return store
        left = {name: v if name == STAMP else self.value(v) for name, v in entry.items()}
        return store | {target: {name: v for name, v in left.items() if v is not NOTHING}}

    def _stretches(self, lines: list[str]) -> Iterator[tuple[range, Fingerprint]]:
        """The runs of lines that are caught."""
        for count in self._line_counts:
            for start in range(len(lines) - count + 1 if count < len(lines) else 0):
                text = "\n".join(lines[start : start + count])
                for mark in _past_and_present(text) & self.marks:
                    yield range(start, start + count), mark
