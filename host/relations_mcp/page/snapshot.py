"""The home at one moment. Every view is made from this alone, which touches no file.

What is private has been left out before it gets here, so no view can show it by mistake.
"""

import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from itertools import islice

from ..model.aliases import aliases_of, meanings
from ..model.entry import Entry, entry_of, now
from ..model.fact import Facts
from ..model.owner import Owner
from ..model.text import search_key
from ..model.version import Entries
from ..service.standing import Standing
from ..storage.history import ALL
from .address import Address, NotFoundError
from .facts import Fact, closeness_in, facts_in, text_of
from .past import Change, Past
from .people import Person, people_in
from .stories import Story


@dataclass(frozen=True)
class Memory:
    """One character's."""

    id: str
    name: str
    colour: str
    owner: Owner
    store: Entries
    facts: Facts
    past: Past
    withheld: Mapping[str, int]  # how many private items each target has that are not here
    board: Standing | None
    broken_file: str | None
    is_last_good: bool  # the store is the ledger's, since the file can't be read
    is_busy: bool  # its ledger is, so there are no dates and no history
    command: Callable[[str], str]  # a line for the shell, with this character's name in it

    @property
    def is_readable(self) -> bool:
        return bool(self.store) or not self.broken_file

    @cached_property
    def owner_target(self) -> str | None:
        return next(iter(meanings(self.store, "owner", self.owner.id)), None)

    @cached_property
    def stances(self) -> dict[str, "Stance"]:
        return {target: Stance(self, target) for target in self.store}


@dataclass(frozen=True, eq=False)
class Stance:
    """What one character holds of one person."""

    memory: Memory
    target: str

    @property
    def entry(self) -> Entry:
        return entry_of(self.memory.store, self.target) or {}

    @property
    def address(self) -> Address:
        return Address("person", self.memory.id, self.target)

    @property
    def closeness(self) -> float | None:
        return closeness_in(self.entry.get("closeness"))

    @property
    def feeling(self) -> str:
        return text_of(self.entry.get("feeling") or "")

    @property
    def aliases(self) -> list[str]:
        return aliases_of(self.memory.store, self.target)

    @property
    def withheld(self) -> int:
        return self.memory.withheld.get(self.target, 0)

    @cached_property
    def facts(self) -> list[Fact]:
        return list(facts_in(self.memory.id, self.target, self.entry))


@dataclass(frozen=True)
class Home:
    memories: dict[str, Memory] = field(default_factory=dict)
    briefs: Mapping[str, str] = field(default_factory=dict)  # what each wakes up with
    shows_private: bool = False
    folder: str = ""  # where the characters are looked for
    moment: datetime = field(default_factory=lambda: datetime.fromtimestamp(now()))

    @property
    def today(self) -> date:
        return self.moment.date()

    @cached_property
    def people(self) -> list[Person]:
        """The owner, the characters, and then the others, the closest first."""
        people = dict.fromkeys(self._people_by_entry.values())
        return sorted(people, key=self._standing, reverse=True)

    def person(self, character: str, target: str) -> Person:
        """History may name someone who is no longer known."""
        known_as = self.id_today(character, target)
        return self._people_by_entry.get((character, known_as)) or Person(target)

    def id_today(self, character: str, target: str) -> str:
        """An id that has been merged away leads to its person."""
        memory = self.memory(character)
        return next(iter(meanings(memory.store, target, memory.owner.id)), target)

    def memory(self, character: str) -> Memory:
        if character not in self.memories:
            raise NotFoundError
        return self.memories[character]

    def stance(self, character: str, target: str) -> Stance:
        stance = self.memory(character).stances.get(self.id_today(character, target))
        if not stance:
            raise NotFoundError
        return stance

    def stances_on(self, person: Person) -> list[Stance]:
        return [self.memories[name].stances[target] for name, target in person.targets.items()]

    def stances_holding(self, text: str) -> list[Stance]:
        """Also as a part of a longer text."""
        key = search_key(text)
        stances = (each for memory in self.memories.values() for each in memory.stances.values())
        return [each for each in stances if any(key in search_key(f.text) for f in each.facts)]

    def learned_on(self, fact: Fact) -> date | None:
        """None if it is older than history."""
        return (
            self.memories[fact.character].facts.of(fact.target, fact.field, fact.value).learned_on
        )

    def changes(self, most: int, before: Mapping[str, int] = {}) -> list[Change]:
        """Everyone's, the newest first. `before` names a change for some of the characters."""
        each = (m.past.changes(most, before.get(m.id, ALL)) for m in self.memories.values())
        return list(islice(heapq.merge(*each, reverse=True), most))

    def stories(self, changes: Sequence[Change]) -> list[Story]:
        told = {
            name: memory.past.stories([number for _, whose, number in changes if whose == name])
            for name, memory in self.memories.items()
        }
        return [told[whose][number] for _, whose, number in changes if number in told[whose]]

    @cached_property
    def _people_by_entry(self) -> dict[tuple[str, str], Person]:
        return people_in(self.memories.values())

    def _standing(self, person: Person) -> tuple[bool, bool, float]:
        closeness = max(stance.closeness or 0 for stance in self.stances_on(person))
        return person.is_owner, bool(person.character), closeness
