"""The household's stores, narrowed as asked."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..model.aliases import aliases_of, every_id, meanings
from ..model.audience import private_counts, without_private
from ..model.change import Row
from ..model.entry import Stores, entry_of, now
from ..model.fact import Facts
from ..model.notices import Notice
from ..model.owner import Owner
from ..model.text import counted, listing
from ..model.version import Entries
from ..recall.hints import on_mentioned, on_unknown_id
from ..recall.memories import Memories, Value
from ..recall.recency import feelings_since, news_in, on_future, on_removed
from ..recall.search import Item, closest, matching
from ..recall.workings import Workings
from ..settings import Settings
from .household import household_of
from .siblings import sibling_facts


@dataclass(frozen=True)
class Search:
    target_id: str = ""
    about_me: bool = False
    query: str = ""
    since: float | None = None
    private: bool = True  # if not, the character's own such items are only counted

    @property
    def narrows(self) -> bool:
        return bool(self.target_id or self.about_me or self.query.strip()) or self.since is not None


@dataclass(frozen=True)
class Found:
    memories: Memories
    closest: list[Value] | None  # of those memories, if the query matched nothing in full
    withheld: dict[str, int]  # how many private items each target has that were not looked at
    notices: list[Notice]

    @property
    def stores(self) -> Stores:
        return self.memories.stores if self.closest is None else {}

    def on_withheld(self) -> str:
        if not self.withheld:
            return ""
        items = counted(sum(self.withheld.values()), "private item")
        return f"Not shown: {items}, told in confidence, on {listing(list(self.withheld), 3)}."


def find(
    search: Search,
    stores: Stores,
    facts: Facts,
    settings: Settings,
    owner_id: str,
    workings: Workings | None = None,
    history: Iterable[Row] = (),
) -> Found:
    """`stores` are the character's own, with its `facts` and `history`, and then its siblings'."""
    me = settings.character
    withheld = {} if search.private else private_counts(stores[me])
    if not search.private:
        stores = stores | {me: without_private(stores[me])}
    own = stores[me]
    notices = on_future(search.since, now()) + _on_target(search, own, settings, owner_id)
    if settings.brief_trouble:
        notices.append(Notice(settings.brief_trouble))
    if search.about_me or search.target_id:
        wanted = _wanted_targets(search, stores, me, owner_id)
        stores = {name: {t: stores[name][t] for t in wanted[name]} for name in wanted}
        withheld = {t: count for t, count in withheld.items() if t in wanted.get(me, ())}
    if (since := search.since) is not None:
        if search.private and not search.query.strip():  # what was removed may have been a secret
            notices += on_removed(history, own, stores.get(me, {}), since)
        stores = {
            name: news_in(store, facts, since) if name == me else feelings_since(store, since)
            for name, store in stores.items()
        }
    nearest = None
    if search.query.strip():
        matches = {name: matching(store, search.query) for name, store in stores.items()}
        if any(matches.values()):
            stores = matches
            hits = [hit for store in matches.values() for hit in store.items()]
        else:
            items = closest(stores, search.query)
            nearest = [_as_value(item, stores) for item in items]
            hits = [(item.target, item.value) for item in items]
        notices += map(Notice, on_mentioned(hits, own))
    if search.narrows:
        stores = {name: store for name, store in stores.items() if store}

    def facts_of(character: str) -> Facts:
        return facts if character == me else sibling_facts(settings, character)

    memories = Memories(stores, me, owner_id, facts_of, search.narrows, workings)
    return Found(memories, nearest, withheld, notices)


def _on_target(search: Search, own: Entries, settings: Settings, owner_id: str) -> list[Notice]:
    if not search.target_id or search.about_me or meanings(own, search.target_id, owner_id):
        return []
    owner = Owner(owner_id, settings.given_owner.name)
    me = settings.character
    namesake = household_of(settings, owner, {me: own}).nearly_named(me, search.target_id)
    if namesake and namesake.target != "self" and namesake.target in own:
        return [Notice(f"That is {namesake.whose} name. You hold them as {namesake.target!r}.")]
    return [Notice(hint) for hint in on_unknown_id(search.target_id, own)]


def _wanted_targets(search: Search, stores: Stores, me: str, owner_id: str) -> dict[str, list[str]]:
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


def _as_value(item: Item, stores: Stores) -> Value:
    entry = entry_of(stores[item.character], item.target) or {}
    place = entry[item.field].index(item.value) if item.is_in_list else None
    return (item.character, item.target, item.field), place, item.value
