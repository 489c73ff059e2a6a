"""What matters most: the order in which a read that must cut shows things, as JSON or as a brief.

1. Pins and near days
2. The owner's closeness and feeling, and the first facts that were learned of them
3. Profiles, up to half of the room. Topics that have changed come first. Beside them, who each
   person is, with closeness and feeling.
4. The last two weeks, then likes and dislikes, each up to a share of the room
5. Notes and the rest, side by side with what steps 3 and 4 had no room for. Of that, a little is
   what the others were told of the owner.
6. What they were told of others, then past events, and last what is no longer so

Within a step the newest comes first, and people take turns, so that nobody crowds out the others.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import timedelta
from enum import Enum, auto
from itertools import chain, islice
from typing import NamedTuple

from ..model.entry import FACT_LISTS, PRIVATE, PROFILE, STAMP, Entry, Stores, entry_of
from ..model.household import Person
from ..model.marks import fact_key, may_have_days
from ..model.text import id_key
from .items import HEADLINE, Item, as_text, items_of
from .knowledge import Day, Knowledge, Standing

TASTES = ("likes", "dislikes")

_ORDINARY_LISTS = (*TASTES, "important", PRIVATE)
_FIRST_FACTS = 5  # names and allergies were learned first
_OWNERS_SHARES = 3  # at the least, beside 1 for each other person
_HEAP_OF_PINS_SHARES = 3  # beside 1 for all else, if they alone would fill the room
_LONGEST_TURN = 200  # a longer text may be shown shortened, and must not hold up its person
_FRAMING = 10  # characters around a value, roughly

# Of the room:
_FOR_PROFILES = 1 / 2
_FOR_PEOPLE = 1 / 4
_FOR_NEWS = 1 / 5
_FOR_TASTES = 1 / 5


class Group(Enum):
    """Why an item stands where it does."""

    NEAR = auto()
    PIN = auto()
    OWNER = auto()  # closeness, feeling and the first facts
    CHANGED = auto()  # a topic that has changed, or a death
    PROFILE = auto()  # the owner's other topics
    WHO = auto()  # who another person is
    FELT = auto()  # closeness and feeling for them
    NEWS = auto()
    TASTE = auto()
    NOTE = auto()
    OTHERS_FEEL = auto()  # about this character and the owner
    REST = auto()
    HEARSAY = auto()  # what another character was told of the owner
    FAR = auto()  # and of anyone else
    PAST = auto()
    ENDED = auto()  # a value of a profile that is no longer so
    REDUNDANT = auto()  # a stamp, an empty list, or what another item says as well


_LAST = (Group.PAST, Group.ENDED, Group.REDUNDANT)
# Whichever character was told.
_FOR_THE_HOUSEHOLD = (Group.NEAR, Group.PIN, Group.CHANGED, Group.PROFILE, Group.OTHERS_FEEL)


class Ranked(NamedTuple):
    item: Item
    group: Group


class Order:
    """Every item of the stores, once."""

    def __init__(self, knowledge: Knowledge, stores: Stores) -> None:
        """`stores` are the household's, or a part of them, with the reading character's first."""
        self._knowledge = knowledge
        self._said: dict[tuple[Person, str | None], set[Hashable]] = defaultdict(set)
        # The items of each group, by whose entry they are in.
        self._groups: dict[Group, dict[tuple[str, str], list[Item]]] = defaultdict(dict)
        for character, store in stores.items():
            for target in store:
                self._sort_out(character, target, entry_of(store, target) or {})

    def of(self, *groups: Group) -> list[Item]:
        """As they are stored."""
        return [item for g in groups for items in self._groups[g].values() for item in items]

    def near_days(self, days_ahead: int = 0) -> list[Item]:
        """The nearest first, to today or to a day so far ahead."""
        asked = self._knowledge.today + timedelta(days_ahead)

        def distance(day: Day) -> tuple[bool, int, bool]:
            first, last, kind = day.occasion
            return kind == "month", max((first - asked).days, (asked - last).days, 0), last < asked

        days = filter(None, map(self._knowledge.day, self.of(Group.NEAR)))
        return [day.item for day in sorted(days, key=distance)]

    def owners_profile(self) -> list[Ranked]:
        owner = self._knowledge.owner
        changed = [r for r in self._changed() if self._knowledge.person(r.item) is owner]
        return changed + self._unchanged()

    def ranked(self, room: int) -> Iterator[Ranked]:
        """It is worked out only as far as it is read."""
        spare_topics: list[Ranked] = []
        size = 0
        for ranked in self._current(room):
            if ranked.item.field == PROFILE and ranked.group not in (Group.NEAR, Group.WHO):
                size += _size(ranked)
                if size > room * _FOR_PROFILES:
                    spare_topics.append(ranked)
                    continue
            yield ranked
        yield from spare_topics
        for group in (Group.FAR, *_LAST):
            yield from self._newest(group)

    def _current(self, room: int) -> Iterator[Ranked]:
        near = _as(Group.NEAR, self.near_days())
        urgent = _taking_turns([(self._by_turns(Group.PIN, iter), 1), (near, 1)])
        if sum(len(item.value) for item in self.of(Group.PIN, Group.NEAR)) < room:
            return chain(urgent, self._after_the_urgent(room))
        return _taking_turns([(urgent, _HEAP_OF_PINS_SHARES), (self._after_the_urgent(room), 1)])

    def _after_the_urgent(self, room: int) -> Iterator[Ranked]:
        yield from _as(Group.OWNER, self.of(Group.OWNER))
        felt = self._closest_first(Group.FELT)
        people = _taking_turns([(self._closest_first(Group.WHO), 1), (felt, 1)])
        yield from self._changed()
        topics = iter(self._unchanged())
        yield from _taking_turns([(topics, 2), (_up_to(room * _FOR_PEOPLE, people), 1)])
        news, tastes = self._newest(Group.NEWS), self._newest(Group.TASTE)
        yield from _up_to(room * _FOR_NEWS, news)
        yield from _up_to(room * _FOR_TASTES, tastes)
        notes = chain(self._newest(Group.NOTE), self._newest(Group.OTHERS_FEEL))
        rest = chain(news, self._newest(Group.REST))
        hearsay = self._newest(Group.HEARSAY)
        yield from _taking_turns([(notes, 2), (people, 4), (rest, 6), (tastes, 3), (hearsay, 2)])

    def _changed(self) -> list[Ranked]:
        """The owner's, and then the others'. The latest change first."""
        items = sorted(self.of(Group.CHANGED), key=self._knowledge.age, reverse=True)
        items.sort(key=lambda item: self._knowledge.person(item) is not self._knowledge.owner)
        return list(_as(Group.CHANGED, items))

    def _unchanged(self) -> list[Ranked]:
        """The first that were told tend to be the basic ones. New ones come before them."""
        items = sorted(self.of(Group.PROFILE), key=self._knowledge.age)
        items.sort(key=lambda item: (not self._knowledge.is_new(item), not self._is_own(item)))
        return list(_as(Group.PROFILE, items))

    def _closest_first(self, group: Group) -> Iterator[Ranked]:
        own = self._knowledge.household.stores[self._knowledge.character]

        def closeness(item: Item) -> float:
            target = self._knowledge.person(item).targets.get(self._knowledge.character, "")
            number = (entry_of(own, target) or {}).get("closeness")
            return number if isinstance(number, int | float) else 0

        return _as(group, sorted(self.of(group), key=closeness, reverse=True))

    def _newest(self, group: Group) -> Iterator[Ranked]:
        return self._by_turns(
            group, lambda items: sorted(items, key=self._knowledge.age, reverse=True)
        )

    def _by_turns(
        self, group: Group, arranged: Callable[[list[Item]], Iterable[Item]]
    ) -> Iterator[Ranked]:
        """Most of what a character knows is about its owner, who gets at least half."""
        owners: list[Item] = []
        others = []
        for items in self._groups[group].values():
            if self._knowledge.person(items[0]) is self._knowledge.owner:
                owners += items
            else:
                others.append((_as(group, arranged(items)), 1))
        shares = max(_OWNERS_SHARES, len(others))
        yield from _taking_turns([(_as(group, arranged(owners)), shares), *others])

    def _is_own(self, item: Item) -> bool:
        return item.character == self._knowledge.character

    def _sort_out(self, character: str, target: str, entry: Entry) -> None:
        person = self._knowledge.household.person(character, target)
        is_own = character == self._knowledge.character
        is_owner = person is self._knowledge.owner
        hearsay = Group.HEARSAY if is_owner else Group.FAR
        groups: dict[Group, list[Item]] = defaultdict(list)
        for field in sorted(entry, key=lambda field: field != "pinned"):
            items = items_of(character, target, {field: entry[field]})
            if field in _ORDINARY_LISTS:
                plain, items = self._plain_and_other(items, person)
                if is_own:
                    news = groups[Group.NEWS]
                    older = groups[Group.TASTE if field in TASTES else Group.REST]
                    for item in plain:
                        (news if self._knowledge.is_new(item) else older).append(item)
                else:
                    groups[hearsay] += plain
            for item in items:
                group = self._group_of(item, person)
                keeps_its_group = is_own or group in _LAST or self._is_for_all(item, group)
                groups[group if keeps_its_group else hearsay].append(item)
        if is_own and is_owner:
            self._put_first_facts_first(groups)
        if not groups.keys() & {Group.OWNER, Group.WHO, Group.FELT}:
            is_listed = is_own and not is_owner
            groups[Group.WHO if is_listed else Group.REDUNDANT].append(Item(character, target))
        for group, items in groups.items():
            if items:
                self._groups[group][character, target] = items

    def _plain_and_other(self, items: list[Item], person: Person) -> tuple[list[Item], list[Item]]:
        """Of one list. Nearly all are texts with no day that nobody else has, and need no look."""
        said = self._said[person, _kind_of(items[0])]
        plain, other = [], []
        for item in items:
            text = item.value
            if text and isinstance(text, str) and text not in said and not may_have_days(text):
                said.add(text)
                plain.append(item)
            else:
                other.append(item)
        return plain, other

    def _is_for_all(self, item: Item, group: Group) -> bool:
        """Whether what another character was told counts as if this one had been."""
        is_who = group is Group.WHO and item.field == PROFILE
        is_known = self._knowledge.is_known(self._knowledge.person(item))
        return is_known and (is_who or group in _FOR_THE_HOUSEHOLD)

    def _put_first_facts_first(self, groups: dict[Group, list[Item]]) -> None:
        rest = groups[Group.REST]
        facts = (item for item in rest if item.field == "important")
        in_order = sorted(facts, key=lambda item: item.place)
        undated = (item for item in in_order if not self._knowledge.fact(item).learned_at)
        for item in islice(undated, _FIRST_FACTS):
            rest.remove(item)
            groups[Group.OWNER].append(item)

    def _group_of(self, item: Item, person: Person) -> Group:
        if item.field == STAMP or item.value in (None, "", []):
            return Group.REDUNDANT
        if item.field not in FACT_LISTS or not isinstance(item.value, str):
            return self._group_of_field(item, person)
        standing = self._knowledge.standing(item)
        if standing is Standing.ENDED:
            return Group.ENDED
        day = self._knowledge.day(item)
        if self._repeats(item, person, day):
            return Group.REDUNDANT
        if day and (group := self._group_of_day(day, standing)):
            return group
        if standing and (group := self._group_of_value(item, person, standing)):
            return group
        if item.field == "pinned":
            return Group.PIN
        if self._knowledge.is_new(item):
            return Group.NEWS
        return Group.TASTE if item.field in TASTES else Group.REST

    def _group_of_field(self, item: Item, person: Person) -> Group:
        is_owner = person is self._knowledge.owner
        if item.field in HEADLINE and not self._is_own(item):
            is_about_me = person.character == self._knowledge.character
            return Group.OTHERS_FEEL if is_owner or is_about_me else Group.FAR
        if item.field in HEADLINE:
            return Group.OWNER if is_owner else Group.FELT
        if item.field == "aliases":
            is_news = id_key(as_text(item.value)) not in (id_key(item.target), id_key(person.name))
            return Group.WHO if is_news else Group.REDUNDANT
        return Group.NOTE if item.field == "notes" else Group.REST

    def _group_of_day(self, day: Day, standing: Standing | None) -> Group | None:
        today, occasion = self._knowledge.today, day.occasion
        has_begun = occasion.kind == "from" and occasion.first < today
        if occasion.is_near(today) and not (has_begun and standing):
            return Group.NEAR
        return Group.PAST if occasion.is_past(today) and not has_begun and not standing else None

    def _group_of_value(self, item: Item, person: Person, standing: Standing) -> Group | None:
        if standing is Standing.IN_LIFE:
            return Group.PAST
        if standing is Standing.COMING:  # like any other coming event
            return None
        if standing is Standing.CHANGED:
            return Group.CHANGED
        if person is self._knowledge.owner:
            return Group.PROFILE
        return Group.WHO if self._knowledge.says_who(item) else None

    def _repeats(self, item: Item, person: Person, day: Day | None) -> bool:
        """Another character may hold the same, and a pinned item stays in `important` too."""
        said = self._said[person, _kind_of(item)]
        words = fact_key(item.value) if day or item.field in ("pinned", PROFILE) else item.value
        key = (words, day.occasion) if day else words
        is_repeat = key in said
        said.add(key)
        return is_repeat


def _kind_of(item: Item) -> str | None:
    """The same words say the same in any list, but for these."""
    return item.field if item.field in (*TASTES, PROFILE, PRIVATE) else None


def _as(group: Group, items: Iterable[Item]) -> Iterator[Ranked]:
    return (Ranked(item, group) for item in items)


def _up_to(room: float, queue: Iterator[Ranked]) -> Iterator[Ranked]:
    """The rest stays in the queue."""
    while room > 0 and (ranked := next(queue, None)):
        room -= _size(ranked)
        yield ranked


def _taking_turns(queues: Iterable[tuple[Iterator[Ranked], int]]) -> Iterator[Ranked]:
    """The next comes from the queue that has had the fewest characters for each of its shares."""
    waiting = [(0.0, number, queue, shares) for number, (queue, shares) in enumerate(queues)]
    while waiting:
        had, number, queue, shares = waiting[0]
        if ranked := next(queue, None):
            yield ranked
            heapq.heapreplace(waiting, (had + _size(ranked) / shares, number, queue, shares))
        else:
            heapq.heappop(waiting)


def _size(ranked: Ranked) -> int:
    """Roughly, in characters."""
    value = ranked.item.value
    return _FRAMING + (min(len(value), _LONGEST_TURN) if isinstance(value, str) else _FRAMING)
