"""A row of history."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .delta import Delta, Event, describe
from .entry import STAMP, iso

Source = Literal["Claude", "CLI", "page", "hand edit", "board"]


@dataclass(frozen=True)
class Row:
    """What one change did to one target."""

    change: int
    at: int
    source: Source
    undoes: int | None
    target: str
    delta: Delta

    def events(self) -> Iterator[Event]:
        head = {"change_id": self.change, "at": iso(self.at), "source": self.source}
        if self.undoes:
            head["undoes"] = self.undoes
        return (head | event for event in describe(self.target, self.delta))

    def changed_a_value(self) -> bool:
        return any(e.keys() & {"new", "added", "target_was"} for e in self.events())

    def stamp(self, side: Literal["old", "new"]) -> object:
        """The `updated_at` that it replaced, or set. None if it left that alone."""
        return self.delta["fields"].get(STAMP, {}).get(side)
