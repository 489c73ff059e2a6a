"""Cuts items into the terms by which `similar.py` compares them.

A term is the stem of a word or, where words have no spaces, an ideograph or a pair of characters.
The items are worked on as one text, a line each, which takes a fraction of the time.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import add

from ..memory.text import search_key
from ..memory.until import unmarked
from . import wording
from .scripts import ONE_UNSPACED, WORD, WORD_BY_ITSELF

_END = "\0"  # of a line. Unlike a line feed, it is not trimmed from a key.
_LONGEST = 300  # characters: the start of a text says enough
_CLOSING_PUNCTUATION = " .。!?,、;:~"  # as NFKC leaves them, which makes … three full stops
_DOUBLED_BEFORE_ENDING = re.compile(r"([bdgmnprt])\1(?=ing$|ed$)")
_ENDING = re.compile(r"(?<=\w{3})(?:ie[sd]|y?ings?|y?e[sd]|y?(?<!s)s|[ey])$")
_LONGEST_STEM = 6


def _stem(word: str) -> str:
    if word.isdigit():
        return word
    return _ENDING.sub("", _DOUBLED_BEFORE_ENDING.sub(r"\1", word))[:_LONGEST_STEM]


_EMPTY_WORDS = frozenset(wording.EMPTY_ENGLISH.split())
LIGHT_TERMS = frozenset(map(_stem, wording.LIGHT_ENGLISH.split()))
KINDS = frozenset(map(_stem, wording.KINDS_IN_ENGLISH.split()))


def wordings_of(items: Sequence[str]) -> list[str]:
    """Equal for items that differ only in case or closing punctuation."""
    if not items:
        return []
    starts = (unmarked(item)[:_LONGEST].replace(_END, " ") for item in items)
    keys = map(str.strip, search_key(_END.join(starts)).split(_END))
    return [key.rstrip(_CLOSING_PUNCTUATION) or key for key in keys]


class Terms:
    """Of some items, which are known by their places. Items share most of their words, so terms are
    made once for each word, and gathered for an item only when it is asked about."""

    def __init__(self, wordings: list[str]) -> None:
        text = _END.join(wordings)
        text = re.sub("|".join(wording.SPELLINGS), lambda found: wording.SPELLINGS[found[0]], text)
        text = re.sub(wording.EMPTY_JAPANESE, " ", text)
        self._words = list(map(re.compile(WORD).findall, text.split(_END)))
        places_by_word: dict[str, list[int]] = defaultdict(list)
        for place, words in enumerate(self._words):
            for word in words:
                places_by_word[word].append(place)

        self._unspaced = set(filter(re.compile(ONE_UNSPACED).match, places_by_word))
        singles_in = re.compile(WORD_BY_ITSELF).findall
        self._terms_by_word: dict[str, list[str]] = {}
        self._places_by_term: dict[str, list[list[int]]] = defaultdict(list)  # a list a word
        for word, places in places_by_word.items():
            if word in self._unspaced:
                terms = [*map(add, word, word[1:]), *singles_in(word)]
            else:
                terms = [] if word in _EMPTY_WORDS else [_stem(word)]
            self._terms_by_word[word] = terms
            for term in terms:
                self._places_by_term[term].append(places)

    def of(self, place: int) -> set[str]:
        return set().union(*map(self._terms_by_word.__getitem__, self._words[place]))

    def is_spaced(self, place: int) -> bool:
        return self._unspaced.isdisjoint(self._words[place])

    def count(self, term: str) -> int:
        return sum(map(len, self._places_by_term[term]))

    def holders(self, term: str) -> list[int]:
        """In order. An item that has the term twice is there twice."""
        return sorted(chain.from_iterable(self._places_by_term[term]))


def circumstances(wordings: list[str]) -> dict[int, int]:
    """By place, which of `wording.CIRCUMSTANCES` an item tells, if any."""
    text = _END.join(wordings)
    by_place = {}
    for number, pattern in enumerate(wording.CIRCUMSTANCES):
        place = 0
        position = 0
        for found in re.finditer(pattern, text):
            place += text.count(_END, position, found.start())
            position = found.start()
            by_place[place] = number
    return by_place
