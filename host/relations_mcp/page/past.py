"""One character's history, from a copy of its ledger in memory. Rows are parsed only as needed."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import groupby

from ..model.audience import Secrets
from ..model.change import Row
from ..model.marks import fact_key
from ..model.rewording import earlier_wordings
from ..model.version import Entries
from ..service.history import secrets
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
        self, character: str, history: History | None, store: Entries, *, shows_private: bool
    ) -> None:
        """`store` has its private lists, which say what to keep out."""
        self._character = character
        self._history = history
        self._store = store
        self._shows_private = shows_private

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
            rows = self._history.rows_of_changes(numbers) if self._history and numbers else ()
            for number, together in groupby(rows, lambda row: row.change):
                if (story := self._story(together)).events:
                    stories[number] = story
        return stories

    def story(self, number: int) -> Story:
        if not (story := self.stories([number]).get(number)):
            raise NotFoundError
        return story

    def person(self, target: str, change: int) -> str:
        """Today's id of whoever bore that one in that change, or bears it now if that is 0."""
        if not self._history or not change:
            return target
        return self._history.lineage().person(target, change)

    def earlier_wordings(self, target: str, item: str) -> list[str]:
        wordings = []
        with suppress(*DISK_ERRORS):
            if self._history:
                ids = self._history.lineage().ids_of(target)
                rows = (row for row in self._history.rows_removing() if row.target in ids)
                wordings = earlier_wordings([fact_key(item)], rows)
        return [text for text in wordings if not self._is_withheld(target, text)]

    def closeness(self, target: str, before: int = ALL) -> list[Reading]:
        """The oldest first. Where a merge brought it along, it goes on under the earlier id."""
        readings: list[Reading] = []
        if not self._history:
            return readings
        with suppress(*DISK_ERRORS):
            rows = self._history.rows_sampled(target, "closeness", _READINGS)
            for row in (row for row in rows if row.change < before):
                change = row.delta["fields"].get("closeness", {})
                values = map(closeness_in, (change.get("old"), change.get("new")))
                readings[:0] = [(row.at, value) for value in values if value is not None]
                old_id = row.delta.get("merged_from")
                if old_id and "new" in change and old_id not in self._store:
                    readings[:0] = self.closeness(old_id, row.change)
                    break
        # What a change found is mostly what the one before it had set.
        return [next(same) for _, same in groupby(readings, lambda reading: reading[1])]

    @cached_property
    def _secrets(self) -> Secrets:
        return secrets(self._store, self._history)

    def _is_withheld(self, target: str, item: str) -> bool:
        return not self._shows_private and self._secrets.hides(target, item)

    def _story(self, newest_first: Iterable[Row]) -> Story:
        rows = list(newest_first)[::-1]
        events = [event for row in rows for event in row.events()]
        if not self._shows_private:
            events = [self._secrets.discreet(event) for event in events]
        head = rows[0]
        return Story(self._character, head.change, head.at, head.source, bool(head.undoes), events)
