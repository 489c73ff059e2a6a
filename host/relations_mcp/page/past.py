"""One character's history, from a copy of its ledger in memory. Rows are parsed only as needed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby

from ..disk.history import History
from ..disk.trouble import DISK_ERRORS
from ..memory.change import Row
from ..memory.version import Entries
from ..operations.history import secrets
from ..recall.privacy import discreet
from .address import NotFoundError
from .facts import closeness_in
from .pictures import Reading
from .stories import Story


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

    def stories(self, target: str | None = None) -> Iterator[Story]:
        """The newest first."""
        if not self._history:
            return
        with suppress(*DISK_ERRORS):
            for _, rows in groupby(self._history.rows(target), lambda row: row.change):
                if (story := self._story(rows)).events:
                    yield story

    def story(self, change: int) -> Story:
        with suppress(*DISK_ERRORS):
            if self._history and (rows := list(self._history.rows(change=change))):
                return self._story(rows)
        raise NotFoundError

    def person(self, target: str, change: int) -> str:
        """Today's id of whoever bore that one in that change, or bears it now if that is 0."""
        return (
            self._history.lineage().person(target, change) if self._history and change else target
        )

    @cached_property
    def closeness(self) -> dict[str, list[Reading]]:
        """By the ids that people have today, the oldest first."""
        readings: dict[str, list[Reading]] = {}
        if not self._history:
            return readings
        with suppress(*DISK_ERRORS):
            lineage = self._history.lineage()
            for row in reversed(list(self._history.rows_mentioning(["closeness"], in_lists=False))):
                change = row.delta["fields"].get("closeness", {})
                person = lineage.person(row.target, row.change)
                if (value := closeness_in(change.get("new"))) is not None:
                    readings.setdefault(person, []).append((row.at, value))
        return readings

    @cached_property
    def _secrets(self) -> set[str]:
        return secrets(self._store, self._history)

    def _story(self, newest_first: Iterable[Row]) -> Story:
        rows = list(newest_first)[::-1]
        events = [event for row in rows for event in row.events()]
        if not self._shows_private:
            events = [discreet(event, self._secrets) for event in events]
        head = rows[0]
        return Story(self._character, head.change, head.at, head.source, bool(head.undoes), events)
