"""Which stored items an update's reply points at, since a new one may repeat or outdate them."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..model.entry import FACT_LISTS, Entry, texts_in
from ..model.marks import fact_key
from ..model.update import Update
from .similar import Similar
from .terms import wordings_of
from .workings import Workings

_FOR_EACH_NEW_ITEM = 3
_NEWEST_OF_A_LIST = 3_000  # of items before these, only the same wording is looked for


class Listed(NamedTuple):
    field: str
    text: str


def new_items(before: Entry, after: Entry) -> list[Listed]:
    """Not those that only moved to another list or another day."""
    came: list[Listed] = []
    went: set[str] = set()
    for name in FACT_LISTS:
        if before.get(name) is not after.get(name):
            earlier = set(texts_in(before, name))
            later = texts_in(after, name)
            came += [Listed(name, text) for text in later if text not in earlier]
            went |= earlier.difference(later)
    moved = set(map(fact_key, went)) if came else set()
    return [item for item in came if fact_key(item.text) not in moved]


def retold_items(given: Update, before: Entry) -> list[Listed]:
    """Those that their list holds already. A replace gives them only to keep them."""
    retold = []
    for name in FACT_LISTS:
        if not given.replace and (told := set(getattr(given, name)).difference(given.remove)):
            retold += [Listed(name, text) for text in texts_in(before, name) if text in told]
    return retold


def pointers(
    entry: Entry, new: list[Listed], searched: Sequence[str], workings: Workings
) -> list[Listed]:
    """From the `searched` lists. Each new item's best comes before any second best."""
    if not new:
        return []
    fields: list[str] = []
    texts: list[str] = []
    for name in searched:
        stored = _stored(entry, name, new)
        fields += [name] * len(stored)
        texts += stored
    first_new = len(texts)
    fields += [item.field for item in new]
    texts += [item.text for item in new]
    similar = Similar(workings.worded(texts))
    repeats: list[int] = []
    rankings = []
    for place in range(first_new, len(texts)):
        same = similar.with_same_wording(place)  # also among the new ones
        alike = dict.fromkeys([*same, *similar.older(place, before=first_new)])
        repeats += same[:_FOR_EACH_NEW_ITEM]
        rankings.append(list(alike)[:_FOR_EACH_NEW_ITEM])
    by_rank = [place for rank in zip_longest(*rankings) for place in rank if place is not None]
    return list(dict.fromkeys(Listed(fields[place], texts[place]) for place in repeats + by_rank))


def _stored(entry: Entry, name: str, new: list[Listed]) -> list[str]:
    its_new = {item.text for item in new if item.field == name}
    texts = [text for text in texts_in(entry, name) if text not in its_new]
    if oldest := texts[:-_NEWEST_OF_A_LIST]:
        wanted = set(wordings_of([item.text for item in new]))
        pairs = zip(oldest, wordings_of(oldest), strict=True)
        oldest = [text for text, wording in pairs if wording in wanted]
    return oldest + texts[-_NEWEST_OF_A_LIST:]
