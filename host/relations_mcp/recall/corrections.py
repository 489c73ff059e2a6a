"""Finds, for an item that a cut read is about to show, the newer one that may outdate it."""

from ..memory.entry import FACT_LISTS
from .memories import Holder, Memories, Value
from .plans import is_over
from .similar import Similar


class Corrections:
    def __init__(self, memories: Memories) -> None:
        self._memories = memories
        self._entries: dict[Holder, _Facts] = {}

    def of(self, value: Value) -> Value | None:
        path, place, _ = value
        if place is None or path[2] not in FACT_LISTS:
            return None
        holder = path[0], path[1]
        if holder not in self._entries:
            self._entries[holder] = _Facts(self._memories, holder)
        return self._entries[holder].newest_like(path[2], place)


class _Facts:
    """One entry's items, from all of its lists, in the order in which they were learned."""

    def __init__(self, memories: Memories, holder: Holder) -> None:
        character, target = holder
        entry = memories.entry(holder)
        aged = []
        for name in FACT_LISTS:
            if isinstance(items := entry.get(name), list):
                path = (*holder, name)
                changes = memories.dates(character).changes(target, name, items)
                # Where history can't tell, the lists are taken to have grown side by side.
                aged += [
                    (changes[place], (place + 1) / len(items), (path, place, item))
                    for place, item in enumerate(items)
                    if isinstance(item, str) and not is_over(item, memories.today)
                ]
        self._values: list[Value] = [value for _, _, value in sorted(aged)]
        self._ages = {(path[2], place): age for age, (path, place, _) in enumerate(self._values)}
        self._similar = Similar([item for _, _, item in self._values])

    def newest_like(self, name: str, place: int) -> Value | None:
        age = self._ages.get((name, place))
        newest = None if age is None else self._similar.newest(age)
        return None if newest is None else self._values[newest]
