"""The one test of whether a newer item may repeat or outdate an older one. It is only a guess.

Two items are alike if they differ only in case or closing punctuation, if both tell where someone
lives or works, or if enough of either one's terms are in the other. Rare terms weigh most. The
numbers lie on a plateau of `tests/bench/changes.py`.

An item is compared only with the few that share its rarest terms, so going through a whole entry
takes time in proportion to its size.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from .terms import KINDS, LIGHT_TERMS, cut

# The share of the newer item that must be in the older. In a phrase of a few words, one is enough.
_ENOUGH = 0.33
_ENOUGH_OF_A_PHRASE = 0.2
_WORDS_IN_A_PHRASE = 6
_WORTH_OF_OLDER = 0.8  # how the share of the older item counts, beside that of the newer
_WORTH_OF_LIGHT = 0.4
_IMAGINED_ITEMS = 50  # without these, nothing would be rare in a short list
_MOST_COMPARED = 16
_MOST_OF_A_SORT = 5  # with the same wording, or the same circumstance

_ALIKE = 1.0  # the least likeness that counts


class Similar:
    """One entry's items, oldest first. Each is known by its place among them."""

    def __init__(self, items: Sequence[str]) -> None:
        self._items = cut(items)
        self._by_wording: dict[str, list[int]] = defaultdict(list)
        self._by_circumstance: dict[int, list[int]] = defaultdict(list)
        self._by_term: dict[str, list[int]] = defaultdict(list)
        for place, (wording, circumstance, terms, _) in enumerate(self._items):
            self._by_wording[wording].append(place)
            if circumstance is not None:
                self._by_circumstance[circumstance].append(place)
            for term in terms:
                self._by_term[term].append(place)
        self._weights = _Weights(self._by_term, len(items))
        self._sizes: dict[int, float] = {}

    def older(self, place: int, before: int | None = None) -> list[int]:
        """The earlier items that this one may repeat or outdate, best first. With `before`, only
        those before that place."""
        others = self._candidates(place, range(place if before is None else before))
        likeness = {other: self._likeness(other, place) for other in others}
        alike = [other for other in others if likeness[other] >= _ALIKE]
        return sorted(alike, key=likeness.__getitem__, reverse=True)

    def newest(self, place: int) -> int | None:
        """The newest later item that may repeat or outdate this one."""
        for other in self._candidates(place, range(place + 1, len(self._items))):
            if self._likeness(place, other) >= _ALIKE:
                return other
        return None

    def with_same_wording(self, place: int) -> list[int]:
        """The earlier items that differ from this one only in case or closing punctuation."""
        places = self._by_wording[self._items[place].wording]
        return places[: bisect_left(places, place)]

    def _candidates(self, place: int, among: range) -> list[int]:
        """Those worth comparing it with, newest first."""
        item = self._items[place]
        found = set(_last(self._by_wording[item.wording], among, _MOST_OF_A_SORT))
        if item.circumstance is not None:
            found.update(_last(self._by_circumstance[item.circumstance], among, _MOST_OF_A_SORT))
        # Sorted twice, so that the order of equally rare terms is the same in every process.
        for holders in sorted(map(self._by_term.__getitem__, sorted(item.terms)), key=len):
            if len(found) >= _MOST_COMPARED:
                break
            if len(holders) > 1:
                found.update(_last(holders, among, _MOST_COMPARED - len(found)))
        return sorted(found, reverse=True)

    def _likeness(self, older: int, newer: int) -> float:
        old, new = self._items[older], self._items[newer]
        if old.wording == new.wording:
            return math.inf
        shared = self._weights.of_all(old.terms & new.terms)
        share = shared / min(self._size(newer), self._size(older) / _WORTH_OF_OLDER)
        is_a_phrase = new.is_spaced and len(new.terms) <= _WORDS_IN_A_PHRASE
        likeness = share / (_ENOUGH_OF_A_PHRASE if is_a_phrase else _ENOUGH)
        if old.circumstance is not None and old.circumstance == new.circumstance:
            likeness += _ALIKE
        return likeness

    def _size(self, place: int) -> float:
        """With one term more than it has, or カレー would be half of レース."""
        if place not in self._sizes:
            terms = self._items[place].terms
            self._sizes[place] = self._weights.of_all(terms) + self._weights.of_rarest
        return self._sizes[place]


class _Weights(dict[str, float]):
    """By term. Each is worked out when it is first needed, and an update needs few."""

    def __init__(self, holders: dict[str, list[int]], items: int) -> None:
        self._holders = holders
        self._items = items + _IMAGINED_ITEMS
        self.of_rarest = self._rarity(1)

    def __missing__(self, term: str) -> float:
        holders = len(self._holders[term])
        is_light = term in LIGHT_TERMS or (term in KINDS and holders > 2)
        self[term] = self._rarity(holders) * (_WORTH_OF_LIGHT if is_light else 1)
        return self[term]

    def of_all(self, terms: set[str]) -> float:
        return math.fsum(map(self.__getitem__, terms))

    def _rarity(self, holders: int) -> float:
        return math.log(self._items / (holders + 0.5))


def _last(places: list[int], among: range, most: int) -> list[int]:
    end = bisect_left(places, among.stop)
    return places[max(bisect_left(places, among.start), end - most) : end]
