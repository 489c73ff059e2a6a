"""What the owner does to one fact in an entry, in every list that holds it.

An update adds and removes by words, and infers the rest. Here the facts are known by their ids, and
each becomes exactly what the owner has said, in its own place.
"""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import NamedTuple

from .errors import RefusalError
from .fact import Fact
from .lists import Listed
from .marks import fact_key, marks_of, with_until
from .profile import parts_of
from .store import FACT_LISTS, PRIVATE, PROFILE, Entry, as_list, texts_in

KINDS = (PROFILE, "important", "likes", "dislikes")  # the lists that say what sort of fact it is
_A_DAY = timedelta(days=1)


class Swap(NamedTuple):
    old: Fact | None
    new: Listed | None


Restating = Callable[[list[Fact]], list[Swap]]  # of one character's copies


def correcting(text: str, kind: str = "") -> Restating:
    """With a kind it also moves to that list. A pin stays one, and so does a secret."""

    def swap(fact: Fact) -> Swap:
        field = kind if kind and fact.field in KINDS else fact.field
        return Swap(fact, Listed(field, fact.value if _says(fact, text) else text))

    return lambda facts: [swap(fact) for fact in facts]


def succeeding(text: str, today: date) -> Restating:
    """A value of the profile takes the place of this one alone, even if that is an allergy."""
    begins = marks_of(text).start or today
    last_day = max(begins, date.min + _A_DAY) - _A_DAY

    def swaps(facts: list[Fact]) -> list[Swap]:
        if _says(facts[0], text):
            return []
        # A plan may yet be moved or dropped, so it marks no end before its day.
        ended = facts if begins <= today else []
        endings = [Swap(f, Listed(f.field, with_until(f.value, last_day))) for f in ended]
        return [*endings, Swap(None, Listed(PROFILE, text))]

    return swaps


def removing(facts: list[Fact]) -> list[Swap]:
    return [Swap(fact, None) for fact in facts]


def pinning(facts: list[Fact]) -> list[Swap]:
    """A like or a dislike stays in its list too, which says which of the two it is."""
    return [
        Swap(fact if fact.field == "important" else None, Listed("pinned", fact.value))
        for fact in facts
        if fact.field in KINDS
    ]


def unpinning(facts: list[Fact]) -> list[Swap]:
    """What was only a pin is kept as important."""
    is_only_a_pin = all(fact.field == "pinned" for fact in facts)
    return [
        Swap(fact, Listed("important", fact.value) if is_only_a_pin else None)
        for fact in facts
        if fact.field == "pinned"
    ]


def hiding(facts: list[Fact]) -> list[Swap]:
    listed = [fact for fact in facts if fact.field in FACT_LISTS]
    return [Swap(fact, Listed(PRIVATE, listed[0].value)) for fact in listed]


def disclosing(kind: str) -> Restating:
    return lambda facts: [Swap(f, Listed(kind, f.value)) for f in facts if f.field == PRIVATE]


def restated(entry: Entry, swaps: Iterable[Swap]) -> Entry:
    entry = dict(entry)
    for old, new in swaps:
        if old and old.field not in FACT_LISTS:
            entry[old.field] = new.text if new else ""
            continue
        place = None
        if old:
            items = as_list(entry[old.field])
            entry[old.field] = [item for item in items if item != old.value]
            place = items.index(old.value) if new and new.field == old.field else None
        if new and not _holds(entry, new):
            items = list(as_list(entry.get(new.field)))
            items.insert(len(items) if place is None else place, new.text)
            entry[new.field] = items
    return entry


def other_day() -> RefusalError:
    return RefusalError("other-until", "That is held already, with other days or with none.")


def _says(fact: Fact, text: str) -> bool:
    """A form gives a colon or a mark in our spelling, which is no reason to rewrite it."""
    held, given = marks_of(fact.value), marks_of(text)
    if fact.field == PROFILE and parts_of(fact.value) == parts_of(text):
        return held._replace(words="") == given._replace(words="")
    return held == given


def _holds(entry: Entry, item: Listed) -> bool:
    """Only a profile may have the same words twice: as they were once, and as they are again."""
    key = fact_key(item.text)
    alike = [text for text in texts_in(entry, item.field) if fact_key(text) == key]
    days = marks_of(item.text)._replace(words="")
    if any(marks_of(text)._replace(words="") == days for text in alike):
        return True
    if alike and item.field != PROFILE:
        raise other_day()
    return False
