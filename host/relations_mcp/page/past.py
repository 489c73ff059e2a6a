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
        heirs: dict[str, str] = {}  # who took over an id's closeness, in a merge
        for row in self._rows_mentioning("closeness"):
            change = row.delta["fields"].get("closeness", {})
            person = heirs.get(row.target, row.target)
            for side in ("new", "old"):
                if (value := closeness_in(change.get(side))) is not None:
                    readings.setdefault(person, []).append((row.at, value))
            old_id = row.delta.get("merged_from")
            if old_id and "new" in change and old_id not in self._store:
                heirs[old_id] = person
        return {person: _without_repeats(each[::-1]) for person, each in readings.items()}

    def _rows_mentioning(self, field: str) -> Iterator[Row]:
        with suppress(*DISK_ERRORS):
            if self._history:
                yield from self._history.rows_mentioning([field], in_lists=False)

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


def _without_repeats(readings: list[Reading]) -> list[Reading]:
    """What a change found is mostly what the change before it had set."""
    return [next(same) for _, same in groupby(readings, lambda reading: reading[1])]
