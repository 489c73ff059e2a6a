"""What an update's reply points at: items that a new one may repeat or outdate, and public texts
that may give a secret away. These are guesses, and nothing is changed for them."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import zip_longest

from ..model.entry import PRIVATE, PROFILE, PUBLIC_LISTS, Entry, entry_of, texts_in
from ..model.lists import Listed
from ..model.marks import marks_of, unmarked
from ..model.notices import Notice
from ..model.profile import topic_key
from ..model.text import listing, search_key
from ..model.version import Entries
from .similar import Similar
from .terms import Lexicon, wordings_of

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
