"""Finds erased text, and takes it out, knowing only its fingerprints.

An item is caught whole. A note or a feeling is caught line by line too, since a merge joins two.
"""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .entry import STAMP, Entry, entry_of
from .marks import fact_key, released_fact_key, unmarked
from .version import Entries, dump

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
