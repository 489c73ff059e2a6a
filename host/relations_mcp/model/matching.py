"""Which held texts a caller means, who may not type them quite as they are stored."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

from .marks import fact_key, last_day, marks_of, unmarked
from .profile import value_key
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
