"""Cuts items into the terms by which `similar.py` compares them.

A term is the stem of a word or, where words have no spaces, an ideograph or a pair of characters.
"""

import re
from collections.abc import Sequence
from operator import add
from typing import NamedTuple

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


class Cut(NamedTuple):
    wording: str
    circumstance: int | None  # which of `wording.CIRCUMSTANCES` it tells
    terms: set[str]
    is_spaced: bool


def wordings(items: Sequence[str]) -> list[str]:
    """Equal for items that differ only in case or closing punctuation."""
    if not items:
        return []
    starts = (unmarked(item)[:_LONGEST].replace(_END, " ") for item in items)
    keys = map(str.strip, search_key(_END.join(starts)).split(_END))
    return [key.rstrip(_CLOSING_PUNCTUATION) or key for key in keys]


def cut(items: Sequence[str]) -> list[Cut]:
    """They are worked on as one text, a line each, which takes a fraction of the time."""
    if not items:
        return []
    keys = wordings(items)
    text = _END.join(keys)
    circumstances = _circumstances_by_line(text)
    text = re.sub("|".join(wording.SPELLINGS), lambda found: wording.SPELLINGS[found[0]], text)
    text = re.sub(wording.EMPTY_JAPANESE, " ", text)

    words_in = re.compile(WORD).findall
    lines = list(map(words_in, text.split(_END)))
    words = set().union(*lines)
    unspaced = set(filter(re.compile(ONE_UNSPACED).match, words))
    terms = _terms_of_spaced(words - unspaced) | _terms_of_unspaced(unspaced)
    return [
        Cut(
            key,
            circumstances.get(place),
            set().union(*map(terms.__getitem__, line)),
            unspaced.isdisjoint(line),
        )
        for place, (key, line) in enumerate(zip(keys, lines, strict=True))
    ]


def _terms_of_spaced(words: set[str]) -> dict[str, list[str]]:
    return {word: [] if word in _EMPTY_WORDS else [_stem(word)] for word in words}


def _terms_of_unspaced(runs: set[str]) -> dict[str, list[str]]:
    singles_in = re.compile(WORD_BY_ITSELF).findall
    return {run: [*map(add, run, run[1:]), *singles_in(run)] for run in runs}


def _circumstances_by_line(text: str) -> dict[int, int]:
    by_line = {}
    for number, pattern in enumerate(wording.CIRCUMSTANCES):
        line = 0
        position = 0
        for found in re.finditer(pattern, text):
            line += text.count(_END, position, found.start())
            position = found.start()
            by_line[line] = number
    return by_line
