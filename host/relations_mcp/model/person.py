"""Who is who in one character's memory, whatever has happened to their ids.

A person keeps one id for good. Renaming is a merge into a new person, so an id that passes to
someone else takes no past with it. Aliases come and go like any other item, and so are facts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Person(NamedTuple):
    id: int
    name: str  # the key of their entry
    merged_into: int | None = None
    gone_by: int | None = None  # the change that dropped their entry, or merged it away


class People:
    def __init__(self, people: Iterable[Person]) -> None:
        self._by_id: dict[int, Person] = {}
        self._by_name: dict[str, set[int]] = defaultdict(set)
        self._movers: dict[int | None, set[int]] = defaultdict(set)  # by whom they went into
        for person in people:
            self._remember(person)

    def __iter__(self) -> Iterator[Person]:
        return iter(self._by_id.values())

    def __getitem__(self, person: int) -> Person:
        return self._by_id[person]

    def put(self, person: Person) -> None:
        self._remember(person)

    def _remember(self, person: Person) -> None:
        self._movers[self._by_id.get(person.id, person).merged_into].discard(person.id)
        self._movers[person.merged_into].add(person.id)
        self._by_id[person.id] = person
        self._by_name[person.name].add(person.id)

    def today(self, person: int) -> Person:
        """The one whom they are a part of, through the merges that stand."""
        found = self[person]
        while found.merged_into:
            found = self[found.merged_into]
        return found

    def parts_of(self, person: int) -> set[int]:
        """The person, and all who have been merged into them."""
        parts = newest = {person}
        while newest := {mover for holder in newest for mover in self._movers[holder]} - parts:
            parts |= newest
        return parts

    def bearers(self, name: str) -> list[Person]:
        """Whoever has that id comes first, and then those who had it, the latest first."""
        bearers = [self._by_id[person] for person in self._by_name.get(name, ())]
        return sorted(bearers, key=lambda p: (p.gone_by is None, p.gone_by, p.id), reverse=True)

    def holding(self, name: str) -> Person | None:
        """Whoever has an entry under that id."""
        return next((person for person in self.bearers(name) if person.gone_by is None), None)

    def known_as(self, name: str) -> set[int]:
        """All that goes by that id today, or did when its entry was dropped."""
        unmerged = [person for person in self.bearers(name) if not person.merged_into]
        return {part for person in unmerged for part in self.parts_of(person.id)}

    def ever_called(self, name: str) -> set[int]:
        """Also those whom an earlier bearer of the id has been merged with."""
        wholes = {self.today(person.id).id for person in self.bearers(name)}
        return {part for whole in wholes for part in self.parts_of(whole)}
