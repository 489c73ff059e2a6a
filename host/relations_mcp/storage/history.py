"""History: one row for each target that a change touched, from which old versions are rebuilt."""

import heapq
import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal, get_args

from ..model.change import Row, Source
from ..model.delta import Delta, is_delta, revert
from ..model.entry import Entry, entry_of, now
from ..model.lineage import Lineage
from ..model.version import Entries, dump, quote
from .trouble import DamagedLedgerError

MAX_CHANGES = 10_000
MAX_BYTES = 16 * 1024 * 1024
ALL = 2**63 - 1  # in place of a change's number

_LAST_SECOND = 32_000_000_000  # Windows can't show a later time
_STAYS = '{"existed": true, "exists": true'  # how most deltas begin
_MERGE_MARKS: tuple[Literal["merged_from", "merged_into"], ...] = ("merged_from", "merged_into")
_SOURCES = get_args(Source)
_LATER_SOURCES = ("page",)  # earlier releases read these as "CLI"


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def record(
        self,
        change: int,
        deltas: Mapping[str, Delta],
        source: Source,
        undoes: int | None,
        at: int | None = None,
    ) -> None:
        if source in _LATER_SOURCES:
            deltas = {target: {**delta, "source": source} for target, delta in deltas.items()}
            source = "CLI"
        texts = {target: _text_of(delta) for target, delta in deltas.items()}
        newest = self._db.execute("SELECT bytes_so_far FROM history ORDER BY rowid DESC LIMIT 1")
        (total,) = newest.fetchone() or [0]
        if not isinstance(total, int):
            raise DamagedLedgerError("its history can't be read")
        total += sum(len(text.encode()) for text in texts.values())
        self._db.executemany(
            "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(change, at or now(), source, undoes, *pair, total) for pair in texts.items()],
        )
        self._db.execute(
            "DELETE FROM history WHERE rowid < (SELECT rowid FROM history"
            " WHERE change > ? AND bytes_so_far > ? ORDER BY rowid LIMIT 1)",
            (change - MAX_CHANGES, total - MAX_BYTES),
        )

    def time_of_edit(self, saved_at: float) -> int:
        """Between the last change and now, whatever a restored file or a wrong clock says."""
        newest = next(self.rows(), None)
        return min(now(), max(int(saved_at), newest.at if newest else 0))

    def delete(self, target: str, changes: Collection[int]) -> None:
        self._db.executemany("DELETE FROM history WHERE rowid = ?", self._row_ids(target, changes))

    def rewrite(self, target: str, deltas: Mapping[int, Delta]) -> None:
        """`deltas` are by change."""
        rows = self._db.execute("SELECT change, rowid FROM history WHERE target = ?", (target,))
        texts = [(_text_of(deltas[change]), row) for change, row in rows if change in deltas]
        self._db.executemany("UPDATE history SET delta = ? WHERE rowid = ?", texts)

    def mark_erased(self, changes: Collection[int]) -> None:
        """On what is left of those changes. A merge stops naming a side that has been deleted."""
        rows = self._db.execute("SELECT change, target, rowid FROM history")
        left = {(change, target): row_id for change, target, row_id in rows if change in changes}
        for (change, _), row_id in left.items():
            delta = _row(self._select("rowid = ?", row_id).fetchone()).delta
            delta["erased"] = True
            for mark in _MERGE_MARKS:
                if (change, delta.get(mark)) not in left:
                    delta.pop(mark, None)
            query = "UPDATE history SET delta = ? WHERE rowid = ?"
            self._db.execute(query, (_text_of(delta), row_id))

    def _row_ids(self, target: str, changes: Collection[int]) -> list[tuple[int]]:
        rows = self._db.execute("SELECT change, rowid FROM history WHERE target = ?", (target,))
        return [(row_id,) for change, row_id in rows if change in changes]

    def erase_after(self, change: int) -> None:
        self._db.execute("DELETE FROM history WHERE change > ?", (change,))

    def is_trimmed(self) -> bool:
        oldest = self._db.execute("SELECT change FROM history ORDER BY rowid LIMIT 1").fetchone()
        return oldest not in (None, (1,))

    def rows(self, target: str | None = None, change: int | None = None) -> Iterator[Row]:
        """Newest first. With a target, also those of the ids that have been folded into it."""
        if change is not None:
            together = map(_row, self._select("change = ?", change))
            return (row for row in together if target in (None, row.target))
        if target is None:
            return map(_row, self._select("1"))
        lineage = self.lineage()
        rows = self.rows_of_ids(lineage.ids_of(target))
        return (
            row for row in rows if target in (row.target, lineage.person(row.target, row.change))
        )

    def lineage(self) -> Lineage:
        made_or_dropped = "SELECT change FROM history WHERE substr(delta, 1, ?) != ?"
        found = self._select(f"change IN ({made_or_dropped})", len(_STAYS), _STAYS).fetchall()
        return Lineage(map(_row, reversed(found)))

    def change_that_gave(self, target: str, stamp: object) -> int:
        """The change that gave the target that `updated_at`, or 0. Whoever has the stamp read the
        file after it. One that an editor typed proves nothing: it may not have reloaded since."""
        rows = (row for row in self.rows_of_id(target) if row.source != "hand edit")
        return next((row.change for row in rows if stamp and row.stamp("new") == stamp), 0)

    def change_that_issued(self, target: str, stamp: object) -> int:
        """The same, but 0 unless the stamp was new then: an import may bring an old one back."""
        rows = map(_row, self._select("target = ? AND instr(delta, ?)", target, dump(stamp)))
        bearing = [row for row in rows if stamp and stamp in (row.stamp("old"), row.stamp("new"))]
        if not bearing or bearing[-1].source == "hand edit" or bearing[-1].stamp("new") != stamp:
            return 0
        return bearing[-1].change

    def rows_of_id(self, target: str) -> Iterator[Row]:
        return map(_row, self._select("target = ?", target))

    def rows_mentioning(self, word: str) -> Iterator[Row]:
        """Newest first: those that hold a plain ASCII word, in any case. They are picked in SQL,
        since parsing a year of rows would cost many times a read."""
        return map(_row, self._select("delta LIKE ?", f"%{word}%"))

    def rows_removing(self) -> Iterator[Row]:
        """Newest first: those that took an item out of a list. They are sought only if read."""
        yield from map(_row, self._select("instr(delta, ?)", '"removed": [['))

    def timeline(self, most: int, before: int, target: str | None = None) -> list[tuple[int, int]]:
        """The time and number of the last changes before that one, or of a person's, newest first.
        No delta is read."""
        sound = "change < ? AND typeof(change) = 'integer' AND typeof(at) = 'integer'"
        if target is None:
            query = f"SELECT DISTINCT at, change FROM history WHERE {sound} ORDER BY rowid DESC"
            return self._db.execute(f"{query} LIMIT ?", (before, most)).fetchall()
        lineage = self.lineage()
        query = f"SELECT at, change FROM history WHERE target = ? AND {sound}"
        found = {
            (at, change)
            for name in lineage.ids_of(target)
            for at, change in self._db.execute(query, (name, before))
            if target in (name, lineage.person(name, change))
        }
        return sorted(found, key=lambda pair: pair[1], reverse=True)[:most]

    def rows_of_changes(self, changes: Collection[int]) -> Iterator[Row]:
        return map(_row, self._select(f"change IN ({', '.join('?' * len(changes))})", *changes))

    def rows_sampled(self, target: str, field: str, spans: int) -> Iterator[Row]:
        """Newest first. Of the rows that changed that field, the first, every merge, and the last
        in each of so many equal spans of time."""
        picked = """rowid IN (
            WITH found AS (
                SELECT rowid AS id, at, instr(delta, '"merged_from"') AS is_merge
                FROM history WHERE target = ? AND instr(delta, ?)
            )
            SELECT min(id) FROM found
            UNION SELECT id FROM found WHERE is_merge
            UNION SELECT max(id) FROM found
            GROUP BY at / (SELECT 1 + (max(at) - min(at)) / ? FROM found)
        )"""
        return map(_row, self._select(picked, target, f"{quote(field)}: {{", spans))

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

    def rows_of_ids(self, ids: Collection[str]) -> Iterator[Row]:
        return heapq.merge(*map(self.rows_of_id, sorted(ids)), key=lambda row: -row.change)

    def _select(self, where: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(
            "SELECT change, at, source, undoes, target, delta, bytes_so_far FROM history"
            f" WHERE {where} ORDER BY rowid DESC",
            values,
        )


def _text_of(delta: Delta) -> str:
    return json.dumps(delta, ensure_ascii=False)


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
