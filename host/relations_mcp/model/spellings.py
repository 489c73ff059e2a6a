"""Which ids are probably one person's. It is a guess to point out: ids resolve only exactly."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .aliases import aliases_of
from .text import search_key
from .version import Entries

# These are looked for in a search key, which has neither capitals nor katakana.
_TITLE = re.compile(r"(mr|mrs|ms|miss|dr|prof)[\s._-]+(?=\w)")
_HONORIFIC = re.compile(
    r"(?<=\w)(?:\s?(?:さん|ちゃん|たん|くん|君|さま|様|殿|氏|先生|せんせい|先輩|せんぱい"
    r"|社長|部長|課長|店長|씨|선생님|님|[\s_-](?:san|chan|kun|sama|sensei))){1,2}$"
)
_POLITE_PREFIX = re.compile("^お(?=[母父兄姉]|かあ|とう|ばあ|じい|にい|ねえ)")
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")
_MARK = r"[\s.,_@=・·'’\u2010-\u2015\u200b-\u200f\u2060\ufeff-]"
# Between digits they count: room 1-11 is not room 11-1.
_SEPARATOR = re.compile(rf"(?<!\d){_MARK}|{_MARK}(?!\d)")
# Family names keep older forms of kanji, and others type the everyday ones.
_EVERYDAY_KANJI = str.maketrans("髙﨑𠮷邊邉齋齊澤濱廣嶋櫻國", "高崎吉辺辺斎斉沢浜広島桜国")


class Namesake(NamedTuple):
    """One of the household, whose name has been used as an id."""

    target: str
    whose: str  # such as "the owner's"


class _Name(NamedTuple):
    bare: str
    title: str


class Spellings:
    """Names, ready for any number of look-ups."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_bare_name: dict[str, dict[str, str]] = defaultdict(dict)
        for name in names:
            bare, title = _parsed(name)
            self._by_bare_name[bare][name] = title

    def of(self, name: str) -> list[str]:
        """The others that differ from it only in case, width, kana, accents, separators, a kanji's
        form or an honorific. Mr Sato may be Sato, but is not Mrs Sato."""
        bare, title = _parsed(name)
        return [
            other
            for other, its_title in self._by_bare_name.get(bare, {}).items()
            if other != name and (title == its_title or not title or not its_title)
        ]


class KnownTargets:
    """A store's ids and aliases, ready for any number of look-ups."""

    def __init__(self, store: Entries) -> None:
        holders = {alias: target for target in store for alias in aliases_of(store, target)}
        self._targets = holders | {target: target for target in store}
        self._spellings = Spellings(self._targets)

    def spelt_like(self, name: str) -> list[str]:
        """The targets, other than its own, of which it is probably another spelling."""
        targets = dict.fromkeys(self._targets[other] for other in self._spellings.of(name))
        return [target for target in targets if target != self._targets.get(name)]


def bare_name(name: str) -> str:
    return _parsed(name).bare


def _parsed(name: str) -> _Name:
    key = search_key(name).translate(_EVERYDAY_KANJI)
    title = ""
    if titled := _TITLE.match(key):
        title = titled[1]
        key = key[titled.end() :]
    bare = _EMOJI.sub("", key).strip()
    for decoration in (_HONORIFIC, _POLITE_PREFIX, _SEPARATOR):
        bare = decoration.sub("", bare)
    return _Name(bare or key, title)
