"""Scores texts against a question in ordinary words, with no model and no index.

The question is cut into terms: pieces of words, so that endings and typos matter little, and
single and paired characters where words have no spaces. A text scores for each term that it holds,
the more the rarer the term is, as in BM25. The weights are round numbers on a broad plateau of
`tests/bench/recall.py`.
"""

import math
import re
from itertools import islice, pairwise

from ..model.text import search_key

# Which characters of a search key make words, and which scripts put no spaces between them. They
# are not compiled here, since ranges this wide would cost every start of the server 12 ms.
IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
HANGUL = "\uac00-\ud7af"  # it has spaces, but a noun's particle is joined to it
_KANA = "\u3005\u3041-\u30fa\u30fc"
_THAI_TO_KHMER = "\u0e00-\u109f\u1780-\u17ff"
UNSPACED = f"{_THAI_TO_KHMER}{_KANA}{HANGUL}{IDEOGRAPHS}{EMOJI}"

SPACED_WORD = f"[^\\W_{UNSPACED}]+"
WORD = f"[{UNSPACED}]+|{SPACED_WORD}"  # or a whole stretch without spaces
ONE_UNSPACED = f"[{UNSPACED}]"
WORD_BY_ITSELF = f"[{IDEOGRAPHS}{EMOJI}]"


MAX_TERMS = 400  # about 80 words; each term costs one pass over the texts

_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|s)$")
_GRAMMAR = re.compile(
    "a|an|the|of|to|in|on|at|for|with|and|or|as|by|from|about|s|t|that|this"
    "|is|are|was|were|be|been|do|does|did|has|have|had|would|could|should|will|can|might"
    "|what|when|where|who|whom|whose|which|why|how"
    "|i|me|my|you|your|he|his|she|her|it|its|they|their"
)
_KOREAN_PARTICLE = re.compile(
    "(?:은|는|이|가|을|를|의|에|에서|에게|도|만|와|과|로|으로|랑|이랑|하고)?"
)
_PIECE = 4
_SCRAP = 2  # characters
# Beside 1 for a word or an ideograph. A pair adds less where its halves count by themselves.
_PAIR = 0.8
_PAIR_WITH_IDEOGRAPH = 0.4
_PAIR_OF_WORDS = 0.3
_WHOLE_WORD = 0.2
_FEW_WORDS = 3  # in a question, the other words tell the items apart
_LENGTH_PENALTY = 0.25


def words_of(text: str) -> str:
    """The text as it is searched: its words, each between spaces."""
    return _spaced(re.findall(WORD, search_key(text)))


def _words_of_each(texts: list[str]) -> list[str]:
    """They are made into keys as one text, in a fraction of the time."""
    joined = "\0".join([text.replace("\0", " ") for text in texts])
    keys = search_key(joined).split("\0") if texts else []
    return list(map(_spaced, map(re.compile(WORD).findall, keys)))


def _spaced(words: list[str]) -> str:
    return f" {' '.join(words)} "


def mentions(words: str, name: str) -> bool:
    """Whether the result of `words_of` holds the name, and not as part of a longer word."""
    wanted = words_of(name)
    if re.search(ONE_UNSPACED, wanted):
        return wanted.strip() in words
    return not wanted.isspace() and wanted in words


def occurs(word: str, key: str) -> bool:
    """Whether a search key holds the word, and not in the middle of a spaced word or a number."""
    start = key.find(word)
    while start >= 0:
        end = start + len(word)
        starts_inside = start > 0 and _run_together(key[start - 1], word[0])
        ends_inside_number = word[-1].isdecimal() and key[end : end + 1].isdecimal()
        if not starts_inside and not ends_inside_number:
            return True
        start = key.find(word, start + 1)
    return False


def _run_together(first: str, second: str) -> bool:
    pair = first + second
    return pair.isdecimal() or (pair.isalpha() and not re.search(ONE_UNSPACED, pair))


def scores(texts: list[str], question: str) -> list[float]:
    """One for each text; 0 if it has nothing in common with the question."""
    searched = _words_of_each(texts)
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


def share_little(texts: list[str], question: str) -> list[bool]:
    """For each text, whether it has only scraps of the question: no more than two characters
    where words have no spaces, and less than half of any other word."""
    terms = list(islice(_terms(question), MAX_TERMS))
    unspaced = [term for term in terms if re.match(ONE_UNSPACED, term)]
    words = [word for word in words_of(question).split() if not _GRAMMAR.fullmatch(word)]
    spaced = [_pieces(word) for word in words[:MAX_TERMS] if not re.match(ONE_UNSPACED, word)]
    spaced += [[term] for term in terms if re.match(f" {ONE_UNSPACED}", term)]

    def shares_little(searched: str) -> bool:
        characters = set("".join(term for term in unspaced if term in searched))
        shares = (sum(piece in searched for piece in pieces) / len(pieces) for pieces in spaced)
        return len(characters) <= _SCRAP and max(shares, default=0) < 1 / 2

    return [shares_little(words_of(text)) for text in texts]


def _terms(question: str) -> dict[str, float]:
    terms: dict[str, float] = {}
    previous = ""
    words = words_of(question).split()
    for word in words:
        if re.match(ONE_UNSPACED, word):
            terms |= _terms_of_unspaced(word)
            previous = ""
        elif _GRAMMAR.fullmatch(word):
            previous = ""
        else:
            pieces = _pieces(word)
            terms |= dict.fromkeys(pieces, len(pieces) ** -0.75)  # a long word is still one word
            if len(words) <= _FEW_WORDS:  # `pets` finds a pet before it finds Peter
                terms.setdefault(f" {_ENDING.sub('', word)} ", _WHOLE_WORD)
            if previous:
                terms[f"{previous[-3:]} {word[:3]}"] = _PAIR_OF_WORDS
            previous = word
    return terms


def _terms_of_unspaced(word: str) -> dict[str, float]:
    terms = {
        pair: _PAIR_WITH_IDEOGRAPH if re.search(WORD_BY_ITSELF, pair) else _PAIR
        for pair in map("".join, pairwise(word))
    }
    if "가" <= word[0] <= "힣" and _KOREAN_PARTICLE.fullmatch(word[1:]):
        terms[f" {word[0]}"] = 1.0  # a noun of one syllable, which no pair finds
    return terms | dict.fromkeys(re.findall(WORD_BY_ITSELF, word), 1.0)


def _pieces(word: str) -> list[str]:
    stem = " " + _ENDING.sub("", word)
    if len(stem) < _PIECE:
        return [stem + " "]
    return [stem[start : start + _PIECE] for start in range(len(stem) - _PIECE + 1)]
