"""The order in which a read that must cut shows values: what matters most on waking comes first.

1. Own pins, and then the plans that are near or just past
2. The headlines, each own target's closeness and feeling, up to half of the room
3. In shares: the other headlines; own `important` and `private`, from both ends, since names and
   allergies are learned first and news last; likes and dislikes from the newest back; notes; and
   what the others feel about this character and the owner
4. Own other keys, and then the rest of the others' stores
5. Plans that are over

Within a step the targets take turns, so that each gets about as many characters. An item that a
newer one may outdate comes right after that one, so that no cut can leave it standing alone.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from ..model.aliases import meanings
from ..model.entry import PRIVATE, Entry
from .corrections import Corrections
from .memories import Holder, Memories, Path, Position, Value, compact
from .plans import is_near, is_over

HEADLINE = ("closeness", "feeling")
_WEIGHTY = ("important", PRIVATE)
_TASTES = ("likes", "dislikes")
_FROM_BOTH_ENDS = ("pinned", *_WEIGHTY)

_OWNERS_SHARES = 3  # most of what a character knows is about its owner
_WEIGHTY_SHARES = 6
_TASTES_SHARES = 2
_CROWDS_SHARES = 10  # for the headlines beyond half of the room: as much as all else together
_HEAP_OF_PINS_SHARES = 3
_LONGEST_TURN = 200  # a longer text may be shown shortened, and must not hold up its target


class Order:
    """Every value, once. It is worked out only as far as it is read."""

    def __init__(self, memories: Memories, room: int) -> None:
        self._memories = memories
        self._room = room
        self._corrections = Corrections(memories)
        self._given: set[Position] = set()
        self._owners = self._called("owner")

    def __iter__(self) -> Iterator[Value]:
        me = self._memories.character
        own = [holder for holder in self._memories.holders() if holder[0] == me]
        others = [holder for holder in self._memories.holders() if holder[0] != me]
        on_me = self._called(me)
        felt = [h for h in others if h in on_me] + [h for h in others if h in self._owners]
        headlines = self._own_headlines(own)
        yield from self._never_missed(own, _start_of(headlines, self._room // 2))
        yield from _taking_turns(
            [
                (self._new(headlines), _CROWDS_SHARES),
                (self._current(self._by_target(own, _WEIGHTY)), _WEIGHTY_SHARES),
                (self._current(self._by_target(own, _TASTES)), _TASTES_SHARES),
                (self._current(self._by_target(own, ["notes"])), 1),
                (self._new(chain.from_iterable(self._headlines([h]) for h in felt)), 1),
            ]
        )
        yield from self._current(self._by_target(own))
        yield from self._new(self._headlines(others))
        for names in (["pinned"], ["important"], ["notes", *_TASTES], ()):
            yield from self._current(self._by_target(others, names))
        yield from self._new(self._by_target(own))
        yield from self._new(self._by_target(others))

    def _never_missed(self, own: list[Holder], headlines: list[Value]) -> Iterator[Value]:
        pins = [pin for pin in self._by_target(own, ["pinned"]) if not self._is_over(pin)]
        urgent = pins + self._near_plans(own)
        rest = chain.from_iterable(map(self._corrections_of, urgent))
        if len(compact([pin[2] for pin in pins])) < self._room:
            yield from self._new(urgent)
            shares = 1
        else:
            rest = chain(urgent, rest)  # a heap of pins must not keep everything else out
            shares = _HEAP_OF_PINS_SHARES
        yield from _taking_turns([(self._new(headlines), 1), (self._new(rest), shares)])

    def _own_headlines(self, own: list[Holder]) -> list[Value]:
        """The owner's, and then the others' from the closest down."""
        owners = [holder for holder in own if holder in self._owners]
        crowd = [holder for holder in own if holder not in self._owners]
        crowd.sort(key=lambda holder: _closeness(self._memories.entry(holder)), reverse=True)
        return [*self._headlines(owners), *self._headlines(crowd)]

    def _near_plans(self, holders: list[Holder]) -> list[Value]:
        """The nearest first."""
        plans = [plan for holder in holders for plan in self._memories.plans[holder].items()]
        near = [(position, days) for position, days in plans if is_near(days)]
        near.sort(key=lambda plan: abs(plan[1]))
        return [self._memories.at(position) for position, _ in near]

    def _is_over(self, value: Value) -> bool:
        return is_over(self._memories.days_left(value))

    def _called(self, name: str) -> set[Holder]:
        return {
            (character, target)
            for character, store in self._memories.stores.items()
            for target in meanings(store, name, self._memories.owner_id)
        }

    def _headlines(self, holders: list[Holder]) -> Iterator[Value]:
        entries = {holder: self._memories.entry(holder) for holder in holders}
        for holder, entry in entries.items():
            if "closeness" in entry:
                yield (*holder, "closeness"), None, entry["closeness"]
            elif "feeling" not in entry:
                yield holder, None, None
        for holder in sorted(entries, key=lambda holder: holder not in self._owners):
            if "feeling" in entries[holder]:
                yield (*holder, "feeling"), None, entries[holder]["feeling"]

    def _by_target(self, holders: list[Holder], names: Sequence[str] = ()) -> Iterator[Value]:
        """Without names, every field but the headlines."""
        queues = []
        for holder in holders:
            entry = self._memories.entry(holder)
            wanted = names or [name for name in entry if name not in HEADLINE]
            if held := [name for name in wanted if name in entry]:
                shares = _OWNERS_SHARES if holder in self._owners else 1
                queues.append((_of_fields(holder, entry, held), shares))
        yield from _taking_turns(queues)

    def _current(self, values: Iterable[Value]) -> Iterator[Value]:
        """Those that are not over, each after what may outdate it."""
        for value in values:
            if value[:2] not in self._given and not self._is_over(value):
                yield from self._new([*self._corrections_of(value), value])

    def _corrections_of(self, value: Value) -> list[Value]:
        """Newest first, since a correction may itself be out of date."""
        found = []
        while (newer := self._corrections.of(value)) and newer[:2] not in self._given:
            found.append(newer)
            value = newer
        return found[::-1]

    def _new(self, values: Iterable[Value]) -> Iterator[Value]:
        for value in values:
            if value[:2] not in self._given:
                self._given.add(value[:2])
                yield value


def _closeness(entry: Entry) -> float:
    closeness = entry.get("closeness")
    return closeness if isinstance(closeness, int | float) else 0


def _start_of(headlines: list[Value], room: int) -> list[Value]:
    """About as many as fit."""
    for count, (path, _, content) in enumerate(headlines):
        room -= len(path[-1]) + _turn_size(content)
        if room < 0:
            return headlines[:count]
    return headlines


def _of_fields(holder: Holder, entry: Entry, names: Iterable[str]) -> Iterator[Value]:
    fields = [_of_field((*holder, name), entry[name]) for name in names]
    return filter(None, chain.from_iterable(zip_longest(*fields)))


def _of_field(path: Path, content: Any) -> Iterable[Value]:
    if not content or not isinstance(content, list):
        return [(path, None, content)]
    places = _from_both_ends if path[-1] in _FROM_BOTH_ENDS else _from_the_end
    return ((path, place, content[place]) for place in places(len(content)))


def _from_the_end(count: int) -> Iterable[int]:
    return reversed(range(count))


def _from_both_ends(count: int) -> Iterable[int]:
    pairs = zip(range(count), reversed(range(count)), strict=True)
    return islice(chain.from_iterable(pairs), count)


def _taking_turns(queues: Iterable[tuple[Iterator[Value], int]]) -> Iterator[Value]:
    """The next value comes from the queue that has had the fewest characters for each share."""
    waiting = [(0.0, number, values, shares) for number, (values, shares) in enumerate(queues)]
    while waiting:
        had, number, values, shares = waiting[0]
        if value := next(values, None):
            yield value
            had += _turn_size(value[2]) / shares
            heapq.heapreplace(waiting, (had, number, values, shares))
        else:
            heapq.heappop(waiting)


def _turn_size(content: Any) -> int:
    """Roughly, in characters."""
    return min(len(content), _LONGEST_TURN) + 3 if isinstance(content, str) else 23
