"""The one test of whether a newer item may repeat or outdate an older one. It is only a guess.

Two items are alike if they differ only in case or closing punctuation, if both tell where someone
lives or works, or if enough of either one's terms are in the other. Rare terms weigh most, and
between short phrases less is enough. One of the shared terms must be telling: no name, number or
everyday word, and no aside in a long text. The numbers were tuned with `tests/bench/changes.py`.

An item is compared only with the few that share its rarest terms, so going through a whole entry
takes time in proportion to its size.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from .terms import KINDS, LIGHT_TERMS, Worded, is_telling, terms_of_names

# The share of the newer item that must be in the older. In a phrase of a few words, one is enough.
_ENOUGH = 0.33
_ENOUGH_OF_A_PHRASE = 0.2
_WORDS_IN_A_PHRASE = 6
_ENOUGH_ON_ONE_SUBJECT = 0.07  # Japanese phrases have several terms for each word
_WORTH_OF_OLDER = 0.8  # how the share of the older item counts, beside that of the newer
_WORTH_OF_LIGHT = 0.4
# So many terms at the start say what an item is about, and so many shared ones count anywhere.
_OPENING = 4
_TELLING_ANYWHERE = 3
_TERMS_FOR_A_WORD = 5  # where there are no spaces
_IMAGINED_ITEMS = 50  # without these, nothing would be rare in a short list
_MOST_COMPARED = 16
_MOST_OF_A_SORT = 5  # with the same wording, or the same circumstance

_ALIKE = 1.0  # the least likeness that counts


class Similar:
    """One entry's items, oldest first. Each is known by its place among them."""

    def __init__(self, items: Iterable[Worded], names: Iterable[str] = ()) -> None:
        """`names` are those of people."""
        self._items = list(items)
        self._by_wording: dict[str, list[int]] = defaultdict(list)
        self._by_circumstance: dict[int, list[int]] = defaultdict(list)
        for place, item in enumerate(self._items):
            self._by_wording[item.wording].append(place)
            if item.circumstance is not None:
                self._by_circumstance[item.circumstance].append(place)
        self._overlap = _Overlap(self._items, names)

    def older(self, place: int, before: int | None = None) -> list[int]:
        """The earlier items that this one may repeat or outdate, best first. With `before`, only
        those before that place."""
        others = self._candidates(place, range(place if before is None else before))
        likeness = {other: self._likeness(other, place) for other in others}
        alike = [other for other in others if likeness[other] >= _ALIKE]
        return sorted(alike, key=likeness.__getitem__, reverse=True)

    def in_words(self, place: int, before: int) -> list[int]:
        """The items before that place that are like it in their very words, and not only in
        telling of a home or a job."""
        return [
            other
            for other in self._candidates(place, range(before))
            if self._items[other].wording == self._items[place].wording
            or self._overlap.between(other, place) >= _ALIKE
        ]

    def with_same_wording(self, place: int) -> list[int]:
        """The last few before it that differ from it only in case or closing punctuation."""
        return _last(self._by_wording[self._items[place].wording], range(place), _MOST_OF_A_SORT)

    def _candidates(self, place: int, among: range) -> list[int]:
        """Those worth comparing it with, newest first."""
        item = self._items[place]
        found = set(_last(self._by_wording[item.wording], among, _MOST_OF_A_SORT))
        if item.circumstance is not None:
            found.update(_last(self._by_circumstance[item.circumstance], among, _MOST_OF_A_SORT))
        for sharers in self._overlap.sharers(place):
            found.update(_last(sharers, among, _MOST_COMPARED - len(found)))
            if len(found) >= _MOST_COMPARED:
                break
        return sorted(found, reverse=True)

    def _likeness(self, older: int, newer: int) -> float:
        if self._items[older].wording == self._items[newer].wording:
            return math.inf
        likeness = self._overlap.between(older, newer)
        circumstance = self._items[older].circumstance
        if circumstance is not None and circumstance == self._items[newer].circumstance:
            likeness += _ALIKE
        return likeness


class _Overlap:
    """How much of two items' terms they share."""

    def __init__(self, items: list[Worded], names: Iterable[str]) -> None:
        self._items = items
        self._names = terms_of_names(names)
        self._count = len(items) + _IMAGINED_ITEMS
        holders: dict[str, list[int]] = defaultdict(list)
        for place, item in enumerate(items):
            for term in item.terms:
                holders[term].append(place)
        self._holders = holders
        self._counts = dict(zip(holders, map(len, holders.values()), strict=True))
        self._terms = cache(lambda place: set(items[place].terms))

    def sharers(self, place: int) -> Iterator[list[int]]:
        """The holders of each term that it shares with any other, the rarest term's first."""
        # The terms are sorted, so that equally rare ones come in one order in every process.
        for term in sorted(sorted(self._terms(place)), key=self._counts.__getitem__):
            if self._counts[term] > 1:
                yield self._holders[term]

    def between(self, older: int, newer: int) -> float:
        """1 is just enough."""
        shared = self._terms(older) & self._terms(newer)
        if not self._has_telling(shared, older, newer):
            return 0
        size = min(self._size(newer), self._size(older) / _WORTH_OF_OLDER)
        return self._total(shared) / size / self._enough(older, newer)

    def _has_telling(self, shared: set[str], older: int, newer: int) -> bool:
        telling = set(filter(is_telling, shared - self._names))
        if len(telling) >= self._terms_for(_TELLING_ANYWHERE, newer):
            return True
        return bool(telling and telling.intersection(self._opening(older), self._opening(newer)))

    def _opening(self, place: int) -> list[str]:
        """In a long text, the later terms are asides."""
        terms = [t for t in self._items[place].terms if is_telling(t) and t not in self._names]
        return terms[: self._terms_for(_OPENING, place)]

    def _terms_for(self, words: int, place: int) -> int:
        return words if self._items[place].is_spaced else words * _TERMS_FOR_A_WORD

    def _enough(self, older: int, newer: int) -> float:
        if _have_one_subject(self._items[older].nouns, self._items[newer].nouns):
            return _ENOUGH_ON_ONE_SUBJECT
        if self._items[newer].is_spaced and len(self._terms(newer)) <= _WORDS_IN_A_PHRASE:
            return _ENOUGH_OF_A_PHRASE
        return _ENOUGH

    def _size(self, place: int) -> float:
        """With one term more than it has, or カレー would be half of レース."""
        return self._total(self._terms(place)) + self._rarity(1)

    def _total(self, terms: set[str]) -> float:
        return math.fsum(map(self._weight, terms))

    def _weight(self, term: str) -> float:
        holders = self._counts[term]
        is_light = term in LIGHT_TERMS or (term in KINDS and holders > 2)
        return self._rarity(holders) * (_WORTH_OF_LIGHT if is_light else 1)

    def _rarity(self, holders: int) -> float:
        return math.log(self._count / (holders + 0.5))


def _have_one_subject(nouns: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return bool(nouns and others) and (nouns[0] in others or others[0] in nouns)


def _last(places: list[int], among: range, most: int) -> list[int]:
    end = bisect_left(places, among.stop)
    return places[max(bisect_left(places, among.start), end - most) : end]
