"""Cuts items into the terms by which `similar.py` compares them.

A term is the stem of a word or, where words have no spaces, an ideograph or a pair of characters.
The items are worked on as one text, a line each, which takes a fraction of the time.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from operator import add
from typing import NamedTuple

from ..model.marks import unmarked
from ..model.text import item_key, search_key
from . import wording
from .scripts import IDEOGRAPHS, ONE_UNSPACED, WORD, WORD_BY_ITSELF

_END = "\0"  # of a line. Unlike a line feed, it is not trimmed from a key.
_LONGEST = 300  # characters: the start of a text says enough
_CLOSING_PUNCTUATION = " .。!?,、;:~"  # as NFKC leaves them, which makes … three full stops
_DOUBLED_BEFORE_ENDING = re.compile(r"([bdgmnprt])\1(?=ing$|ed$)")
_ENDING = re.compile(r"(?<=\w{3})(?:ie[sd]|y?ings?|y?e[sd]|y?(?<!s)s|[ey])$")
_LONGEST_STEM = 6
_LONGEST_PHRASE = 16  # characters of Japanese
# Japanese has no spaces, but its scripts show its nouns: a run of katakana, a run of kanji, or one
# kanji before a particle. One before any other kana is the stem of a verb or an adjective.
_KATAKANA_NOUN = "[ァ-ヺ][ァ-ヺー]+"
_NOUN = f"{_KATAKANA_NOUN}|[{IDEOGRAPHS}]{{2,}}|(?<!\\d)[{IDEOGRAPHS}]り?(?=[はがをのにともや]|$)"


def _stem(word: str) -> str:
    if word.isdigit():
        return word
    return _ENDING.sub("", _DOUBLED_BEFORE_ENDING.sub(r"\1", word))[:_LONGEST_STEM]


_EMPTY_WORDS = frozenset(wording.EMPTY_ENGLISH.split())
LIGHT_TERMS = frozenset(map(_stem, wording.LIGHT_ENGLISH.split()))
KINDS = frozenset(map(_stem, wording.KINDS_IN_ENGLISH.split()))
_UNTELLING = LIGHT_TERMS.union(map(_stem, wording.UNTELLING_ENGLISH.split()))
_LIGHT_NOUNS = frozenset(wording.LIGHT_JAPANESE.split())


class Worded(NamedTuple):
    """What an item is compared by."""

    wording: str
    terms: tuple[str, ...]  # one that it has twice is there twice
    is_spaced: bool
    nouns: tuple[str, ...]  # if it is a short phrase in Japanese; the first is its subject
    circumstance: int | None  # which of `wording.CIRCUMSTANCES` it tells


def wordings_of(items: Sequence[str]) -> list[str]:
    """Equal for items that differ only in case or closing punctuation."""
    if not items:
        return []
    starts = (unmarked(item)[:_LONGEST].replace(_END, " ") for item in items)
    keys = map(str.strip, search_key(_END.join(starts)).split(_END))
    return [key.rstrip(_CLOSING_PUNCTUATION) or key for key in keys]


def worded(items: list[str]) -> Iterator[Worded]:
    wordings = wordings_of(items)
    if not wordings:
        return
    text = _END.join(wordings)
    circumstances = _circumstances(_END + text)
    text = re.sub("|".join(wording.SPELLINGS), lambda found: wording.SPELLINGS[found[0]], text)
    text = re.sub(wording.EMPTY_JAPANESE, " ", text)
    words_in = re.compile(WORD).findall
    unspaced_in = re.compile(ONE_UNSPACED).search
    terms_by_word = cache(_terms_of)  # items share most of their words
    for place, line in enumerate(text.split(_END)):
        terms = chain.from_iterable(map(terms_by_word, words_in(line)))
        is_spaced = not unspaced_in(line)
        is_short = len(wordings[place]) <= _LONGEST_PHRASE
        nouns = _nouns_in(items[place]) if is_short and not is_spaced else ()
        yield Worded(wordings[place], tuple(terms), is_spaced, nouns, circumstances.get(place))


def is_telling(term: str) -> bool:
    """Not a number, a word of time, or one that all kinds of facts have."""
    return not (term[0].isdigit() or term in _UNTELLING or term in _LIGHT_NOUNS)


def terms_of_names(names: Iterable[str]) -> set[str]:
    """A kanji of a name is a word in its own right."""
    words = set(re.findall(WORD, search_key(" ".join(names))))
    return {term for word in words for term in _terms_of(word) if len(term) > 1}


def _terms_of(word: str) -> list[str]:
    if re.match(ONE_UNSPACED, word):
        return [*map(add, word, word[1:]), *re.findall(WORD_BY_ITSELF, word)]
    return [] if word in _EMPTY_WORDS else [_stem(word)]


def _nouns_in(item: str) -> tuple[str, ...]:
    """A run of kanji counts by its pairs, so that 電車通勤 has 通勤."""
    nouns: list[str] = []
    for run in re.findall(_NOUN, item_key(unmarked(item))):
        is_whole = len(run) <= 2 or re.match(_KATAKANA_NOUN, run)
        nouns += [run] if is_whole else map(add, run, run[1:])
    return tuple(noun for noun in nouns if noun not in _LIGHT_NOUNS)


def _circumstances(text: str) -> dict[int, int]:
    """By line."""
    by_place = {}
    for number, pattern in enumerate(wording.CIRCUMSTANCES):
        place = 0
        position = 0
        for found in re.finditer(pattern, text):
            place += text.count(_END, position, found.start())
            position = found.start()
            by_place[place] = number
    return by_place
