"""Finds what a query asks for: the values that hold all of its words, or else the nearest.

It also says whom an unknown id may mean, and whom the hits mention.
"""

import heapq
import re
import statistics
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby, islice
from typing import Any, TypeVar

from ..model.event import LINE_VALUES, HistoryLine
from ..model.ids import KnownTargets, aliases_of, every_id
from ..model.notices import Notice
from ..model.store import STAMP, Entries, Stores, entry_of
from ..model.text import clip, id_key, listing, search_key
from .items import Item, items_in
from .ranking import mentions, occurs, scores, share_little, words_of

T = TypeVar("T")

CLOSEST = 10

_SHORTLIST = 2 * CLOSEST
_NEAR_THE_BEST = 0.6
_MOST_TEXT_FOR_NAMES = 20_000  # characters: no read shows more
_MOST_FROM_NEIGHBOURS = 0.4
_NAMED_TARGET = 1.7
_BETWEEN_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
# "What does she like?" has no word in common with a like, but it has with the list's name.
_WORDS_FOR_LISTS = {
    "likes": ("like", "likes", "love", "loves", "favorite", "favourite", "好き"),
    "dislikes": ("dislike", "dislikes", "hate", "hates", "嫌い", "苦手"),
}
_DAY_WORDS = {
    r"明後日|あさって|\bday after tomorrow": 2,
    r"明日(?!香)|あした|\btomorrow": 1,
    r"昨日|昨夜|きのう|\b(?:yesterday|last night)": -1,
    r"来週|らいしゅう|\bnext week": 7,
    r"今日(?!子)|本日|今[朝夜晩週]|予定|きょう[はの]|^きょう$"
    r"|\b(?:today|tonight|this (?:week|morning|afternoon|evening)|upcoming|coming up)": 0,
}


def matching(store: Entries, query: str, names: Mapping[str, str] = {}) -> Entries:
    """The values in which, together with all that their target is called, every word occurs.
    `names` are those of who lives here, by target."""
    words = _key(query).split()
    found: Entries = {}
    for target in store:
        missing = _missing(words, _called(store, target, names))
        if not missing:
            found[target] = store[target]
            continue
        if not _holds(store[target], missing):  # one pass rules out most entries for a question
            continue
        for name, value in (entry_of(store, target) or {}).items():
            if isinstance(value, list):
                if items := [item for item in value if _holds(item, missing)]:
                    found.setdefault(target, {})[name] = items
            elif name != STAMP and _holds(value, missing):
                found.setdefault(target, {})[name] = value
    return found


def closest(stores: Stores, query: str, names: Mapping[str, Mapping[str, str]] = {}) -> list[Item]:
    """Best first. Among equals, the first store's come first, and then the newer. `names` are by
    character."""
    question = words_of(query)
    labels = {
        field: "".join(f" {word}" for word in words if mentions(question, word))
        for field, words in _WORDS_FOR_LISTS.items()
    }
    named = {
        (character, target)
        for character, store in stores.items()
        for target in _named_in(question, store, names.get(character, {}))
    }

    def text_of(item: Item) -> str:
        return _text_in(item.value) + labels.get(item.field or "", "")

    fields = list(_items_by_field(stores))
    own_scores = scores([text_of(item) for items in fields for item in items], query)
    from_neighbours = _likeness_of_neighbours(own_scores)
    remaining_scores = iter(own_scores)
    ranked = []
    for items in fields:
        padded = [0.0, 0.0, *islice(remaining_scores, len(items)), 0.0, 0.0]
        for place, item in reversed(list(enumerate(items))):
            is_named = (item.character, item.target) in named
            far, near, score, next_near, next_far = padded[place : place + 5]
            if score or (is_named and _text_in(item.value)):
                score += from_neighbours * (max(near, next_near) + max(far, next_far) / 2)
                ranked.append((score * _NAMED_TARGET if is_named else score, item))
    return _best(ranked, text_of, query)


def asked_day(query: str) -> int | None:
    """In days from today, if the query asks what is on: "tomorrow", 今週の予定."""
    key = search_key(query)
    return next((days for words, days in _DAY_WORDS.items() if re.search(words, key)), None)


def targets_named_in(values: list[Any], store: Entries) -> list[str]:
    """Those whose ids or aliases stand in the values, as ミケ does in 猫のミケを飼っている."""
    return _named_in(words_of(_text_in(values)[:_MOST_TEXT_FOR_NAMES]), store, {})


def _called(store: Entries, target: str, names: Mapping[str, str]) -> list[str]:
    return [target, *aliases_of(store, target), names.get(target, "")]


def _named_in(words: str, store: Entries, names: Mapping[str, str]) -> list[str]:
    return [
        target
        for target in store
        if any(mentions(words, name) for name in _called(store, target, names))
    ]


def _best(ranked: list[tuple[float, T]], text_of: Callable[[T], str], query: str) -> list[T]:
    """Without what shares only a letter or two with the query, if there is clearly better."""
    best = heapq.nlargest(_SHORTLIST, ranked, key=lambda pair: pair[0])
    are_slight = share_little([text_of(value) for _, value in best], query)
    kept = [
        value
        for (score, value), is_slight in zip(best, are_slight, strict=True)
        if not is_slight or score >= _NEAR_THE_BEST * best[0][0]
    ]
    return kept[:CLOSEST]


def _likeness_of_neighbours(own_scores: list[float]) -> float:
    """Items learned together tend to be about one thing, so an item gains from those beside it,
    but only as far as the scores bear that out. In a sorted or imported list they don't."""
    try:
        likeness = statistics.correlation(own_scores[1:], own_scores[:-1])
    except statistics.StatisticsError:  # too few, or all the same
        return 0.0
    return max(0.0, min(likeness, _MOST_FROM_NEIGHBOURS))


def _items_by_field(stores: Stores) -> Iterator[list[Item]]:
    items = (item for item in items_in(stores) if item.field != STAMP)
    return (list(run) for _, run in groupby(items, key=lambda item: item[:3]))


def matching_event(event: HistoryLine, query: str, names: Mapping[str, str]) -> HistoryLine | None:
    """The event if a value in it holds every word, with its lists narrowed to the items that do."""
    target = event["target_id"]
    missing = _missing(_key(query).split(), [target, names.get(target, "")])
    if not missing:
        return event
    narrowed, is_match = dict(event), False
    for key in event.keys() & LINE_VALUES:
        if isinstance(event[key], list):
            narrowed[key] = [item for item in event[key] if _holds(item, missing)]
            is_match = is_match or bool(narrowed[key])
        else:
            is_match = is_match or _holds(event[key], missing)
    return narrowed if is_match else None


def closest_events(events: list[HistoryLine], query: str) -> list[HistoryLine]:
    """The events that brought the nearest values, best first. Of a list, each shows one item."""
    candidates = []
    for event in events:
        key = "added" if "added" in event else "new"
        if isinstance(brought := event.get(key), list):
            others: HistoryLine = {"removed": []} if key == "added" else {}
            candidates += [(item, event | others | {key: [item]}) for item in brought]
        else:
            candidates.append((brought, event))
    found = scores([_text_in(value) for value, _ in candidates], query)
    ranked = [pair for pair in zip(found, candidates, strict=True) if pair[0]]
    return [event for _, event in _best(ranked, lambda pair: _text_in(pair[0]), query)]


def _holds(value: Any, words: list[str]) -> bool:
    key = _key(_text_in(value))
    return all(occurs(word, key) for word in words)


def _missing(words: list[str], value: Any) -> list[str]:
    key = _key(_text_in(value))
    return [word for word in words if not occurs(word, key)]


def _key(text: str) -> str:
    """1,500 is one number: 1500 matches it, and 500 doesn't."""
    return _BETWEEN_THOUSANDS.sub("", search_key(text))


def _text_in(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        value = list(value.values())
    return " ".join(map(_text_in, value)) if isinstance(value, list) else ""


def on_unknown_id(target_id: str, store: Entries) -> list[Notice]:
    if targets := KnownTargets(store).spelt_like(target_id):
        return [on_spelling(target_id, targets, store)]
    mentions = list(matching(store, target_id)) if target_id.strip() else []
    text = f"You hold no entry for that id, but it is mentioned under {listing(mentions)}."
    return [Notice(text)] if mentions else []


def on_spelling(unknown: str, targets: list[str], store: Entries) -> Notice:
    """`targets` are those that it is spelt like, by their ids or their aliases."""
    guess = f"{clip(unknown, 128)!r} may be another spelling of {listing(targets)}."
    ids = every_id({target: store[target] for target in targets})
    if alike := [known for known in ids if id_key(known) == id_key(unknown)]:
        sure = f"{unknown!r} differs from {listing(alike)} only in case, width or spaces."
        return Notice(f"{sure}\n{guess}")
    return Notice(guess)


def on_mentioned(hits: list[tuple[str, Any]], store: Entries) -> list[Notice]:
    """`hits` are targets, each with something that a search found under it."""
    passed_over = {"self", *(target for target, _ in hits)}
    others = {target: store[target] for target in store if target not in passed_over}
    if not hits or not (named := targets_named_in([value for _, value in hits], others)):
        return []
    text = f"What was found mentions {listing(named)}. Give that as target_id to read its entry."
    return [Notice(text)]
