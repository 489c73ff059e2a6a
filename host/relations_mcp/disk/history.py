"""History: one row for each target that a change touched, from which old versions are rebuilt."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from ..content.delta import Delta, Event, describe, revert
from ..content.entry import Entry, entry_of, iso, now
from ..content.version import Entries
from .ledger import DamagedLedgerError, Ledger

MAX_CHANGES = 10_000
MAX_BYTES = 16 * 1024 * 1024

Source = Literal["Claude", "CLI", "hand edit", "board"]


@dataclass(frozen=True)
class Row:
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


class History:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._db = ledger.db

    @property
    def last_change(self) -> int:
        return self._ledger.state.last_change

    def predates_a_forget(self, change: int) -> bool:
        return change <= self._ledger.state.last_change_before_forget

    def record(self, deltas: Mapping[str, Delta], source: Source, undoes: int | None) -> None:
        if not deltas:
            return
        self._ledger.state.last_change += 1
        change = self._ledger.state.last_change
        texts = {target: json.dumps(delta, ensure_ascii=False) for target, delta in deltas.items()}
        newest = self._db.execute("SELECT bytes_so_far FROM history ORDER BY rowid DESC LIMIT 1")
        total = (newest.fetchone() or [0])[0] + sum(len(text.encode()) for text in texts.values())
        self._db.executemany(
            "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(change, now(), source, undoes, *pair, total) for pair in texts.items()],
        )
        self._db.execute(
            "DELETE FROM history WHERE rowid < (SELECT rowid FROM history"
            " WHERE change > ? AND bytes_so_far > ? ORDER BY rowid LIMIT 1)",
            (change - MAX_CHANGES, total - MAX_BYTES),
        )

    def erase(self, target: str) -> None:
        self._db.execute("DELETE FROM history WHERE target = ?", (target,))

    def rows(self, target: str | None = None, change: int | None = None) -> Iterator[Row]:
        """Newest first."""
        query = (
            "SELECT change, at, source, undoes, target, delta FROM history"
            " WHERE (:target IS NULL OR target = :target) AND (:change IS NULL OR change = :change)"
            " ORDER BY rowid DESC"
        )
        for number, at, source, undoes, name, text in self._db.execute(
            query, {"target": target, "change": change}
        ):
            try:
                delta = json.loads(text)
            except ValueError as error:
                raise DamagedLedgerError("its history can't be read") from error
            yield Row(number, at, source, undoes, name, delta)

    def versions(self, store: Entries, target: str) -> Iterator[tuple[Row, Entry | None]]:
        """Each change to the target, newest first, with the entry as it was before."""
        entry = entry_of(store, target)
        for row in self.rows(target):
            try:
                entry = revert(entry, row.delta)
            except (LookupError, TypeError) as error:
                raise DamagedLedgerError("its history doesn't fit its content") from error
            yield row, entry
