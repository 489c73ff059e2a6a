"""Finds, for an item that a cut read is about to show, the newer one that may outdate it."""

from ..model.entry import FACT_LISTS
from .memories import Holder, Memories, Value
from .plans import is_over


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
        return self._entries[holder].newest_like(value)


class _Facts:
    """One entry's items, from all of its lists, in the order in which they were learned."""

    def __init__(self, memories: Memories, holder: Holder) -> None:
        entry = memories.entry(holder)
        over = {plan for plan, days in memories.plans[holder].items() if is_over(days)}
        aged = []
        for name in FACT_LISTS:
            if isinstance(items := entry.get(name), list):
                path = (*holder, name)
                times = memories.times[path]
                # Where history can't tell, the lists are taken to have grown side by side.
                aged += [
                    (times[place][0], (place + 1) / len(items), (path, place, item))
                    for place, item in enumerate(items)
                    if isinstance(item, str) and (path, place) not in over
                ]
        self._values: list[Value] = [value for _, _, value in sorted(aged)]
        self._ages = {value[:2]: age for age, value in enumerate(self._values)}
        self._similar = memories.workings.similar(holder, [item for _, _, item in self._values])

    def newest_like(self, value: Value) -> Value | None:
        age = self._ages.get(value[:2])
        newest = None if age is None else self._similar.newest(age)
        return None if newest is None else self._values[newest]
