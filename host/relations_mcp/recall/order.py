"""The order in which a read that must cut shows values: what matters most on waking comes first.

1. Each own target's closeness and feeling, and `pinned`
2. Own `important`, from both ends: names and allergies are learned first, and news last
3. What the others feel about this character
4. Own notes, and likes and dislikes from the newest back
5. Own other keys, and then the others' stores in the same order

Within a step the targets take turns, so that each gets about as many characters.
"""

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import Any

from ..memory.aliases import meanings
from ..memory.entry import Entry, Household, entry_of

Holder = tuple[str, str]  # a character, and one of its targets
# A value's path (its holder and, unless it only names that, its field), its place if it is in a
# list, and its content. A plain tuple: a page has hundreds.
Value = tuple[tuple[str, ...], int | None, Any]

HEADLINE = ("closeness", "feeling")
_TASTES = ("notes", "likes", "dislikes")
_PLACED = {*HEADLINE, "pinned", "important", *_TASTES}
_OWNERS_SHARES = 3  # most of what a character knows is about its owner
_LONGEST_TURN = 200  # a longer text may be shown shortened, and must not hold up its target


def in_order(stores: Household, character: str, owner_id: str) -> Iterator[Value]:
    """Every value, once."""
    own: dict[Holder, Entry] = {}
    others: dict[Holder, Entry] = {}
    about_me: dict[Holder, Entry] = {}
    owners: set[Holder] = set()
    for name, store in stores.items():
        owners.update((name, target) for target in meanings(store, "owner", owner_id))
        (own if name == character else others).update(
            ((name, target), entry_of(store, target) or {}) for target in store
        )
        if name != character:
            about_me |= {(name, t): others[name, t] for t in meanings(store, character, owner_id)}

    def by_target(entries: dict[Holder, Entry], names: Iterable[str] = ()) -> Iterator[Value]:
        yield from _taking_turns(
            (
                _of_fields(holder, entry, names or [name for name in entry if name not in _PLACED]),
                _OWNERS_SHARES if holder in owners else 1,
            )
            for holder, entry in entries.items()
        )

    return chain(
        # Neither a crowd of targets nor a heap of pins keeps the other out.
        _taking_turns([(_headlines(own), 1), (by_target(own, ["pinned"]), 1)]),
        by_target(own, ["important"]),
        _headlines(about_me),
        by_target(own, _TASTES),
        by_target(own),
        _headlines({holder: entry for holder, entry in others.items() if holder not in about_me}),
        by_target(others, ["pinned"]),
        by_target(others, ["important"]),
        by_target(others, _TASTES),
        by_target(others),
    )


def _headlines(entries: dict[Holder, Entry]) -> Iterator[Value]:
    for holder, entry in entries.items():
        if "closeness" in entry:
            yield (*holder, "closeness"), None, entry["closeness"]
        elif "feeling" not in entry:
            yield holder, None, None
    for holder, entry in entries.items():
        if "feeling" in entry:
            yield (*holder, "feeling"), None, entry["feeling"]


def _of_fields(holder: Holder, entry: Entry, names: Iterable[str]) -> Iterator[Value]:
    fields = [_of_field((*holder, name), entry[name]) for name in names if name in entry]
    return filter(None, chain.from_iterable(zip_longest(*fields)))


def _of_field(path: tuple[str, ...], content: Any) -> Iterable[Value]:
    if not content or not isinstance(content, list):
        return [(path, None, content)]
    count = len(content)
    places: Iterable[int] = reversed(range(count))
    if path[-1] in ("important", "pinned"):
        places = (count - 1 - turn // 2 if turn % 2 else turn // 2 for turn in range(count))
    return ((path, place, content[place]) for place in places)


def _taking_turns(queues: Iterable[tuple[Iterator[Value], int]]) -> Iterator[Value]:
    """The next value comes from the queue that has had the fewest characters for each share."""
    waiting = [(0.0, number, values, shares) for number, (values, shares) in enumerate(queues)]
    while waiting:
        had, number, values, shares = waiting[0]
        if value := next(values, None):
            yield value
            size = min(len(value[2]), _LONGEST_TURN) if isinstance(value[2], str) else 20
            heapq.heapreplace(waiting, (had + (size + 3) / shares, number, values, shares))
        else:
            heapq.heappop(waiting)
