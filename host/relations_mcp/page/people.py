"""Which entries of different characters are about one person. Only equal ids join them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..model.aliases import aliases_of

if TYPE_CHECKING:
    from .snapshot import Memory


@dataclass(eq=False)
class Person:
    name: str  # empty for an owner whose name nobody has given
    is_owner: bool = False
    character: str = ""  # if they are one of the household's
    targets: dict[str, str] = field(default_factory=dict)  # their id, by who knows them


def people_in(memories: Iterable["Memory"]) -> dict[tuple[str, str], Person]:
    """By character and target."""
    memories = list(memories)
    by_id = {memory.id: Person(memory.name, character=memory.id) for memory in memories}
    people = {}
    for memory in memories:
        for target in memory.store:
            ids = _ids(memory, target)
            known = (by_id[name] for name in ids if name in by_id)
            # Two entries of one character are two people, until somebody merges them.
            person = next((p for p in known if memory.id not in p.targets), None) or Person(target)
            if target == memory.owner_target:
                _name_as_owner(person, memory)
            person.targets[memory.id] = target
            people[memory.id, target] = person
            for name in ids:
                by_id.setdefault(name, person)
    return people


def _ids(memory: "Memory", target: str) -> list[str]:
    if target == "self":
        return [memory.id]
    own = memory.owner.id if target == memory.owner_target else target
    return [own, target, *aliases_of(memory.store, target)]


def _name_as_owner(person: Person, memory: "Memory") -> None:
    person.is_owner = True
    person.name = memory.owner.name or ("" if person.name == "owner" else person.name)
