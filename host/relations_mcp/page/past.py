"""One character's history, from a copy of its ledger in memory. Rows are parsed only as needed."""

from collections.abc import Collection
from contextlib import suppress

from ..model.audience import Audience
from ..model.fact import Facts
from ..storage.history import ALL, History
from ..storage.trouble import DISK_ERRORS
from .address import NotFoundError
from .facts import closeness_in
from .pictures import Reading
from .stories import Story

_READINGS = 120  # about as many as a chart has room for

Change = tuple[int, str, int]  # time, character and number


class Past:
    """A damaged history is told as far as it can be read."""

    def __init__(
        self, character: str, history: History | None, facts: Facts, *, shows_private: bool
    ) -> None:
        self._character = character
        self._history = history
        self._facts = facts
        self._audience = Audience.owner(asks_for_private=shows_private)

    def changes(self, most: int, before: int = ALL, target: str | None = None) -> list[Change]:
        """Newest first. With a target, those that touched that person under any id."""
        with suppress(*DISK_ERRORS):
            if self._history:
                timeline = self._history.timeline(most, before, target)
                return [(at, self._character, number) for at, number in timeline]
        return []

    def stories(self, numbers: Collection[int]) -> dict[int, Story]:
        """Of those changes, the ones that have anything to tell."""
        stories = {}
        with suppress(*DISK_ERRORS):
            for event in self._history.events_of(numbers) if self._history else ():
                if lines := event.lines(self._audience):
                    head = event.change, event.at, event.source, bool(event.undoes)
                    stories[event.change] = Story(self._character, *head, lines)
        return stories

    def story(self, number: int) -> Story:
        if not (story := self.stories([number]).get(number)):
            raise NotFoundError
        return story

    def person(self, target: str, change: int) -> str:
        """Today's id of whoever bore that one in that change, or bears it now if that is 0."""
        event = self._history.event(change) if self._history else None
        people = (
            (entry.person for entry in event.entries if entry.target == target) if event else ()
        )
        return next((self._history.target_of(p) for p in people if self._history), target)

    def earlier_wordings(self, target: str, item: str) -> list[str]:
        held = (fact for whose, fact in self._facts if whose == target and fact.value == item)
        if not self._history or not (fact := next(held, None)):
            return []
        return [earlier.value for earlier in self._history.earlier_wordings(fact, self._audience)]

    def closeness(self, target: str) -> list[Reading]:
        held = (fact for whose, fact in self._facts if (whose, fact.field) == (target, "closeness"))
        if not self._history or not (fact := next(held, None)):
            return []
        values = [(at, closeness_in(value)) for at, value in self._history.values_of(fact)]
        readings: list[Reading] = [(at, value) for at, value in values if at and value is not None]
        return readings[::-1][:: 1 + len(readings) // _READINGS][::-1]
