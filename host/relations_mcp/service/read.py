"""The household's stores, narrowed as asked."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..model.audience import Audience
from ..model.fact import Facts, Removal
from ..model.household import SELF, Household, Owner
from ..model.notices import Notice
from ..model.store import Entries, Stores, now
from ..model.text import counted, listing
from ..recall.items import Item, items_in
from ..recall.knowledge import Knowledge
from ..recall.order import Order
from ..recall.search import CLOSEST, asked_day, closest, matching, on_mentioned, on_unknown_id
from ..recall.since import news_in, on_future, on_removed, others_news
from ..settings import Settings
from .household import household_of
from .siblings import Siblings


@dataclass(frozen=True)
class Search:
    target_id: str = ""
    about_me: bool = False
    query: str = ""
    since: float | None = None
    audience: Audience = Audience.CONFIDANT

    @property
    def asks_for_endings(self) -> bool:
        """A value that has ended may be what is searched for, or be the news."""
        return bool(self.query.strip()) or self.since is not None

    @property
    def narrows(self) -> bool:
        return bool(self.target_id or self.about_me or self.asks_for_endings)


class Outdated(NamedTuple):
    """What one character's store doesn't say of itself."""

    dead: set[str]  # targets
    values: set[tuple[str, str]]  # of profiles, with their targets, that are no longer so


@dataclass(frozen=True)
class Found:
    search: Search
    knowledge: Knowledge
    stores: Stores
    closest: list[Item] | None  # in place of stores, if no full match answers the query
    withheld: dict[str, int]  # how many private items each target has that were not looked at
    notices: list[Notice]

    @property
    def is_narrowed(self) -> bool:
        return self.search.narrows

    def outdated(self, character: str) -> Outdated:
        knowledge = self.knowledge
        store = (knowledge.household.stores if self.closest else self.stores)[character]
        dead = {t for t in store if knowledge.has_died(knowledge.household.person(character, t))}
        past = filter(knowledge.is_outdated, items_in({character: store}))
        return Outdated(dead, {(item.target, item.value) for item in past})

    def on_withheld(self) -> str:
        if not self.withheld:
            return ""
        items = counted(sum(self.withheld.values()), "private item")
        return f"Not shown: {items}, told in confidence, on {listing(list(self.withheld), 3)}."


def knowledge_of(
    settings: Settings,
    owner: Owner,
    own: Entries,
    facts: Facts,
    siblings: Siblings | None,
    audience: Audience = Audience.CONFIDANT,
) -> Knowledge:
    """A sibling's ledger is opened only if a read needs its dates."""
    me = settings.character

    def facts_of(character: str) -> Facts:
        return siblings.facts_of(character) if siblings and character != me else facts

    stores = {me: own} | (siblings.stores if siblings else {})
    return Knowledge(household_of(settings, owner, stores), facts_of, me, audience)


def find(
    search: Search, knowledge: Knowledge, withheld: dict[str, int], removed: Iterable[Removal]
) -> Found:
    """`withheld` and `removed` are the reading character's."""
    me, household = knowledge.character, knowledge.household
    own = household.stores[me]
    stores = {name: store for name, store in household.stores.items() if store or name == me}
    notices = on_future(search.since, now()) + _on_target(search, household, me)
    if search.about_me or search.target_id:
        wanted = _wanted_targets(search, household, me)
        stores = {name: {t: household.stores[name][t] for t in wanted[name]} for name in wanted}
        withheld = {t: count for t, count in withheld.items() if t in wanted.get(me, ())}
    if (since := search.since) is not None:
        # What was removed may have been a secret.
        if search.audience.sees_private and not search.query.strip():
            notices += on_removed(list(removed), own, stores.get(me, {}))
        stores = {
            name: (news_in if name == me else others_news)(store, knowledge.facts_of(name), since)
            for name, store in stores.items()
        }
    nearest = None
    if search.query.strip():
        stores, nearest = _answer(search.query, knowledge, stores)
        hits = [(item.target, item.value) for item in nearest or []]
        hits += [hit for store in stores.values() for hit in store.items()]
        notices += on_mentioned(hits, own)
    if search.narrows:
        stores = {name: store for name, store in stores.items() if store}
    return Found(search, knowledge, stores, nearest, withheld, notices)


def _answer(query: str, knowledge: Knowledge, stores: Stores) -> tuple[Stores, list[Item] | None]:
    """The full matches, or else the closest. A query for "tomorrow" gets the near days first, since
    a text that holds the word was about some other tomorrow."""
    names = {
        character: {target: knowledge.household.name_of(character, target) for target in store}
        for character, store in stores.items()
    }
    matches = {name: matching(store, query, names[name]) for name, store in stores.items()}
    day = asked_day(query)
    near = [] if day is None else Order(knowledge, stores).near_days(day)[:CLOSEST]
    if any(matches.values()) and not near:
        return matches, None
    return {}, near + [item for item in closest(stores, query, names) if item not in near]


def _on_target(search: Search, household: Household, me: str) -> list[Notice]:
    if not search.target_id or search.about_me or household.meanings(me, search.target_id):
        return []
    own = household.stores[me]
    namesake = household.nearly_named(me, search.target_id)
    if namesake and namesake.target != SELF and namesake.target in own:
        return [Notice(f"That is {namesake.whose} name. You hold them as {namesake.target!r}.")]
    return on_unknown_id(search.target_id, own)


def _wanted_targets(search: Search, household: Household, me: str) -> dict[str, list[str]]:
    """By character. Another may know a person under any of the ids that this one has for them."""
    if search.about_me:
        on_me = household.entries_about(me, SELF)
        asked = [name for name in on_me if name != me]
        if search.target_id:
            asked = [name for name in asked if _is_character(search.target_id, name, household, me)]
        return {name: on_me[name] for name in asked}
    own = household.meanings(me, search.target_id)
    if SELF in (search.target_id, *own):  # what the others hold on it is `about_me`
        return {me: own}
    return household.entries_about(me, search.target_id)


def _is_character(name: str, character: str, household: Household, me: str) -> bool:
    """Whether this character means that one by the name."""
    namesake = household.named(me, name)
    people = [household.person(me, target) for target in household.meanings(me, name)]
    is_its_id = character in (name, namesake and namesake.target)
    return is_its_id or any(person.character == character for person in people)
