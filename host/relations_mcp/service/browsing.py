"""The lists that the owner looks through: the agenda, the news, a search, and what to tidy."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import NamedTuple

from ..model.household import Person
from ..model.ids import Spellings
from ..model.lists import Listed
from ..model.marks import Occasion
from ..model.store import FACT_LISTS, PROFILE
from ..model.text import search_key
from ..recall.items import items_in
from ..recall.relevance import people_named_in
from ..recall.search import closest, matching
from ..recall.similar import Similar, may_outdate
from ..recall.terms import worded
from .overview import Overview
from .shared_facts import SharedFact, newest_first

_MOST_COMPARED = 1_500  # of one person's facts, the newest: twice a usual store


class Appointment(NamedTuple):
    fact: SharedFact
    occasion: Occasion
    is_remembrance: bool
    characters: list[str]  # another may hold the same words with another day


class Found(NamedTuple):
    people: list[Person]
    facts: list[SharedFact]
    is_only_near: bool = False


def agenda(overview: Overview) -> list[Appointment]:
    """Every day that is near or still to come, the first first."""
    appointments: dict[tuple[SharedFact, Occasion], Appointment] = {}
    for item, occasion, is_remembrance in overview.knowledge.days():
        for fact in overview.shared([item]):
            new = Appointment(fact, occasion, is_remembrance, [])
            characters = appointments.setdefault((fact, occasion), new).characters
            if item.character not in characters:
                characters.append(item.character)
    return list(appointments.values())


def news(overview: Overview) -> Iterator[SharedFact]:
    """The newest first. A fact keeps its date when it is pinned, moved or given another day, and
    it is no news that one more character has heard it."""
    tellings = [
        (fact.learned_at, fact.change, fact.id, memory.id, target, fact)
        for memory in overview.memories.values()
        for target, fact in memory.facts
        if fact.learned_at and fact.field in FACT_LISTS and target in memory.store
    ]
    told = set()
    for at, change, _, character, target, fact in sorted(tellings, reverse=True):
        person = overview.household.person(character, target)
        shared = overview.about(person).of(character, fact.field, fact.value)  # None if withheld
        if shared and shared.learned == (at, change) and not (shared.has_ended or shared in told):
            told.add(shared)
            yield shared


def search(overview: Overview, query: str, words_for_owner: Collection[str]) -> Found:
    """Claude's own search, over every character's memory."""
    if not (words := search_key(query).split()):
        return Found([], [])

    def is_named(person: Person) -> bool:
        called = [*names_of(overview, person), *(words_for_owner if person.is_owner else ())]
        key = search_key(" ".join(called))
        return all(word in key for word in words)

    named = list(filter(is_named, overview.people))
    people = list(dict.fromkeys(named + people_named_in(query, overview.knowledge)))
    stores = {memory.id: memory.store for memory in overview.memories.values()}
    names = {
        character: {target: overview.household.person(character, target).name for target in store}
        for character, store in stores.items()
    }
    matches = {name: matching(store, query, names[name]) for name, store in stores.items()}
    facts = overview.shared(items_in(matches))
    if facts or named:
        return Found(people, newest_first(facts))
    return Found(people, overview.shared(closest(stores, query, names)), is_only_near=True)


def names_of(overview: Overview, person: Person) -> list[str]:
    """All that they are found by: names, ids and aliases, and who they are."""
    names = [person.name, person.character, *overview.other_names(person), *overview.roles(person)]
    return list(filter(None, names))


def namesakes(overview: Overview) -> list[tuple[Person, Person]]:
    """Those who may be one person. The less known comes first, to be joined to the other."""
    bearers: dict[str, list[Person]] = {}
    for person in overview.people:
        for name in filter(None, {person.name, person.character, *overview.other_names(person)}):
            bearers.setdefault(name, []).append(person)

    def weight(person: Person) -> tuple[bool, bool, int]:
        return bool(person.character), person.is_owner, len(overview.about(person).all)

    spellings = Spellings(sorted(bearers))
    pairs: dict[frozenset[Person], tuple[Person, Person]] = {}
    for name in sorted(bearers):
        for one in bearers[name]:
            others = (other for alike in (name, *spellings.of(name)) for other in bearers[alike])
            for other in (other for other in others if may_join(one, other)):
                going, staying = sorted((one, other), key=weight)
                pairs.setdefault(frozenset((one, other)), (going, staying))
    return list(pairs.values())


def may_join(one: Person, other: Person) -> bool:
    """A character is no other character, and not the owner."""
    are_residents = all(person.character or person.is_owner for person in (one, other))
    return one is not other and not (are_residents and (one.character or other.character))


def alike(overview: Overview) -> Iterator[tuple[SharedFact, SharedFact]]:
    """An older fact, and a newer one that may repeat or outdate it."""
    today = overview.today
    names = [name for p in overview.people for name in (p.name, *overview.other_names(p))]
    for person in overview.people:
        listed = (fact for fact in overview.about(person).all if fact.lead.is_listed)
        standing = (f for f in listed if not f.has_ended and not f.marked.is_over(today))
        facts = sorted(standing, key=lambda fact: fact.learned)[-_MOST_COMPARED:]
        items = [Listed(fact.field, fact.lead.fact.value) for fact in facts]
        similar = Similar(worded([item.text for item in items]), names)
        for newer in reversed(range(len(facts))):
            for older in similar.older(newer):
                pair = facts[older], facts[newer]
                if may_outdate(items[newer], items[older], today) and _may_be_one(*pair):
                    yield pair
                    break


def _may_be_one(one: SharedFact, other: SharedFact) -> bool:
    """A taste beside a profile's value is no repetition, nor are events on different days."""
    fields = {one.field, other.field}
    if PROFILE in fields and fields & {"likes", "dislikes"}:
        return False
    return not (one.marked.on and other.marked.on and one.marked.on != other.marked.on)


def passed(overview: Overview) -> list[SharedFact]:
    """Plans that are over, the oldest first. A profile's earlier values are kept on purpose."""
    today = overview.today
    days = filter(None, map(overview.knowledge.day, items_in(overview.household.stores)))
    marked = overview.shared(day.item for day in days)
    over = (fact for fact in marked if not fact.standing and fact.marked.is_over(today))
    return sorted(filter(_was_a_plan, over), key=lambda fact: fact.marked.occasion(today) or ())


def _was_a_plan(fact: SharedFact) -> bool:
    """An event that was told on its day or later is a memory, and no clutter."""
    event = fact.marked.on
    return not event or date.fromtimestamp(fact.learned.at) < event.first
