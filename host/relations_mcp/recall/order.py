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
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from itertools import chain
from typing import NamedTuple

from ..model.store import PROFILE, Stores, entry_of
from .groups import LAST, Group, Groups
from .items import Item
from .knowledge import Day, Knowledge

_OWNERS_SHARES = 3  # at the least, beside 1 for each other person
_HEAP_OF_PINS_SHARES = 3  # beside 1 for all else, if they alone would fill the room
_TOPICS_SHARES = 2  # of the owner, beside 1 for who the other people are
_LONGEST_TURN = 200  # a longer text may be shown shortened, and must not hold up its person
_FRAMING = 10  # characters around a value, roughly

# Of the room:
_FOR_PROFILES = 1 / 2
_FOR_PEOPLE = 1 / 4
_FOR_NEWS = 1 / 5
_FOR_TASTES = 1 / 5

# Of what is left after those:
_NOTES_SHARES = 2
_PEOPLES_SHARES = 4
_RESTS_SHARES = 6
_TASTES_SHARES = 3
_HEARSAYS_SHARES = 2


class Ranked(NamedTuple):
    item: Item
    group: Group


class Order:
    """Every item of the stores, once."""

    def __init__(self, knowledge: Knowledge, stores: Stores) -> None:
        self._knowledge = knowledge
        self._groups = Groups(knowledge, stores)
        self.of = self._groups.of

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
        for group in (Group.FAR, *LAST):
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
        yield from _taking_turns(
            [(topics, _TOPICS_SHARES), (_up_to(room * _FOR_PEOPLE, people), 1)]
        )
        news, tastes = self._newest(Group.NEWS), self._newest(Group.TASTE)
        yield from _up_to(room * _FOR_NEWS, news)
        yield from _up_to(room * _FOR_TASTES, tastes)
        notes = chain(self._newest(Group.NOTE), self._newest(Group.OTHERS_FEEL))
        rest = chain(news, self._newest(Group.REST))
        hearsay = self._newest(Group.HEARSAY)
        yield from _taking_turns(
            [
                (notes, _NOTES_SHARES),
                (people, _PEOPLES_SHARES),
                (rest, _RESTS_SHARES),
                (tastes, _TASTES_SHARES),
                (hearsay, _HEARSAYS_SHARES),
            ]
        )

    def _changed(self) -> list[Ranked]:
        """The owner's, and then the others'. The latest change first."""
        items = sorted(self.of(Group.CHANGED), key=self._knowledge.age, reverse=True)
        items.sort(key=lambda item: self._knowledge.person(item) is not self._knowledge.owner)
        return list(_as(Group.CHANGED, items))

    def _unchanged(self) -> list[Ranked]:
        """The first that were told tend to be the basic ones. New ones come before them."""
        items = sorted(self.of(Group.PROFILE), key=self._knowledge.age)
        me = self._knowledge.character
        items.sort(key=lambda item: (not self._knowledge.is_new(item), item.character != me))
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
        for items in self._groups.by_entry(group):
            if self._knowledge.person(items[0]) is self._knowledge.owner:
                owners += items
            else:
                others.append((_as(group, arranged(items)), 1))
        shares = max(_OWNERS_SHARES, len(others))
        yield from _taking_turns([(_as(group, arranged(owners)), shares), *others])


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
