"""Values as the JSON of a read: what each costs, and how they are put together."""

import zlib
from collections.abc import Iterable
from json.encoder import encode_basestring as quote
from typing import Any

from ..model.entry import Stores
from ..model.text import fitting
from .memories import Memories, Path, Value, as_text, compact
from .order import HEADLINE
from .paging import Pages

_FIRST_FIELDS = (*HEADLINE, "pinned")
_LONGEST_FIELD_NAME = 128
_LONGEST_DATED_TEXT = 200  # under `learned`, a longer one is known by its start
_UNTIL_MARKS = ("(until", "（until")


class JsonPage:
    def __init__(self, memories: Memories, budget: int) -> None:
        self._memories = memories
        self._budget = budget
        self._today = memories.today.isoformat()

    def pages(self) -> Pages:
        return Pages(self._memories, self._budget, _size, lambda: _Cost(self))

    def stores(self, values: list[Value]) -> Stores:
        chosen: dict[Path, dict[Any, Any]] = {}  # contents by path, then by place
        for path, place, content in values:
            chosen.setdefault(path, {})[place] = content
        stores: Stores = {}
        for holder in dict.fromkeys(path[:2] for path in chosen):
            character = holder[0]
            name = character if character == self._memories.character else self.key(character)
            entry = stores.setdefault(name, {})[self.key(holder[1])] = {}
            for field in dict.fromkeys([*_FIRST_FIELDS, *self._memories.entry(holder)]):
                if contents := chosen.get((*holder, field)):
                    entry[self.key(field)] = _put_together(contents)
        return stores

    def dating(self, values: Iterable[Value], shown: str) -> dict[str, Any]:
        """The keys `today` and `learned`, as far as these values, or that text, need them."""
        days: dict[tuple[str, str], dict[str, str]] = {}  # by target and text, then by character
        for value in values:
            if self._memories.leans_on_its_day(value):
                character, target, _ = value[0]
                by_character = days.setdefault((target, self.dated_text(value)), {})
                by_character.setdefault(character, self._memories.learned(value))
        learned: dict[str, dict[str, str]] = {}
        for (target, text), by_character in days.items():
            if (day := self._one_label(by_character)) != self._today:
                learned.setdefault(self.key(target), {})[text] = day
        if learned:
            return {"today": self._today, "learned": learned}
        return {"today": self._today} if any(mark in shown for mark in _UNTIL_MARKS) else {}

    def dating_size(self, value: Value) -> int:
        """What a value adds to `learned`, beside its target's key."""
        if not self._memories.leans_on_its_day(value):
            return 0
        day = self._memories.learned(value)
        return 0 if day == self._today else len(quote(self.dated_text(value))) + len(day) + 4

    def dated_text(self, value: Value) -> str:
        text = as_text(value[2])
        end = fitting(text, min(_LONGEST_DATED_TEXT, self._budget // 8) + len('"…"'))
        return text if end == len(text) else text[:end] + "…"

    def key(self, name: str) -> str:
        """A key can be longer than a page. Its checksum keeps shortened ones apart."""
        if len(name) <= _LONGEST_FIELD_NAME and len(quote(name)) <= self._budget // 7:
            return name
        return f"{name[: fitting(name, 40)]}…{zlib.crc32(name.encode()):08x}"

    def _one_label(self, by_character: dict[str, str]) -> str:
        """Two characters may have been told the same words on different days."""
        if len(set(by_character.values())) == 1:
            return next(iter(by_character.values()))
        return ", ".join(f"{day} ({self.key(name)})" for name, day in by_character.items())


class _Cost:
    def __init__(self, page: JsonPage) -> None:
        self._page = page
        self._opened: set[Path] = set()
        self._dated_targets: set[str] = set()

    def __call__(self, value: Value, size: int) -> int:
        path = value[0]
        cost = size + 1
        if path not in self._opened:
            unopened = {path[:1], path[:2], path} - self._opened
            cost += sum(self._key_size(part[-1]) for part in unopened)
            self._opened |= unopened
        if dating := self._page.dating_size(value):
            cost += dating
            if path[1] not in self._dated_targets:
                cost += self._key_size(path[1])
                self._dated_targets.add(path[1])
        return cost

    def _key_size(self, name: str) -> int:
        return len(quote(self._page.key(name))) + 3


def _size(content: Any) -> int:
    return len(quote(content) if isinstance(content, str) else compact(content))


def _put_together(contents: dict[Any, Any]) -> Any:
    return contents[None] if None in contents else [contents[place] for place in sorted(contents)]
