"""An entry as the facts that the page lists, each of which can be named without its text."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from ..model.entry import FACT_LISTS, STAMP, Entry, as_list, texts_in
from ..model.fold import fold
from ..model.marks import last_day, with_until
from .address import Address

TEXTS = ("feeling", "notes")  # the fields that a write replaces whole
LISTED_LENGTH = 200  # characters; the rest of a fact is on its own page


@dataclass(frozen=True)
class Fact:
    character: str
    target: str
    field: str
    value: Any  # as it is stored
    text: str
    until: date | None

    @classmethod
    def of(cls, character: str, target: str, field: str, value: Any) -> "Fact":
        if field in FACT_LISTS and isinstance(value, str):
            until = last_day(value)
            text = with_until(value, None) if until else value
            return cls(character, target, field, value, text, until)
        return cls(character, target, field, value, text_of(value), None)

    @property
    def key(self) -> str:
        return key_of(self.value)

    @property
    def address(self) -> Address:
        return Address("fact", self.character, self.target, self.field, self.key)

    @property
    def is_editable(self) -> bool:
        """A hand can put things in the file that no update can name."""
        return isinstance(self.value, str) and self.field in (*FACT_LISTS, *TEXTS)

    @property
    def is_long(self) -> bool:
        return len(self.text) > LISTED_LENGTH

    def has_passed(self, today: date) -> bool:
        return self.until is not None and self.until < today


def facts_in(character: str, target: str, entry: Entry) -> Iterator[Fact]:
    """Within a list, the oldest first."""
    for field, values in entry.items():
        is_a_closeness = field == "closeness" and closeness_in(values) is not None
        if field not in (STAMP, "aliases") and not is_a_closeness:
            for value in as_list(values):
                if value != "":
                    yield Fact.of(character, target, field, value)


def lists_holding(fact: Fact, entry: Entry) -> list[str]:
    return [name for name in FACT_LISTS if fact.value in texts_in(entry, name)]


def dropped_by_merge(going: Entry, staying: Entry) -> Entry:
    """The values of the one that would give way to the other's."""
    return fold("going", going, "staying", staying).lost


def closeness_in(value: Any) -> float | None:
    """None for whatever else a hand has written there."""
    return float(max(0, min(1, value))) if type(value) in (int, float) else None


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def key_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
