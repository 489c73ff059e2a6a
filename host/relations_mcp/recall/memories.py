"""What one read has found, with all that it takes to put that in order and date it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any

from ..memory.entry import STAMP, Entry, Household, entry_of, now
from .dates import Dates
from .day_words import leaning

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

Holder = tuple[str, str]  # a character, and one of its targets
Path = tuple[str, ...]  # a holder and, unless it only names that, a field
# A path, a place if the value is in a list, and the content. A plain tuple: a page has hundreds.
Value = tuple[Path, int | None, Any]
_ByPlace = dict[tuple[str, int | None], Value]  # by field and place

_NEVER_DATED = (STAMP, "aliases")


@dataclass(frozen=True)
class Memories:
    stores: Household
    character: str
    owner_id: str
    find_dates: Callable[[str], Dates] = lambda character: Dates({})  # asked only when needed
    is_narrowed: bool = False
    time: datetime = field(default_factory=lambda: datetime.fromtimestamp(now()))
    _dates: dict[str, Dates] = field(default_factory=dict, init=False)
    _day_bound: dict[Holder, _ByPlace] = field(default_factory=dict, init=False)

    @cached_property
    def today(self) -> date:
        return self.time.date()

    @property
    def own(self) -> dict[str, Any]:
        return self.stores.get(self.character, {})

    def holders(self) -> list[Holder]:
        return [(character, target) for character, store in self.stores.items() for target in store]

    def values(self) -> Iterator[Value]:
        """As they are stored."""
        for holder in self.holders():
            yield holder, None, None
            for name, content in self.entry(holder).items():
                if isinstance(content, list):
                    yield from (((*holder, name), *placed) for placed in enumerate(content))
                else:
                    yield (*holder, name), None, content

    def entry(self, path: Path) -> Entry:
        return entry_of(self.stores[path[0]], path[1]) or {}

    def stored(self, value: Value) -> Any:
        """The whole of a value that may have been shortened."""
        path, place, _ = value
        content = self.entry(path)[path[2]]
        return content if place is None else content[place]

    def dates(self, character: str) -> Dates:
        if character not in self._dates:
            self._dates[character] = self.find_dates(character)
        return self._dates[character]

    def learned(self, value: Value) -> str:
        """Its day, or `before` that on which history begins."""
        character, target, name = value[0]
        return self.dates(character).label(target, name, self.stored(value))

    def leans_on_its_day(self, value: Value) -> bool:
        path, place, _ = value
        return (path[-1], place) in self.day_bound((path[0], path[1]))

    def day_bound(self, holder: Holder) -> _ByPlace:
        """An entry's values that can't be understood without their day, by field and place."""
        if holder not in self._day_bound:
            self._day_bound[holder] = self._find_day_bound(holder)
        return self._day_bound[holder]

    def _find_day_bound(self, holder: Holder) -> _ByPlace:
        where: list[tuple[str, int | None]] = []
        contents = []
        for name, content in self.entry(holder).items():
            if name in _NEVER_DATED:
                continue
            if isinstance(content, list):
                where += [(name, place) for place in range(len(content))]
                contents += content
            else:
                where.append((name, None))
                contents.append(content)
        found: _ByPlace = {}
        for number in sorted(leaning(list(map(as_text, contents)))):
            name, place = where[number]
            found[name, place] = (*holder, name), place, contents[number]
        return found


def as_text(content: Any) -> str:
    return content if isinstance(content, str) else compact(content)
