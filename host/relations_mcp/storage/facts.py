"""The ledger's people and facts. A fact's row holds its text, and nothing else in history does."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..model.audience import holds_facts, is_private
from ..model.delta import Placed
from ..model.fact import Fact
from ..model.person import People, Person
from ..model.sameness import fingerprint
from .errors import DamagedLedgerError

LAST_SECOND = 32_000_000_000  # Windows can't show a later time

# What `fact_in` reads. In SQLite, text and blobs are greater than any number.
FACT_COLUMNS = (
    ", ".join(f"facts.{name}" for name in Fact._fields)
    + f", max(facts.change, learned_at, told_at, changed_at) BETWEEN 0 AND {LAST_SECOND}"
)
_VALUE = Fact._fields.index("value")
_SAVE = (
    f"REPLACE INTO facts ({', '.join(Fact._fields)}, digest) VALUES ({'?, ' * len(Fact._fields)}?)"
)


def stored(value: Any) -> str | float | bytes:
    """A text or a closeness as it is, and any other JSON value as a blob."""
    if isinstance(value, str | float):
        return value
    return json.dumps(value, ensure_ascii=False).encode()


def loaded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, bytes) else value
    except ValueError as error:
        raise DamagedLedgerError("a value can't be read") from error


def fact_in(row: tuple[Any, ...]) -> Fact:
    if not row[-1]:
        raise DamagedLedgerError("a fact can't be read")
    fact = Fact._make(row[:-1])
    return fact._replace(value=loaded(fact.value)) if isinstance(fact.value, bytes) else fact


def among(numbers: Iterable[int]) -> str:
    """For SQL's IN, which takes only so many parameters."""
    return f"({', '.join(f'{number:d}' for number in numbers)})"


def digest_of(value: Any) -> int:
    """Equal for the same words, whatever their list or their last day."""
    mark = fingerprint(value)  # a blank or a closeness has none
    return mark.digest if mark else zlib.crc32(repr(value).encode())


def undated(person: int, field: str, placed: Placed) -> Fact:
    return Fact(0, person, field, placed.value, is_item=placed.place is not None)


def _held_with(people: Collection[int]) -> str:
    return f"digest = ? AND removed_by IS NULL AND person IN {among(people)}"


class PeopleTable(People):
    """All of them in memory, and each change written through."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        people = list(map(Person._make, db.execute("SELECT * FROM people")))
        ids = {None, *(person.id for person in people)}
        if not all(isinstance(p.name, str) and p.merged_into in ids for p in people):
            raise DamagedLedgerError("a person can't be read")
        super().__init__(people)

    def verify(self) -> None:
        """`today` would never return from a circle of merges."""
        holders = {person.id: [person.merged_into] for person in self if person.merged_into}
        try:
            TopologicalSorter(holders).prepare()
        except CycleError:
            raise DamagedLedgerError("its merges go in a circle") from None

    def __getitem__(self, person: int) -> Person:
        try:
            return super().__getitem__(person)
        except KeyError:
            raise DamagedLedgerError("a person is missing") from None

    def add(self, name: str) -> Person:
        added = self._db.execute("INSERT INTO people (name) VALUES (?)", (name,))
        person = Person(added.lastrowid or 0, name)
        super().put(person)
        return person

    def put(self, person: Person) -> None:
        self._db.execute("REPLACE INTO people VALUES (?, ?, ?, ?)", person)
        super().put(person)


class FactTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @cached_property
    def people(self) -> PeopleTable:
        return PeopleTable(self._db)

    def reload_people(self) -> None:
        vars(self).pop("people", None)

    def verify(self) -> None:
        self.people.verify()
        if any(self._select("replaces >= id OR person NOT IN (SELECT id FROM people)")):
            raise DamagedLedgerError("a fact can't be read")

    def save(self, fact: Fact) -> Fact:
        """One without an id gets one, which is never given again."""
        row = [fact.id or None, *fact[1:], digest_of(fact.value)]
        row[_VALUE] = stored(fact.value)
        saved = self._db.execute(_SAVE, row)
        return fact._replace(id=saved.lastrowid or 0)

    def retire(self, fact: Fact, removed_by: int, became: int | None = None) -> Fact:
        query = "UPDATE facts SET removed_by = ?, became = ? WHERE id = ?"
        self._db.execute(query, (removed_by, became, fact.id))
        return fact._replace(removed_by=removed_by, became=became)

    def add_undated(self, person: int, field: str, placed: Placed) -> Fact:
        """For one that is older than history."""
        fact = undated(person, field, placed)
        return self.save(fact._replace(was_private=is_private(field)))

    def get(self, fact: int | None) -> Fact | None:
        """None once it has been erased, or has left history."""
        return next(self._select("id = ?", fact), None)

    def held(self) -> Iterator[Fact]:
        return self._select("removed_by IS NULL")

    def of_people(self, people: Collection[int]) -> list[Fact]:
        """Held or not."""
        return list(self._select(f"person IN {among(people)}"))

    def like(self, value: Any, people: Collection[int]) -> list[Fact]:
        """Those with the same words, held or not."""
        return list(self._select(f"digest = ? AND +person IN {among(people)}", digest_of(value)))

    def held_like(self, value: Any, people: Collection[int]) -> list[Fact]:
        return list(self._select(_held_with(people), digest_of(value)))

    def holding(self, field: str, value: Any, people: Collection[int]) -> Fact | None:
        """The newest, if a hand has typed it twice."""
        # Without the plus, SQLite would go through all held facts to spare itself the sorting.
        where = f"{_held_with(people)} AND field = ? AND value = ? ORDER BY +id DESC LIMIT 1"
        return next(self._select(where, digest_of(value), field, stored(value)), None)

    def last_form_of(self, fact: Fact) -> Fact:
        """What it has become since, held or not."""
        seen = {fact.id}
        while (later := self.get(fact.became)) and later.id not in seen:
            seen.add(later.id)
            fact = later
        return fact

    def earlier_forms_of(self, fact: Fact) -> Iterator[Fact]:
        """The newest first."""
        while (earlier := self.get(fact.replaces)) and earlier.id < fact.id:
            yield earlier
            fact = earlier

    def is_secret(self, fact: Fact) -> bool:
        """What has been private stays hidden, unless it is known of that person today."""
        if is_private(fact.field):
            return True
        if not fact.was_private:
            return False
        person = self.people.parts_of(self.people.today(fact.person).id)
        return all(is_private(held.field) for held in self.held_like(fact.value, person))

    def mark_private(self, secret: Fact) -> None:
        """It, every wording that has given way to it, and those words wherever they are no longer
        held. One person's secret may be what everyone knows of another."""
        pending = [secret]
        seen = {secret.id}
        while pending:
            fact = pending.pop()
            self._db.execute("UPDATE facts SET was_private = 1 WHERE id = ?", (fact.id,))
            found: list[Fact] = []
            if fingerprint(fact.value):
                # A note in those words is public only until it is overwritten: see `is_secret`.
                where = "digest = ? AND (removed_by > 0 OR NOT is_item) AND NOT was_private"
                found += self._select(where, digest_of(fact.value))
            if holds_facts(fact.field):
                found += filter(None, [self.get(fact.replaces)])
                found += self._select("became = ?", fact.id)  # a rewording that was undone
            pending += [other for other in found if other.id not in seen]
            seen.update(other.id for other in found)

    def secrets(self) -> list[Fact]:
        """Held or not."""
        return [fact for fact in self._select("was_private") if self.is_secret(fact)]

    def has_been_private(self, value: Any, people: Collection[int] | None = None) -> bool:
        """With anyone, unless some people are given."""
        whose = "" if people is None else f" AND +person IN {among(people)}"
        found = self._select(f"digest = ? AND was_private{whose}", digest_of(value))
        return bool(fingerprint(value)) and any(found)

    def delete(self, facts: Collection[Fact]) -> None:
        """What came before and after each stays linked, so a secret still hides its wordings."""
        doomed = {fact.id: fact for fact in facts}
        self._db.execute(f"DELETE FROM facts WHERE id IN {among(doomed)}")
        for later in list(self._select(f"replaces IN {among(doomed)}")):
            earlier = later.replaces
            while earlier in doomed:
                earlier = doomed[earlier].replaces
            self.save(later._replace(replaces=earlier))

    def delete_people(self, people: Collection[int]) -> None:
        self._db.execute(f"DELETE FROM people WHERE id IN {among(people)}")
        self.reload_people()

    def _select(self, where: str, *values: object) -> Iterator[Fact]:
        query = f"SELECT {FACT_COLUMNS} FROM facts WHERE {where}"
        return map(fact_in, self._db.execute(query, values).fetchall())
