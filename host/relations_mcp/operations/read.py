"""The household's stores, narrowed as asked."""

from dataclasses import dataclass
from typing import Any

from ..disk.files import read_if_there
from ..disk.history import History
from ..errors import RelationsError
from ..formats.parse import parse
from ..memory.aliases import aliases_of, every_id, meanings
from ..memory.entry import Household, iso
from ..memory.limits import check_text
from ..notices import Notice
from ..recall.hints import on_unknown_id
from ..recall.recency import feelings_since, first_learned, last_set, news_in
from ..recall.search import Item, closest, matching
from ..settings import Settings


@dataclass(frozen=True)
class Search:
    target_id: str = ""
    about_me: bool = False
    query: str = ""
    since: float | None = None

    @property
    def narrows(self) -> bool:
        return bool(self.target_id or self.about_me or self.query.strip()) or self.since is not None


@dataclass(frozen=True)
class Found:
    stores: Household
    closest: list[dict[str, Any]] | None  # only if the query matched nothing in full
    notices: list[Notice]


def siblings(settings: Settings, notices: list[Notice]) -> Household:
    """From their host copies, which are only read."""
    stores = {}
    for character, path in settings.sibling_copies().items():
        try:
            check_text(character, "its folder's name")
            if (data := read_if_there(path)) is not None:
                stores[character] = parse(data).version.store
        except (RelationsError, OSError) as error:
            notices.append(Notice(f"{path} can't be read, and is left out: {error}."))
    return stores


def find(
    search: Search, stores: Household, me: str, owner_id: str, history: History | None
) -> Found:
    """Without a history, nothing of the character's own has a date."""
    own, target_id, notices = stores[me], search.target_id, []
    if target_id and not search.about_me and not meanings(own, target_id, owner_id):
        notices = [Notice(hint) for hint in on_unknown_id(target_id, own)]
    if search.about_me or target_id:
        wanted = _wanted_targets(search, stores, me, owner_id)
        stores = {name: {t: stores[name][t] for t in wanted[name]} for name in wanted}
    if (since := search.since) is not None:
        rows = history.rows_since(since) if history else ()
        stores = {
            name: news_in(store, rows) if name == me else feelings_since(store, since)
            for name, store in stores.items()
        }
    nearest = None
    if search.query.strip():
        matches = {name: matching(store, search.query) for name, store in stores.items()}
        if not any(matches.values()):
            items = closest(stores, search.query)
            nearest = list(map(_described, items, _dates(items, me, history)))
        stores = matches
    if search.narrows:
        stores = {name: store for name, store in stores.items() if store}
    return Found(stores, nearest, notices)


def _wanted_targets(
    search: Search, stores: Household, me: str, owner_id: str
) -> dict[str, list[str]]:
    """By character. Another may know a person under any of the ids that this one has for them."""
    own = meanings(stores[me], search.target_id, owner_id)
    ids = {search.target_id, *own, *(alias for t in own for alias in aliases_of(stores[me], t))}
    others = {name: store for name, store in stores.items() if name != me}
    if search.about_me:
        asked = [name for name in others if not search.target_id or name in ids]
        return {name: meanings(others[name], me, owner_id) for name in asked}
    wanted = {me: own}
    if search.target_id != "self":  # another character's `self` is someone else
        for name, store in others.items():
            shared = (ids - {"self"}) & {"owner", *every_id(store)}
            found = {
                target for known_as in shared for target in meanings(store, known_as, owner_id)
            }
            wanted[name] = [target for target in store if target in found]
    return wanted


def _described(item: Item, learned_at: int | None) -> dict[str, Any]:
    where = {"character": item.character, "target_id": item.target, "field": item.field}
    when = {} if learned_at is None else {"learned_at": iso(learned_at)}
    return where | {"text": item.value} | when


def _dates(items: list[Item], me: str, history: History | None) -> list[int | None]:
    if not history:
        return [None] * len(items)
    listed = [item.value for item in items if item.character == me and item.is_in_list]
    rows = list(history.rows_mentioning(listed, in_lists=True)) if listed else []

    def date(item: Item) -> int | None:
        if item.is_in_list:
            return first_learned(rows, item.target, item.field, item.value)
        of_value = history.rows_mentioning([item.value], in_lists=False)
        return last_set(of_value, item.target, item.field, item.value)

    return [date(item) if item.character == me else None for item in items]
