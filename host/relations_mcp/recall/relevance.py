"""What bears on a message: the facts that share a telling word with it, and whom it names.

Unlike a search, it must find nothing in small talk. So scraps of words don't count here.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from heapq import nlargest
from itertools import filterfalse

from ..model.household import SELF, Person
from ..model.ids import aliases_of, bare_name
from ..model.marks import unmarked
from ..model.store import FACT_LISTS, entry_of, texts_in
from ..model.text import id_key, search_key
from .groups import Group
from .items import Item
from .knowledge import Knowledge, Standing
from .order import Order
from .ranking import HANGUL, IDEOGRAPHS, ONE_UNSPACED, SPACED_WORD
from .terms import EMPTY_WORDS, SPELLINGS, is_telling, stem

_VOLUNTEERED = (*FACT_LISTS, "notes")
_START_OF_A_MESSAGE = 1_000  # characters
_MOST_FACTS = 4
_MOST_PEOPLE = 3
_MOST_OF_A_PERSON = 5
_NEAR_THE_BEST = 0.5
_WORTH_OF_OUTDATED = 0.7

_SMALL_TALK = """
    hello hi hey thanks thank please sorry yes yeah okay ok oh ugh well bye goodnight afternoon
    tonight feel felt see saw look found find put let lot bit anything something nothing everything
    anyone someone somebody everyone maybe sure right way around through then them those these
    might shall myself yourself later ll ve re didn isn doing done going having nice great bad fine
    ask buy bought bring brought pick offer meet met help hear heard call check end turn set show
    leave left stay wait seem mean hope guess happen worry stuff place part kind
    これ それ あれ どれ ここ そこ あそこ どこ こと もの とき ところ ため ほう よう そう どう なに
    なん いつ だれ みんな あなた きみ わたし ぼく もう まだ また よく すぐ ずっと ちょっと とても
    いつも たまに もっと あまり すごく いい ない ある いる する した して なる なった です ます
    だけ から まで など この その あの どの こんな そんな きょう あした きのう おはよう ただいま
    おやすみ ありがとう さん ちゃん くん たち ため はず つもり みたい らしい そろそろ なんか
    何 元気 今度 今夜 今晩 今回 大丈夫 丈夫 全然 必要 感じ 話 事 物 一 分 回 目 手 上 下 的
"""
_NOT_TELLING = EMPTY_WORDS.union(_SMALL_TALK.split(), map(stem, _SMALL_TALK.split()))
# What every life has, and is spoken of in other words than it was stored in. Then the weekdays,
# for the sake of habits.
_SUBJECTS = (
    r"\b(?:job|employer|workplace|(?:at|to|from) work|works? (?:at|for|as|in))\b|^work:"
    "|仕事|職場|勤[め務]|転職|就職|働[いくき]",
    r"\b(?:address|lives? (?:in|at|on)|moved to)\b|^home:|住所|住[んま]|引っ?越",
    r"\b(?:medicines?|medications?|meds|pills?|prescriptions?|pharmacy)\b|薬",
    r"\b(?:cars?|driving|commute)\b|通勤|運転",
    *("monday|月曜", "tuesday|火曜", "wednesday|水曜", "thursday|木曜", "friday|金曜"),
    *("saturday|土曜", "sunday|日曜"),
)

# Japanese has no spaces, but its scripts show its nouns. Patterns are compiled on first use.
_PARTICLES = "はがをのにともでへや"
_KATAKANA_WORD = "[ァ-ヺ][ァ-ヺー]+"
_KANJI_RUN = f"[{IDEOGRAPHS}々]+"
_HIRAGANA_RUN = "[ぁ-ゖー]{2,}"
_KANJI_NOUN = f"(?<![\\d{IDEOGRAPHS}])[{IDEOGRAPHS}](?=[{_PARTICLES}]|[^ぁ-ゖ{IDEOGRAPHS}]|$)"
_HIRAGANA_NOUN = (
    f"(?:(?<![ぁ-ゖ{IDEOGRAPHS}ァ-ー])|(?<=[^ぁ-ゖ][{_PARTICLES}]))"
    f"[ぁ-ゖ][ぁ-ゖー]{{1,5}}?(?=[{_PARTICLES}]|[^ぁ-ゖー]|$)"
)
_LENGTHS_IN_HIRAGANA = range(2, 7)
# Of a longer word in katakana: コーヒー is in アイスコーヒー, and パン is not in パンダ.
_SHORTEST_PART = 3

# What a `who` value calls someone stands at the end of its first phrase: "Dana's boss at the bank".
_END_OF_A_ROLE = r"[,;(、。]| (?:at|of|in|on|from|since|who|and|with|to) "
_SAME_ROLES = (
    ("mother", "mom", "mum", "mama", "母", "母親", "かあさん", "おかあさん", "おかん"),
    ("father", "dad", "papa", "父", "父親", "とうさん", "おとうさん", "おとん"),
    ("grandmother", "grandma", "granny", "祖母", "ばあちゃん", "おばあちゃん", "おばあさん"),
    ("grandfather", "grandpa", "祖父", "じいちゃん", "おじいちゃん", "おじいさん"),
    ("husband", "夫", "旦那"),
    ("wife", "妻", "奥さん", "嫁"),
)


def is_volunteered(item: Item) -> bool:
    return item.field in _VOLUNTEERED and isinstance(item.value, str) and bool(item.value)


def bearing_on(message: str, knowledge: Knowledge, order: Order) -> list[Item]:
    """Best first. It doesn't depend on what has been heard, so a stock prompt can't dig deeper."""
    message = message[:_START_OF_A_MESSAGE]
    me = knowledge.household.characters[knowledge.character]
    everywhere = [me.id, me.name, knowledge.owner.name if knowledge.owner else ""]
    items = list(filter(is_volunteered, order.of(*(g for g in Group if g is not Group.REDUNDANT))))
    worth = {
        item: score * (_WORTH_OF_OUTDATED if knowledge.is_outdated(item) else 1)
        for item, score in zip(items, _scores(items, message, everywhere), strict=True)
        if score
    }
    least = _NEAR_THE_BEST * max(worth.values(), default=0)
    near_the_best = (item for item in worth if worth[item] >= least)
    best = nlargest(_MOST_FACTS, near_the_best, key=lambda item: (worth[item], knowledge.age(item)))
    facts = [one for item in best for one in knowledge.successors(item) or [item]]
    facts += [one for item in best for one in knowledge.death_of(knowledge.person(item))]
    named = people_named_in(message, knowledge)
    others = [p for p in named if p is not knowledge.owner and p.character != me.id]
    about = [item for p in others[:_MOST_PEOPLE] for item in _about(p, knowledge, items, worth)]
    return [*facts[:2], *about, *facts[2:]]


def _about(
    person: Person, knowledge: Knowledge, items: list[Item], worth: dict[Item, float]
) -> list[Item]:
    """Who they are, what must not be missed, what bears on the message, and else the newest."""

    def weight(item: Item) -> tuple[object, ...]:
        standing, day = knowledge.standing(item), knowledge.day(item)
        is_vital = item.field == "pinned" or standing is Standing.CHANGED
        is_past = bool(day and day.occasion.is_past(knowledge.today))
        first = knowledge.says_who(item), is_vital, worth.get(item, 0), standing is Standing.HOLDS
        return *first, not is_past, knowledge.age(item)

    theirs = (item for item in items if person.targets.get(item.character) == item.target)
    return nlargest(_MOST_OF_A_PERSON, filterfalse(knowledge.is_outdated, theirs), key=weight)


def _scores(items: list[Item], message: str, names: list[str]) -> list[float]:
    """One for each item, which must be a text; 0 if it has no telling word of the message. Rare
    words count most. The `names` tell nothing, since they stand everywhere."""
    texts = [item.value.replace("\0", " ") for item in items]
    everything = _key("\0".join(texts))
    keys = everything.split("\0")
    words_of_item = cache(lambda number: _words_in(unmarked(texts[number])))
    message = id_key(message)
    for name in filter(None, names):
        message = re.sub(f"(?<![a-z]){re.escape(id_key(name))}(?![a-z])", " ", message)
    sharers = []  # the items that have each word or subject
    for word, may_be_a_part in dict(_possible_words(message)).items():
        if word in everything and word not in _NOT_TELLING and is_telling(word):
            holders = (number for number, key in enumerate(keys) if word in key)
            sharers.append([n for n in holders if may_be_a_part or word in words_of_item(n)])
    for subject in _SUBJECTS:
        if re.search(subject, _key(message)):
            is_on_it = re.compile(subject).search
            sharers.append([number for number, key in enumerate(keys) if is_on_it(key)])
    totals = [0.0] * len(items)
    for holders_of_one in sharers:
        for number in holders_of_one:
            totals[number] += math.log(1 + len(items) / len(holders_of_one))
    return totals


def people_named_in(text: str, knowledge: Knowledge) -> list[Person]:
    """By id, alias or name, or by who they are: "Mom", 妹."""
    key = search_key(text)
    people = knowledge.household.people
    names = {person: _names_of(person, knowledge) for person in people}
    named = [person for person in people if any(_has_name(key, name) for name in names[person])]
    # "Theo's mom" is not the owner's "Mom", unless Theo is spoken of.
    spoken_of = {*named, *(person for person in people if person.is_owner)}
    others = {name for person in people if person not in spoken_of for name in names[person]}
    owners = {name for person in people if person.is_owner for name in names[person]}
    for person in people:
        for whose, role in _roles_of(person, knowledge, owners):
            if whose not in others and any(_has_name(key, word) for word in _words_for(role)):
                named.append(person)
    return list(dict.fromkeys(named))


def _key(text: str) -> str:
    return re.sub("|".join(SPELLINGS), lambda found: SPELLINGS[found[0]], search_key(text))


def _possible_words(message: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it counts as a part of a longer word. People leave particles out in a
    chat, so this is generous, and `_words_in` has the last word."""
    key = _key(message)
    for word in re.findall(SPACED_WORD, key):
        if word not in _NOT_TELLING and len(word) > 1:
            yield stem(word), False
    for run in re.findall(_HIRAGANA_RUN, re.sub(_KATAKANA_WORD, " ", message)):
        starts = [0, *(place + 1 for place, kana in enumerate(run) if kana in _PARTICLES)]
        words = (run[start : start + length] for start in starts for length in _LENGTHS_IN_HIRAGANA)
        yield from ((_key(word), False) for word in words if len(word) > 1)
    for run in re.findall(f"{_KANJI_RUN}[ぁ-ゖ]?", key):
        kanji = re.sub("[ぁ-ゖ]", "", run)
        is_before_a_verb = len(kanji) == 2 and run[-1] not in f"{_PARTICLES}{kanji}しすだ"
        if len(kanji) == 1 or is_before_a_verb:  # 傘忘れた
            yield kanji[0], False
        yield from ((kanji[place : place + 2], True) for place in range(len(kanji) - 1))
    for word in re.findall(_KATAKANA_WORD, message):
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):  # コーヒーカップ
            yield from ((_key(half), False) for half in (word[:cut], word[cut:]))
        yield _key(word), len(word) >= _SHORTEST_PART
    for word in re.findall(f"[{HANGUL}]{{2,}}", key):
        yield word[:2], True  # without its particle or ending


def _words_in(item: str) -> set[str]:
    text = id_key(item)
    key = _key(text)
    nouns = re.findall(f"{_KATAKANA_WORD}|{_HIRAGANA_NOUN}", text)
    stems = map(stem, re.findall(SPACED_WORD, key))
    return {*stems, *map(_key, nouns), *re.findall(_KANJI_NOUN, key)}


def _names_of(person: Person, knowledge: Knowledge) -> set[str]:
    names = {person.name}
    for character, target in person.targets.items():
        names.update([target, *aliases_of(knowledge.household.stores[character], target)])
    topics = [topic for topic in knowledge.topics(person) if topic.key in ("name", "名前")]
    names.update(told.value.parts.value for topic in topics for told in topic.current)
    return {word for name in names - {"", SELF} for word in _words_for(search_key(name))}


def _roles_of(person: Person, knowledge: Knowledge, owners: set[str]) -> list[tuple[str, str]]:
    """Where no profile says it, the first thing learned of them may: "Dana's niece"."""
    values = (told.value for topic in knowledge.topics(person) for told in topic.current)
    if said := [value.parts.value for value in values if value.says_who]:
        return list(map(_whose_and_role, said))
    stores = knowledge.household.stores
    entries = (entry_of(stores[c], target) or {} for c, target in person.targets.items())
    firsts = (_whose_and_role(text) for e in entries for text in texts_in(e, "important")[:1])
    return [(whose, role) for whose, role in firsts if whose in owners and not person.is_owner]


def _whose_and_role(who: str) -> tuple[str, str]:
    phrase = re.split(_END_OF_A_ROLE, search_key(who))[0].strip()
    *owners, _ = re.split("['’]s |の", phrase)
    return bare_name(owners[-1]) if owners else "", re.split("[ の]", phrase)[-1]


def _words_for(name: str) -> tuple[str, ...]:
    """田中さん is also 田中, and a mother is also Mom."""
    bare = bare_name(name)
    same = (words for words in _SAME_ROLES if name in words or bare in words)
    return next(same, (name, bare))


def _has_name(key: str, name: str) -> bool:
    """Not as a part of a longer word: 母 is in お母さん, and not in 祖母."""
    if not name or name not in key:
        return False
    if re.fullmatch(f"[{IDEOGRAPHS}]", name):
        pattern = f"(?<![{IDEOGRAPHS}]){name}(?![{IDEOGRAPHS}])"
    elif re.search(ONE_UNSPACED, name):
        pattern = re.escape(name)
    else:
        pattern = f"(?<![a-z\\d]){re.escape(name)}(?![a-z\\d])"
    return bool(re.search(pattern, key))
