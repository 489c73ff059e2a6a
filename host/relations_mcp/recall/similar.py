"""The one test of whether a newer item may repeat or outdate an older one. It is only a guess.

Two items are alike if they differ only in case or closing punctuation, if both tell where someone
lives or works, or if enough of either one's terms are in the other. Rare terms weigh most, and
between short phrases less is enough. One of the shared terms must be telling: no name, number or
everyday word, and no aside in a long text. The numbers were tuned with `tests/bench/changes.py`.

An item is compared only with the few that share its rarest terms, so going through a whole entry
takes time in proportion to its size.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import zip_longest

from ..model.lists import Listed
from ..model.marks import marks_of, unmarked
from ..model.notices import Notice
from ..model.profile import topic_key
from ..model.store import PRIVATE, PROFILE, PUBLIC_LISTS, Entries, Entry, entry_of, texts_in
from ..model.text import listing, search_key
from .terms import KINDS, LIGHT_TERMS, Lexicon, Worded, is_telling, terms_of_names, wordings_of

# The share of the newer item that must be in the older. In a phrase of a few words, one is enough.
_ENOUGH = 0.33
_ENOUGH_OF_A_PHRASE = 0.2
_WORDS_IN_A_PHRASE = 6
_ENOUGH_ON_ONE_SUBJECT = 0.07  # Japanese phrases have several terms for each word
_WORTH_OF_OLDER = 0.8  # how the share of the older item counts, beside that of the newer
_WORTH_OF_LIGHT = 0.4
# So many terms at the start say what an item is about, and so many shared ones count anywhere.
_OPENING = 4
_TELLING_ANYWHERE = 3
_TERMS_FOR_A_WORD = 5  # where there are no spaces
_IMAGINED_ITEMS = 50  # without these, nothing would be rare in a short list
_MOST_COMPARED = 16
_MOST_OF_A_SORT = 5  # with the same wording, or the same circumstance

_ALIKE = 1.0  # the least likeness that counts


class Similar:
    """One entry's items, oldest first. Each is known by its place among them."""

    def __init__(self, items: Iterable[Worded], names: Iterable[str] = ()) -> None:
        """`names` are those of people."""
        self._items = list(items)
        self._by_wording: dict[str, list[int]] = defaultdict(list)
        self._by_circumstance: dict[int, list[int]] = defaultdict(list)
        for place, item in enumerate(self._items):
            self._by_wording[item.wording].append(place)
            if item.circumstance is not None:
                self._by_circumstance[item.circumstance].append(place)
        self._overlap = _Overlap(self._items, names)

    def older(self, place: int, before: int | None = None) -> list[int]:
        """The earlier items that this one may repeat or outdate, best first. With `before`, only
        those before that place."""
        others = self._candidates(place, range(place if before is None else before))
        likeness = {other: self._likeness(other, place) for other in others}
        alike = [other for other in others if likeness[other] >= _ALIKE]
        return sorted(alike, key=likeness.__getitem__, reverse=True)

    def in_words(self, place: int, before: int) -> list[int]:
        """The items before that place that are like it in their very words, and not only in
        telling of a home or a job."""
        return [
            other
            for other in self._candidates(place, range(before))
            if self._items[other].wording == self._items[place].wording
            or self._overlap.between(other, place) >= _ALIKE
        ]

    def with_same_wording(self, place: int) -> list[int]:
        """The last few before it that differ from it only in case or closing punctuation."""
        return _last(self._by_wording[self._items[place].wording], range(place), _MOST_OF_A_SORT)

    def _candidates(self, place: int, among: range) -> list[int]:
        """Those worth comparing it with, newest first."""
        item = self._items[place]
        found = set(_last(self._by_wording[item.wording], among, _MOST_OF_A_SORT))
        if item.circumstance is not None:
            found.update(_last(self._by_circumstance[item.circumstance], among, _MOST_OF_A_SORT))
        for sharers in self._overlap.sharers(place):
            found.update(_last(sharers, among, _MOST_COMPARED - len(found)))
            if len(found) >= _MOST_COMPARED:
                break
        return sorted(found, reverse=True)

    def _likeness(self, older: int, newer: int) -> float:
        if self._items[older].wording == self._items[newer].wording:
            return math.inf
        likeness = self._overlap.between(older, newer)
        circumstance = self._items[older].circumstance
        if circumstance is not None and circumstance == self._items[newer].circumstance:
            likeness += _ALIKE
        return likeness


class _Overlap:
    """How much of two items' terms they share."""

    def __init__(self, items: list[Worded], names: Iterable[str]) -> None:
        self._items = items
        self._names = terms_of_names(names)
        self._count = len(items) + _IMAGINED_ITEMS
        holders: dict[str, list[int]] = defaultdict(list)
        for place, item in enumerate(items):
            for term in item.terms:
                holders[term].append(place)
        self._holders = holders
        self._counts = dict(zip(holders, map(len, holders.values()), strict=True))
        self._terms = cache(lambda place: set(items[place].terms))

    def sharers(self, place: int) -> Iterator[list[int]]:
        """The holders of each term that it shares with any other, the rarest term's first."""
        # The terms are sorted, so that equally rare ones come in one order in every process.
        for term in sorted(sorted(self._terms(place)), key=self._counts.__getitem__):
            if self._counts[term] > 1:
                yield self._holders[term]

    def between(self, older: int, newer: int) -> float:
        """1 is just enough."""
        shared = self._terms(older) & self._terms(newer)
        if not self._has_telling(shared, older, newer):
            return 0
        size = min(self._size(newer), self._size(older) / _WORTH_OF_OLDER)
        return self._total(shared) / size / self._enough(older, newer)

    def _has_telling(self, shared: set[str], older: int, newer: int) -> bool:
        telling = set(filter(is_telling, shared - self._names))
        if len(telling) >= self._terms_for(_TELLING_ANYWHERE, newer):
            return True
        return bool(telling and telling.intersection(self._opening(older), self._opening(newer)))

    def _opening(self, place: int) -> list[str]:
        """In a long text, the later terms are asides."""
        terms = [t for t in self._items[place].terms if is_telling(t) and t not in self._names]
        return terms[: self._terms_for(_OPENING, place)]

    def _terms_for(self, words: int, place: int) -> int:
        return words if self._items[place].is_spaced else words * _TERMS_FOR_A_WORD

    def _enough(self, older: int, newer: int) -> float:
        if _have_one_subject(self._items[older].nouns, self._items[newer].nouns):
            return _ENOUGH_ON_ONE_SUBJECT
        if self._items[newer].is_spaced and len(self._terms(newer)) <= _WORDS_IN_A_PHRASE:
            return _ENOUGH_OF_A_PHRASE
        return _ENOUGH

    def _size(self, place: int) -> float:
        """With one term more than it has, or カレー would be half of レース."""
        return self._total(self._terms(place)) + self._rarity(1)

    def _total(self, terms: set[str]) -> float:
        return math.fsum(map(self._weight, terms))

    def _weight(self, term: str) -> float:
        holders = self._counts[term]
        is_light = term in LIGHT_TERMS or (term in KINDS and holders > 2)
        return self._rarity(holders) * (_WORTH_OF_LIGHT if is_light else 1)

    def _rarity(self, holders: int) -> float:
        return math.log(self._count / (holders + 0.5))


def _have_one_subject(nouns: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return bool(nouns and others) and (nouns[0] in others or others[0] in nouns)


def _last(places: list[int], among: range, most: int) -> list[int]:
    end = bisect_left(places, among.stop)
    return places[max(bisect_left(places, among.start), end - most) : end]


_FOR_EACH_NEW_ITEM = 3
_NEWEST_OF_A_LIST = 3_000  # of items before these, only the same wording is looked for
_TEXTS = ("feeling", "notes")


class Pointers:
    def __init__(self, lexicon: Lexicon, names: Collection[str], today: date) -> None:
        """`names` are those of people, which tell nothing of what an item says."""
        self._lexicon = lexicon
        self._names = names
        self._today = today

    def outdated_by(self, new: list[Listed], entry: Entry, lists: Sequence[str]) -> list[Listed]:
        """From those lists. Each new item's best comes before any second best."""
        if not new:
            return []
        items = [(name, text) for name in lists for text in _stored(entry, name, new)]
        first_new = len(items)
        items += new
        similar = self._similar([text for _, text in items])
        repeats: list[int] = []
        rankings = []
        for place, item in enumerate(new, first_new):
            same = similar.with_same_wording(place)  # also among the new ones
            alike = dict.fromkeys([*same, *similar.older(place, before=first_new)])
            ranking = [n for n in alike if may_outdate(item, Listed(*items[n]), self._today)]
            rankings.append(ranking[:_FOR_EACH_NEW_ITEM])
            repeats += [n for n in rankings[-1] if n in same]
        by_rank = [place for rank in zip_longest(*rankings) for place in rank if place is not None]
        return list(dict.fromkeys(Listed(*items[place]) for place in repeats + by_rank))

    def on_secrets(self, store: Entries, target: str, written: Entry) -> Iterator[Notice]:
        """Under any target, since a secret about Ken may be kept under the owner who told it. Only
        when the secret or the public text has just been `written`."""
        secrets = [text for t in store for text in texts_in(entry_of(store, t) or {}, PRIVATE)]
        if not secrets:
            return
        places = []
        if texts := _public_texts({target: written}):
            alike = self._alike(secrets, [item.text for _, item in texts])
            places += [texts[newer] for _, newer in alike] + _quoting(texts, secrets)
        if new_secrets := texts_in(written, PRIVATE):
            texts = _public_texts(store)
            alike = self._alike([item.text for _, item in texts], new_secrets)
            places += [texts[older] for older, _ in alike] + _quoting(texts, new_secrets)
        for (holder, name), suspects in _grouped(places).items():
            where = name if holder == target else f"{name} of {holder!r}"
            cure = "rewrite it" if name in _TEXTS else "give it in private too"
            yield Notice(
                f"The other characters can read {where}, where {listing(suspects, 3)} resembles a "
                f"private item. If it gives the secret away, {cure}."
            )

    def _alike(self, older: list[str], newer: list[str]) -> Iterator[tuple[int, int]]:
        """The places, in each list, of the texts that have words in common."""
        similar = self._similar(older + newer)
        for place in range(len(newer)):
            for other in similar.in_words(len(older) + place, before=len(older)):
                yield other, place

    def _similar(self, texts: list[str]) -> Similar:
        return Similar(self._lexicon.worded(texts), self._names)


def may_outdate(newer: Listed, older: Listed, today: date) -> bool:
    """For two items that are alike. Marks and topics already say what became of some."""
    marked = marks_of(older.text)
    last_day = marked.until or (marked.on.last if marked.on else None)
    if last_day and last_day < today:
        return False
    if newer.field == older.field == PROFILE and topic_key(newer.text):
        return topic_key(newer.text) != topic_key(older.text)
    event = marks_of(newer.text)
    if marked.every and not event.yearly:
        return False
    # The same words on two days are two events.
    return not (event.on and marked.on and event.words == marked.words)


def _stored(entry: Entry, name: str, new: list[Listed]) -> list[str]:
    its_new = {item.text for item in new if item.field == name}
    texts = [text for text in texts_in(entry, name) if text not in its_new]
    if oldest := texts[:-_NEWEST_OF_A_LIST]:
        wanted = set(wordings_of([item.text for item in new]))
        pairs = zip(oldest, wordings_of(oldest), strict=True)
        oldest = [text for text, wording in pairs if wording in wanted]
    return oldest + texts[-_NEWEST_OF_A_LIST:]


def _public_texts(store: Entries) -> list[tuple[str, Listed]]:
    """Each with its target."""
    return [
        (target, Listed(name, text))
        for target in store
        for name in (*PUBLIC_LISTS, *_TEXTS)
        for text in texts_in(entry_of(store, target) or {}, name)[-_NEWEST_OF_A_LIST:]
    ]


def _quoting(texts: list[tuple[str, Listed]], secrets: list[str]) -> list[tuple[str, Listed]]:
    """The notes and feelings that hold a whole secret, however far into them."""
    keys = set(map(search_key, map(unmarked, secrets))) - {""}
    prose = {place: search_key(place[1].text) for place in texts if place[1].field in _TEXTS}
    return [place for place, text in prose.items() if any(key in text for key in keys)]


def _grouped(places: list[tuple[str, Listed]]) -> dict[tuple[str, str], list[str]]:
    groups: dict[tuple[str, str], list[str]] = {}
    for target, item in dict.fromkeys(places):
        groups.setdefault((target, item.field), []).append(item.text)
    return groups
