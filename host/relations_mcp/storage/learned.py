"""A digest of history, so that a date costs no walk through it.

It is derived, holds only hashes and times, and can be thrown away at any moment. It lags behind
history by a few changes, which are replayed in memory. So it also catches up with whatever an
earlier release wrote.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from ..model.change import Row
from ..model.entry import entry_of
from ..model.fact import Fact as HeldFact
from ..model.fact import Facts
from ..model.version import Entries
from .dates import Dates, Fact, Replay, Trace, Traces, hashed
from .history import History
from .state import State
from .trouble import DISK_ERRORS

_MOST_LAG = 8  # changes; saving the digest for each would cost every call a write
# A damaged row is passed over. In SQLite, text and blobs are greater than any number.
_IS_SOUND = "learned_at >= 0 AND max(change, learned_at, changed_at, copies) < 32e9"


class _Mark(NamedTuple):
    through: int  # the last change in the digest
    forget: int  # an earlier release forgets without a word to us, but it moves this number
    first_at: int


class Learned:
    def __init__(self, db: sqlite3.Connection, history: History) -> None:
        self._db = db
        self._history = history

    def facts(self, store: Entries, state: State, unrecorded: Sequence[Row] = ()) -> Facts:
        """It writes nothing. `unrecorded` is a change that history doesn't have yet."""
        mark = self._mark(state)
        replay, first_at = self._replayed(mark, unrecorded)
        held = {}
        if mark:
            query = f"SELECT * FROM learned WHERE copies > 0 AND {_IS_SOUND}"
            held = {row[:3]: row[3:6] for row in self._db.execute(query)}
        for fact, traces in replay.touched.items():
            for field, trace in traces.items():
                if trace.copies:
                    held[*fact, field] = trace[:3]
                else:
                    held.pop((*fact, field), None)
        dates = Dates(store, held, first_at)
        facts = []
        for target in store:
            for name, content in (entry_of(store, target) or {}).items():
                items = content if isinstance(content, list) else [content]
                for item, times in zip(items, dates.times(target, name, items), strict=True):
                    change, at, changed_at = times
                    number = hashed(f"{target} {name} {item}")
                    made = HeldFact(number, hashed(target), name, item, change, at, at, changed_at)
                    facts.append((target, made))
        return Facts(facts, first_at)

    def catch_up(self, state: State) -> None:
        """Between transactions, under the lock. If it fails, dates are only slower."""
        try:
            mark = self._mark(state)
            if state.last_change - (mark.through if mark else 0) >= _MOST_LAG:
                self._save(mark, state)
                self._db.commit()
        except DISK_ERRORS:
            self._db.rollback()

    def discard(self) -> None:
        """For when history has been rewritten. It lands with the next commit."""
        self._db.execute("DELETE FROM learned")
        self._db.execute("DELETE FROM learned_through")

    def traces(self, fact: Fact) -> Traces:
        query = f"SELECT * FROM learned WHERE id_hash = ? AND value_hash = ? AND {_IS_SOUND}"
        return {row[2]: Trace(*row[3:]) for row in self._db.execute(query, fact)}

    def facts_of(self, target_hash: int) -> Iterable[Fact]:
        query = "SELECT id_hash, value_hash FROM learned WHERE id_hash = ?"
        return self._db.execute(query, (target_hash,)).fetchall()

    def _mark(self, state: State) -> _Mark | None:
        """None unless the digest can be built on."""
        row = self._db.execute(
            "SELECT through, forget, first_at FROM learned_through"
            " WHERE through <= ? AND forget = ? AND first_at BETWEEN 0 AND 32e9",
            (state.last_change, state.last_change_before_forget),
        ).fetchone()
        return _Mark(*row) if row else None

    def _replayed(self, mark: _Mark | None, unrecorded: Sequence[Row]) -> tuple[Replay, int]:
        """And the time at which history begins, or 0."""
        through = mark.through if mark else 0
        newest_first = list(takewhile(lambda row: row.change > through, self._history.rows()))
        rows = [*reversed(newest_first), *unrecorded]
        replay = Replay(self if mark else None)
        replay.run(rows)
        if mark and mark.first_at:
            return replay, mark.first_at
        return replay, rows[0].at if rows else 0

    def _save(self, mark: _Mark | None, state: State) -> None:
        replay, first_at = self._replayed(mark, ())
        if not mark:
            self.discard()
        self._db.executemany(
            "REPLACE INTO learned VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (*fact, field, *trace)
                for fact, traces in replay.touched.items()
                for field, trace in traces.items()
            ),
        )
        self._db.execute(
            "REPLACE INTO learned_through VALUES (1, ?, ?, ?)",
            _Mark(state.last_change, state.last_change_before_forget, first_at),
        )
