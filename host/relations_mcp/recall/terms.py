"""Cuts items into the terms by which `similar.py` compares them.

A term is the stem of a word or, where words have no spaces, an ideograph or a pair of characters.
The items are worked on as one text, a line each, which takes a fraction of the time. The word
lists are matched against a search key, which has neither capitals nor katakana.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from operator import add
from typing import NamedTuple

from ..model.marks import unmarked
from ..model.text import item_key, search_key
from .ranking import IDEOGRAPHS, ONE_UNSPACED, WORD, WORD_BY_ITSELF

# They say nothing of what an item is about. 猫が好き and 犬が好き have nothing in common.
_EMPTY_ENGLISH = """
    a about after all also always am an and any anymore are as at be because been before being but
    by can could did dislike dislikes do does doesn don during enjoy enjoys especially every
    favorite favourite for from had has hate hates have he her here him his i if in instead into is
    it its just like liked likes longer love loved loves me more most much my never no not now of
    often on only or other our out over own prefer prefers really s she so some such t than that
    the their them there they this to too up usually very was we were when which while who will
    with without would you your
"""
_EMPTY_JAPANESE = (
    "が大?好き|は大?好き|も好き|大好き|好き|が大?嫌い|は大?嫌い|大嫌い|嫌い|が苦手|は苦手|苦手"
    "|が得意|が怖い"
    "|はやめた|をやめた|に変えた|に変わった"
    "|になった|してい[るま]す?|てい[るま]す?|でい[るま]す?|ていない"
    "|が(?:あります|ある|います|いる)\\b|あります\\b|です\\b|ます\\b|最近は?|を"
)

# They say little, since unrelated tastes share them all the time.
_LIGHT_ENGLISH = """
    based best big black bright build casual classic cold collect dark day drink early eat evening
    fast free fresh friend get go good green heavy high home hot large late learn light listen
    little live local long loud low make mild modern morning natural new night occasional old
    outdoor overly people play quiet read red short simple slow small soft spicy start strong style
    sweet take talk thing time traditional try use visit warm watch wear week weekend white year
"""
# Nor do these make two items alike by themselves, though they count beside others.
_UNTELLING_ENGLISH = """
    january february march april may june july august september october november december monday
    tuesday wednesday thursday friday saturday sunday today tomorrow yesterday month hour ago since
    until next last first again still already yet ever once soon one two three four five six
    might must should got gave give went came come keep kept know knew said say told tell think
    want need name called ready secret confidence down back off what how who why where y
"""
# These say little where several items have them: folk music is then one kind among others.
_KINDS_IN_ENGLISH = "activity book cook dish film food game movie music novel show sport work"
# Nouns that begin all kinds of facts, and so are the subject of none.
_LIGHT_JAPANESE = """
    今 今日 今朝 今週 今月 今年 昨日 去年 明日 来週 来月 再来 来年 先週 先月 最近 昔 前 後 将来
    毎日 毎朝 毎晩 毎週 毎月 毎年 週末 休日 平日 曜日 朝 昼 夜 日 月 年 時 時間 中 人 方 所 気
    私 僕 自分 一緒 一番 本当 大好 大嫌 苦手 得意 趣味 名前 予定 好物
"""

# Everyday things that are written in two ways, and the way that stands for both.
SPELLINGS = {
    "珈琲": "こーひー",
    "麦酒": "びーる",
    "煙草": "たばこ",
    "拉麺": "らーめん",
    "蕎麦": "そば",
    "林檎": "りんご",
    "蜜柑": "みかん",
    "葡萄": "ぶどう",
    "檸檬": "れもん",
    "苺": "いちご",
    "人参": "にんじん",
    "南瓜": "かぼちゃ",
    "胡瓜": "きゅうり",
    "玉葱": "たまねぎ",
    "玉ねぎ": "たまねぎ",
    "兎": "うさぎ",
    "おすし": "寿司",
    "鮨": "寿司",
    "たまご": "卵",
    "玉子": "卵",
    "ねこ": "猫",
    "いぬ": "犬",
    "めがね": "眼鏡",
    "子ども": "子供",
    "こども": "子供",
}

# A person has one of each at a time, and the news of a change seldom shares a word with the old
# fact: 東京に住んでいる, and then 大阪へ引っ越した.
# It counts only at the start of an item, where it is about that person, and not about a sister or a
# fern. Each pattern begins with the end of the line before.
_OWN = (
    r"\0(?:(?:now|just|has|had|got|a|new|currently|recently|still|is|she|he|started|quit|lost"
    r"|her|his|no|longer) ){0,4}"
)
_OWN_JAPANESE = r"\0(?:(?:今|現在|最近)は)?[^\0。はが]{0,24}?"
_HOME = (
    f"{_OWN_JAPANESE}(?:住んで|住み始|住所|住まい|在住|暮らして|引っ?越|転居|移住)"
    rf"|{_OWN}(?:lives (?:in|at|on|near)|living in|move[ds] (?:to|from|back|house|into|out)"
    r"|moving (?:to|house)|relocated|address|home(?=:))\b"
)
_JOB = (
    f"{_OWN_JAPANESE}(?:働いて|働き始|勤め|勤務|転職|退職|就職|入社|職業|職場は|会社員|仕事[は:]"
    "|仕事を[し辞や変始]|会社を[辞や])"
    rf"|{_OWN}(?:work(?:s|ed|ing) (?:at|for|as|in)|job|employe[dr]|hired|retired|work(?=:))\b"
)
_CIRCUMSTANCES = (_HOME, _JOB)

_END = "\0"  # of a line. Unlike a line feed, it is not trimmed from a key.
_LONGEST = 300  # characters: the start of a text says enough
_CLOSING_PUNCTUATION = " .。!?,、;:~"  # as NFKC leaves them, which makes … three full stops
_DOUBLED_BEFORE_ENDING = re.compile(r"([bdgmnprt])\1(?=ing$|ed$)")
_ENDING = re.compile(r"(?<=\w{3})(?:ie[sd]|y?ings?|y?e[sd]|y?(?<!s)s|[ey])$")
_MOST_TEXTS = 30_000  # three stores of 400 KB have about 20,000
_LONGEST_STEM = 6
_LONGEST_PHRASE = 16  # characters of Japanese
# Japanese has no spaces, but its scripts show its nouns: a run of katakana, a run of kanji, or one
# kanji before a particle. One before any other kana is the stem of a verb or an adjective.
_KATAKANA_NOUN = "[ァ-ヺ][ァ-ヺー]+"
_NOUN = f"{_KATAKANA_NOUN}|[{IDEOGRAPHS}]{{2,}}|(?<!\\d)[{IDEOGRAPHS}]り?(?=[はがをのにともや]|$)"


def stem(word: str) -> str:
    if word.isdigit():
        return word
    return _ENDING.sub("", _DOUBLED_BEFORE_ENDING.sub(r"\1", word))[:_LONGEST_STEM]


EMPTY_WORDS = frozenset(_EMPTY_ENGLISH.split())
LIGHT_TERMS = frozenset(map(stem, _LIGHT_ENGLISH.split()))
KINDS = frozenset(map(stem, _KINDS_IN_ENGLISH.split()))
_UNTELLING = LIGHT_TERMS.union(map(stem, _UNTELLING_ENGLISH.split()))
_LIGHT_NOUNS = frozenset(_LIGHT_JAPANESE.split())


class Worded(NamedTuple):
    """What an item is compared by."""

    wording: str
    terms: tuple[str, ...]  # one that it has twice is there twice
    is_spaced: bool
    nouns: tuple[str, ...]  # if it is a short phrase in Japanese; the first is its subject
    circumstance: int | None  # which of `_CIRCUMSTANCES` it tells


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
    text = re.sub("|".join(SPELLINGS), lambda found: SPELLINGS[found[0]], text)
    text = re.sub(_EMPTY_JAPANESE, " ", text)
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
    return [] if word in EMPTY_WORDS else [stem(word)]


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
    for number, pattern in enumerate(_CIRCUMSTANCES):
        place = 0
        position = 0
        for found in re.finditer(pattern, text):
            place += text.count(_END, position, found.start())
            position = found.start()
            by_place[place] = number
    return by_place


class Lexicon:
    """The terms of the texts that one server has compared. Few change from one call to the next."""

    def __init__(self) -> None:
        self._known: dict[str, Worded] = {}

    def worded(self, texts: Sequence[str]) -> list[Worded]:
        if len(self._known) > _MOST_TEXTS:
            self._known = {}  # not cleared, since another thread may be reading it
        known = self._known
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, worded(new), strict=True))
        return [known[text] for text in texts]
