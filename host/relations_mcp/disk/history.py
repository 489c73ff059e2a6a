"""History: one row for each target that a change touched, from which old versions are rebuilt."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from ..memory.change import Row, Source
from ..memory.delta import Delta, is_delta, revert
from ..memory.entry import Entry, entry_of, now
from ..memory.version import Entries
from .trouble import DamagedLedgerError

MAX_CHANGES = 10_000
MAX_BYTES = 16 * 1024 * 1024
ALL = 2**63 - 1  # in place of a change's number

_LAST_SECOND = 32_000_000_000  # Windows can't show a later time
_SOURCES = get_args(Source)
_LATER_SOURCES = ("page",)  # earlier releases read these as "CLI"


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def record(
        self, change: int, deltas: Mapping[str, Delta], source: Source, undoes: int | None
    ) -> None:
        if source in _LATER_SOURCES:
            deltas = {target: {**delta, "source": source} for target, delta in deltas.items()}
            source = "CLI"
        texts = {target: json.dumps(delta, ensure_ascii=False) for target, delta in deltas.items()}
        newest = self._db.execute("SELECT bytes_so_far FROM history ORDER BY rowid DESC LIMIT 1")
        (total,) = newest.fetchone() or [0]
        if not isinstance(total, int):
            raise DamagedLedgerError("its history can't be read")
        total += sum(len(text.encode()) for text in texts.values())
        self._db.executemany(
            "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(change, now(), source, undoes, *pair, total) for pair in texts.items()],
        )
        self._db.execute(
            "DELETE FROM history WHERE rowid < (SELECT rowid FROM history"
            " WHERE change > ? AND bytes_so_far > ? ORDER BY rowid LIMIT 1)",
            (change - MAX_CHANGES, total - MAX_BYTES),
        )

    def erase(self, target: str, through: int, since: int = 0) -> None:
        query = "DELETE FROM history WHERE target = ? AND change BETWEEN ? AND ?"
        self._db.execute(query, (target, since, through))

    def erase_after(self, change: int) -> None:
        self._db.execute("DELETE FROM history WHERE change > ?", (change,))

    def is_trimmed(self) -> bool:
        oldest = self._db.execute("SELECT change FROM history ORDER BY rowid LIMIT 1").fetchone()
        return oldest not in (None, (1,))

    def rows(self, target: str | None = None, change: int | None = None) -> Iterator[Row]:
        """Newest first. With a target, also those of the ids that have been folded into it."""
        if change is not None:
            rows = map(_row, self._select("change = ?", change))
            return (row for row in rows if target in (None, row.target))
        return map(_row, self._select("1")) if target is None else self._of_person(target)

    def rows_of_id(self, target: str) -> Iterator[Row]:
        return map(_row, self._select("target = ?", target))

    def rows_since(self, moment: float) -> Iterator[Row]:
        """Newest first. Each is judged by its own time, as the clock may have gone back between."""
        return map(_row, self._select("at >= ?", moment))

    def rows_mentioning(self, values: list[object], *, in_lists: bool) -> Iterator[Row]:
        """Newest first: those that may hold one of the values. They are picked in SQL, since
        parsing a year of rows would cost many times a read."""
        # LIKE skips fastest to a rare first character, so the opening quote is left off. A
        # wildcard in the text only lets more rows through.
        patterns = [f"%{json.dumps(value, ensure_ascii=False)[1:100]}%" for value in values]
        mentions = " OR ".join(["delta LIKE ?"] * len(patterns))
        has_list = "delta LIKE '%[%' AND" if in_lists else ""
        return map(_row, self._select(f"{has_list} ({mentions})", *patterns))

    def versions(self, store: Entries, target: str) -> Iterator[tuple[Row, Entry | None]]:
        """Each change to the target, newest first, with the entry as it was before."""
        entry = entry_of(store, target)
        for row in self.rows_of_id(target):
            entry = _before(entry, row)
            yield row, entry

    def verify(self, store: Entries) -> None:
        entries = {target: entry_of(store, target) for target in store}
        for row in self.rows():
            entries[row.target] = _before(entries.get(row.target), row)

    def _of_person(self, target: str) -> Iterator[Row]:
        ids = {target}  # an old id joins at its fold, so its later bearers stay out
        undone = set()
        for fields in self._select("1"):
            change, _, _, undoes, name, *_ = fields
            if not isinstance(name, str):
                raise DamagedLedgerError("its history can't be read")
            if change not in undone:
                undone.add(undoes)
            if name in ids:
                row = _row(fields)
                if "merged_from" in row.delta and change not in undone:
                    ids.add(row.delta["merged_from"])
                yield row

    def _select(self, where: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(
            "SELECT change, at, source, undoes, target, delta, bytes_so_far FROM history"
            f" WHERE {where} ORDER BY rowid DESC",
            values,
        )


def _row(fields: tuple[Any, ...]) -> Row:
    change, at, source, undoes, target, text, bytes_so_far = fields
    try:
        delta = json.loads(text)
        numbers = change, at, undoes or 0, bytes_so_far
        is_sound = all(type(number) is int for number in numbers) and 0 <= at < _LAST_SECOND
        if is_sound and source in _SOURCES and isinstance(target, str) and is_delta(delta):
            return Row(change, at, delta.get("source", source), undoes, target, delta)
    except (TypeError, ValueError):
        pass
    raise DamagedLedgerError("its history can't be read")


def _before(entry: Entry | None, row: Row) -> Entry | None:
    try:
        return revert(entry, row.delta)
    except (LookupError, TypeError) as error:
        raise DamagedLedgerError("its history doesn't fit its content") from error
