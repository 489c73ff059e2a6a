"""Whether a newer item may repeat or outdate an older one."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..memory.text import search_key
from ..memory.until import fact_in

_ALIKE = 0.3


class Similar:
    """One entry's items, oldest first. Each is known by its place among them."""

    def __init__(self, items: Sequence[str]) -> None:
        self._terms = [set(pairwise(f" {search_key(fact_in(item).text)} ")) for item in items]
        self._holders = defaultdict(list)
        for place, terms in enumerate(self._terms):
            for term in terms:
                self._holders[term].append(place)

    def older(self, place: int) -> list[int]:
        """The earlier items that this one may repeat or outdate, best first."""
        alike = {other: score for other, score in self._alike(place) if other < place}
        return sorted(alike, key=alike.__getitem__, reverse=True)

    def newest(self, place: int) -> int | None:
        """The newest later item that may repeat or outdate this one."""
        return max((other for other, _ in self._alike(place) if other > place), default=None)

    def _alike(self, place: int) -> Iterator[tuple[int, float]]:
        terms = self._terms[place]
        rarest = sorted(terms, key=lambda term: (len(self._holders[term]), term))[:6]
        for other in {other for term in rarest for other in self._holders[term][-8:]}:
            its_terms = self._terms[other]
            score = len(terms & its_terms) / math.sqrt(len(terms) * len(its_terms))
            if score >= _ALIKE:
                yield other, score
