"""The `updated_at` values that each target has had, and who and what has been erased.

A stamp never repeats, so that it names one version of its entry whatever the clock does. Ids and
texts are kept only as hashes, since these rows outlive a forget.
"""

import hashlib
import sqlite3
from collections.abc import Iterable

from ..model.sameness import Fingerprint, Fingerprints
from ..model.store import Entries, Entry, entry_of, instant, now, stamped
from .errors import DamagedLedgerError

# A time up to this far ahead is a burst of changes or a clock that is off. Further is nonsense.
_SKEW_SECONDS = 24 * 3600


class Stamps:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def move(self, store: Entries, targets: Iterable[str]) -> Entries:
        """The store with a new `updated_at` on those targets."""
        entries = {target: entry_of(store, target) or {} for target in targets}
        return store | {t: stamped(entry, self._issue(t, entry)) for t, entry in entries.items()}

    def _issue(self, target: str, entry: Entry) -> int:
        """Now, or the first later second that is free."""
        previous = instant(entry)
        stamp = now()
        for earlier in (previous, self._forgotten_at(target)):
            if earlier is not None and earlier <= now() + _SKEW_SECONDS:
                stamp = max(stamp, int(earlier) + 1)
        if previous is not None:
            self._note(target, previous)
        while not self._note(target, stamp):
            stamp += 1
        return stamp

    def was_stamped(self, target: str, at: float) -> bool:
        return self._is_forgotten(target, at) is not None

    def has_tombstone(self, target: str) -> bool:
        return self._forgotten_at(target) is not None

    def forgotten_in(self, store: Entries) -> set[str]:
        """The targets whose entries there date from before they were forgotten."""
        forgotten = set()
        for target in store:
            at, forgotten_at = instant(entry_of(store, target)), self._forgotten_at(target)
            if at is not None and forgotten_at is not None:
                is_known_as = self._is_forgotten(target, at)
                is_plausibly_later = forgotten_at < at <= now() + _SKEW_SECONDS
                if is_known_as or (is_known_as is None and not is_plausibly_later):
                    forgotten.add(target)
        return forgotten

    def forget(self, target: str, stamps: Iterable[float]) -> None:
        latest = max(now(), self._forgotten_at(target) or 0)
        for at in stamps:
            self._note(target, at)
            latest = max(latest, at) if at <= now() + _SKEW_SECONDS else latest
        self._db.execute("REPLACE INTO tombstones VALUES (?, ?)", (_id_hash(target), latest))
        self._db.execute(
            "UPDATE stamps SET is_forgotten = 1 WHERE id_hash = ?", (_id_number(target),)
        )

    def lift_tombstone(self, target: str) -> None:
        self._db.execute("DELETE FROM tombstones WHERE id_hash = ?", (_id_hash(target),))

    def has_tombstone_unknown_to(self, other: "Stamps", target: str) -> bool:
        return (self._forgotten_at(target) or 0) > (other._forgotten_at(target) or 0)

    def take_over(self, other: "Stamps") -> None:
        """Adds those of another ledger of the same character."""
        known = dict(self._db.execute("SELECT * FROM tombstones"))
        for id_hash, at in other._db.execute("SELECT * FROM tombstones"):
            if at > known.get(id_hash, 0):
                self._db.execute("REPLACE INTO tombstones VALUES (?, ?)", (id_hash, at))
                query = "UPDATE stamps SET is_forgotten = 1 WHERE id_hash = ? AND at <= ?"
                self._db.execute(query, (_as_number(id_hash), at))
        self._db.executemany(
            "INSERT INTO stamps VALUES (?, ?, ?) ON CONFLICT (id_hash, at)"
            " DO UPDATE SET is_forgotten = max(is_forgotten, excluded.is_forgotten)",
            other._db.execute("SELECT * FROM stamps"),
        )

    def verify(self) -> None:
        if self._db.execute("SELECT 1 FROM tombstones WHERE typeof(at) != 'real'").fetchone():
            raise DamagedLedgerError("a tombstone can't be read")

    def _note(self, target: str, at: float) -> bool:
        """False if it was there already."""
        query = "INSERT OR IGNORE INTO stamps VALUES (?, ?, 0)"
        return self._db.execute(query, (_id_number(target), int(at))).rowcount == 1

    def _is_forgotten(self, target: str, at: float) -> bool | None:
        query = "SELECT is_forgotten FROM stamps WHERE id_hash = ? AND at = ?"
        row = self._db.execute(query, (_id_number(target), int(at))).fetchone()
        return bool(row[0]) if row else None

    def _forgotten_at(self, target: str) -> float | None:
        query = "SELECT at FROM tombstones WHERE id_hash = ?"
        row = self._db.execute(query, (_id_hash(target),)).fetchone()
        if row and not isinstance(row[0], float):
            raise DamagedLedgerError("a tombstone can't be read")
        return row[0] if row else None


class ErasedItems:
    """What keeps erased items from coming back in an old file."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, target: str, fingerprints: Iterable[Fingerprint], next_change: int) -> None:
        """Whoever has seen `next_change`, or a later one, has seen them go."""
        key = _id_number(target)
        rows = ((key, mark.digest, mark.lines, next_change) for mark in fingerprints)
        self._db.executemany("REPLACE INTO erased_items VALUES (?, ?, ?, ?)", rows)

    def has_any(self, target: str) -> bool:
        query = "SELECT 1 FROM erased_items WHERE id_hash = ?"
        return self._db.execute(query, (_id_number(target),)).fetchone() is not None

    def fingerprints(self, target: str, seen_change: int = 0) -> Fingerprints:
        """For what was erased from the target after that change."""
        query = "SELECT lines, digest FROM erased_items WHERE id_hash = ? AND next_change > ?"
        marks = [
            Fingerprint(*row) for row in self._db.execute(query, (_id_number(target), seen_change))
        ]
        if any(type(mark.lines) is not int for mark in marks):
            raise DamagedLedgerError("a tombstone can't be read")
        return Fingerprints(marks)

    def unknown_to(self, other: "ErasedItems", target: str) -> set[Fingerprint]:
        """A ledger with the very same row has seen the text go, and may have been told it again."""
        query, key = "SELECT * FROM erased_items WHERE id_hash = ?", (_id_number(target),)
        rows = set(self._db.execute(query, key)).difference(other._db.execute(query, key))
        return {Fingerprint(lines, digest) for _, digest, lines, _ in rows}

    def take_over(self, other: "ErasedItems", last_own_change: int, next_change: int) -> None:
        """Adds those of another ledger of the same character. Whatever their numbers say, no
        change up to `last_own_change` came after them."""
        query = "SELECT * FROM erased_items"
        for *mark, theirs in set(other._db.execute(query)).difference(self._db.execute(query)):
            row = *mark, theirs if theirs > last_own_change else next_change
            self._db.execute("REPLACE INTO erased_items VALUES (?, ?, ?, ?)", row)


def _id_hash(target: str) -> str:
    return hashlib.sha256(target.encode()).hexdigest()


def _id_number(target: str) -> int:
    return _as_number(_id_hash(target))


def _as_number(id_hash: str) -> int:
    return int(id_hash[:15], 16)  # as much as an SQLite integer holds
