"""Scores texts against a question in ordinary words, with no model and no index.

The question is cut into terms: pieces of words, so that endings and typos matter little, and
single and paired characters where words have no spaces. A text scores for each term that it holds,
the more the rarer the term is, as in BM25. The weights are round numbers on a broad plateau of
`tests/bench/recall.py`.
"""

import math
import re
from itertools import islice, pairwise

from ..memory.text import search_key

MAX_TERMS = 400  # about 80 words; each term costs one pass over the texts

_IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_UNSPACED = f"\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc\uac00-\ud7af{_IDEOGRAPHS}{_EMOJI}"
# Not compiled here: ranges this wide would cost every start of the server 12 ms.
_WORD = f"[{_UNSPACED}]+|[^\\W_{_UNSPACED}]+"
_HAS_NO_SPACES = f"[{_UNSPACED}]"
_MEANS_SOMETHING_ALONE = f"[{_IDEOGRAPHS}{_EMOJI}]"
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|s)$")
_GRAMMAR = re.compile(
    "a|an|the|of|to|in|on|at|for|with|and|or|as|by|from|about|s|t|that|this"
    "|is|are|was|were|be|been|do|does|did|has|have|had|would|could|should|will|can|might"
    "|what|when|where|who|whom|whose|which|why|how"
    "|i|me|my|you|your|he|his|she|her|it|its|they|their"
)
_PIECE = 4
# Beside 1 for a word or an ideograph. A pair adds less where its halves count by themselves.
_PAIR, _PAIR_WITH_IDEOGRAPH, _PAIR_OF_WORDS = 0.8, 0.4, 0.3
_LENGTH_PENALTY = 0.25


def words_of(text: str) -> str:
    """The text as it is searched: its words, each between spaces."""
    return f" {' '.join(re.findall(_WORD, search_key(text)))} "


def mentions(words: str, name: str) -> bool:
    """Whether the result of `words_of` holds the name, and not as part of a longer word."""
    wanted = words_of(name)
    if re.search(_HAS_NO_SPACES, wanted):
        return wanted.strip() in words
    return not wanted.isspace() and wanted in words


def scores(texts: list[str], question: str) -> list[float]:
    """One for each text; 0 if it has nothing in common with the question."""
    searched = [words_of(text) for text in texts]
    totals = [0.0] * len(texts)
    for term, weight in islice(_terms(question).items(), MAX_TERMS):
        holders = [number for number, text in enumerate(searched) if term in text]
        rarity = math.log((len(texts) + 1) / (len(holders) + 0.5))
        for number in holders:
            totals[number] += weight * rarity
    usual_length = sum(map(len, searched)) / (len(texts) or 1)
    return [
        total / (1 + _LENGTH_PENALTY * (len(text) / usual_length - 1))
        for total, text in zip(totals, searched, strict=True)
    ]


def _terms(question: str) -> dict[str, float]:
    terms: dict[str, float] = {}
    previous = ""
    for word in words_of(question).split():
        if re.match(_HAS_NO_SPACES, word):
            for pair in map("".join, pairwise(word)):
                terms[pair] = (
                    _PAIR_WITH_IDEOGRAPH if re.search(_MEANS_SOMETHING_ALONE, pair) else _PAIR
                )
            terms |= dict.fromkeys(re.findall(_MEANS_SOMETHING_ALONE, word), 1.0)
            previous = ""
        elif _GRAMMAR.fullmatch(word):
            previous = ""
        else:
            pieces = _pieces(word)
            terms |= dict.fromkeys(pieces, len(pieces) ** -0.75)  # a long word is still one word
            if previous:
                terms[f"{previous[-3:]} {word[:3]}"] = _PAIR_OF_WORDS
            previous = word
    return terms


def _pieces(word: str) -> list[str]:
    stem = " " + _ENDING.sub("", word)
    if len(stem) < _PIECE:
        return [stem + " "]
    return [stem[start : start + _PIECE] for start in range(len(stem) - _PIECE + 1)]
