"""What keeps erased items from coming back in an old file. It holds hashes, and no text."""

import sqlite3
from collections.abc import Iterable

from ..model.fingerprints import Fingerprint, Sieve
from .stamps import id_number
from .trouble import DamagedLedgerError


class ErasedItems:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, target: str, fingerprints: Iterable[Fingerprint], next_change: int) -> None:
        """Whoever has seen `next_change`, or a later one, has seen them go."""
        key = id_number(target)
        rows = ((key, mark.digest, mark.lines, next_change) for mark in fingerprints)
        self._db.executemany("REPLACE INTO erased_items VALUES (?, ?, ?, ?)", rows)

    def has_any(self, target: str) -> bool:
        query = "SELECT 1 FROM erased_items WHERE id_hash = ?"
        return self._db.execute(query, (id_number(target),)).fetchone() is not None

    def sieve(self, target: str, seen_change: int = 0) -> Sieve:
        """For what was erased from the target after that change."""
        query = "SELECT lines, digest FROM erased_items WHERE id_hash = ? AND next_change > ?"
        marks = [
            Fingerprint(*row) for row in self._db.execute(query, (id_number(target), seen_change))
        ]
        if any(type(mark.lines) is not int for mark in marks):
            raise DamagedLedgerError("a tombstone can't be read")
        return Sieve(marks)
