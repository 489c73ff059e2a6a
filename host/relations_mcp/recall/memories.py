"""What one read has found, with all that it takes to put that in order and date it."""

import json
from collections.abc import Callable, Iterator
from datetime import date, datetime
from functools import cached_property
from itertools import compress
from typing import Any

from ..model.entry import FACT_LISTS, STAMP, Entry, Stores, entry_of, now
from ..model.fact import Facts
from .by_need import ByNeed
from .plans import days_left_by_place
from .workings import Workings

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

Holder = tuple[str, str]  # a character, and one of its targets
Path = tuple[str, ...]  # a holder and, unless it only names that, a field
Position = tuple[Path, int | None]  # a path, and a place if the value is in a list
# A position and the content there. A plain tuple: a page has hundreds.
Value = tuple[Path, int | None, Any]

_NEVER_DATED = (STAMP, "aliases")


class Memories:
    """A cut read needs few of the answers, so each is worked out when it is first asked for."""

    def __init__(
        self,
        stores: Stores,
        character: str,
        owner_id: str,
        find_facts: Callable[[str], Facts] = lambda character: Facts(),
        is_narrowed: bool = False,
        workings: Workings | None = None,
    ) -> None:
        self.stores = stores
        self.character = character
        self.own = stores.get(character, {})
        self.owner_id = owner_id
        self.is_narrowed = is_narrowed
        self.workings = workings or Workings()
        self.time = datetime.fromtimestamp(now())
        self.today = self.time.date()
        self.facts = ByNeed(find_facts)  # by character
        self.times = ByNeed(self._times)  # by path: those of its value, or of each of its items
        self.plans = ByNeed(self._plans)  # by holder: the days that each plan has left
        self.day_bound = ByNeed(self._day_bound)  # by holder: the values that lean on their day

    @cached_property
    def as_json(self) -> str:
        return compact(self.stores)

    @cached_property
    def own_sizes(self) -> dict[str, int]:
        """In characters, by target."""
        return {target: len(compact(entry)) for target, entry in self.own.items()}

    def holders(self) -> list[Holder]:
        return [(character, target) for character, store in self.stores.items() for target in store]

    def values(self) -> Iterator[Value]:
        """As they are stored."""
        for holder in self.holders():
            yield holder, None, None
            yield from self._values_of(holder)

    def entry(self, path: Path) -> Entry:
        return entry_of(self.stores[path[0]], path[1]) or {}

    def at(self, position: Position) -> Value:
        path, place = position
        content = self.entry(path)[path[2]]
        return path, place, content if place is None else content[place]

    def learned_at(self, value: Value) -> int | None:
        path, place, _ = value
        _, learned_at, _ = self.times[path][place or 0]
        return learned_at or None

    def learned(self, value: Value) -> str:
        """Its day, or `before` that on which history begins."""
        if learned_at := self.learned_at(value):
            return date.fromtimestamp(learned_at).isoformat()
        return self.facts[value[0][0]].before

    def days_left(self, value: Value) -> int | None:
        path = value[0]
        return self.plans[path[0], path[1]].get(value[:2])

    def leans_on_its_day(self, value: Value) -> bool:
        path = value[0]
        return value[:2] in self.day_bound[path[0], path[1]]

    def _values_of(self, holder: Holder) -> list[Value]:
        values: list[Value] = []
        for name, content in self.entry(holder).items():
            path = (*holder, name)
            if isinstance(content, list):
                values += [(path, place, item) for place, item in enumerate(content)]
            else:
                values.append((path, None, content))
        return values

    def _times(self, path: Path) -> list[tuple[int, int, int]]:
        character, target, name = path
        content = self.entry(path)[name]
        items = content if content and isinstance(content, list) else [content]
        facts = [self.facts[character].of(target, name, item) for item in items]
        return [(fact.change, fact.learned_at, fact.changed_at) for fact in facts]

    def _plans(self, holder: Holder) -> dict[Position, int]:
        return {
            ((*holder, name), place): days
            for name, content in self.entry(holder).items()
            if name in FACT_LISTS
            for place, days in days_left_by_place(content, self.today)
        }

    def _day_bound(self, holder: Holder) -> dict[Position, Value]:
        bound: dict[Position, Value] = {}
        for name, content in self.entry(holder).items():
            if name not in _NEVER_DATED:
                path = (*holder, name)
                is_list = isinstance(content, list)
                items = content if is_list else [content]
                leaning = self.workings.leaning(_as_texts(items))
                for number in compress(range(len(items)), leaning):
                    place = number if is_list else None
                    bound[path, place] = path, place, items[number]
        return bound


def as_text(content: Any) -> str:
    return content if isinstance(content, str) else compact(content)


def _as_texts(items: list[Any]) -> list[str]:
    """Quick for a list that holds nothing else, as nearly all do."""
    return items if set(map(type, items)) == {str} else list(map(as_text, items))
