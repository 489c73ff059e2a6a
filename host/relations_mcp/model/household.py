"""Who lives here, what they are called, and which entries of different characters are one person.

Only equal ids and aliases join entries. A likeness of spelling is pointed out, and joins nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .ids import KnownTargets, Namesake, aliases_of, bare_name, every_id, meanings
from .store import Stores
from .text import id_key

USUAL_ID = "owner"


class Owner(NamedTuple):
    """The character's human, as OWNER_ID and OWNER_NAME say. What is not known is empty."""

    id: str = ""
    name: str = ""

    def or_else(self, remembered: "Owner") -> "Owner":
        """With the gaps filled. A name is never lent to another id."""
        is_the_same = not self.id or remembered.id in (self.id, USUAL_ID)
        name = self.name or (remembered.name if is_the_same else "")
        return Owner(self.id or remembered.id, name)


SELF = "self"


class Character(NamedTuple):
    id: str
    name: str  # its id, if it has no other
    colour: str | None = None  # as #rrggbb
    owner: Owner = Owner(USUAL_ID)


@dataclass(eq=False)
class Person:
    name: str  # empty for an owner whose name nobody has given
    is_owner: bool = False
    character: str = ""  # if they are one of the household's
    targets: dict[str, str] = field(default_factory=dict)  # their id, by who knows them


class Holder(NamedTuple):
    character: str
    target: str


class Household:
    def __init__(self, characters: Iterable[Character], stores: Stores) -> None:
        """`stores` are as the audience may see them. A character without one knows nobody."""
        characters = list(characters)
        owners = [character.owner for character in characters]
        self.characters = {character.id: character for character in characters}
        self._owners = {one.id: _as_all_know(one.owner, owners) for one in characters}
        self.stores = {name: stores.get(name, {}) for name in self.characters}

    @property
    def people(self) -> list[Person]:
        """Everyone of whom some character has an entry."""
        return list(dict.fromkeys(self._people.values()))

    def person(self, character: str, target: str) -> Person:
        """Whom one of that character's entries is about."""
        return self._people[Holder(character, target)]

    def owner_target(self, character: str) -> str:
        """The id that it has for its owner, or would have."""
        owner_id = self.characters[character].owner.id
        return next(iter(self._with_id(character, USUAL_ID)), owner_id)

    def name_of(self, character: str, target: str) -> str:
        """The name of one who lives here, whichever id that character has. Else empty."""
        if target == self._owner_targets[character]:
            return self._owners[character].name
        ids = self._ids(character, target)
        return next((self.characters[name].name for name in ids if name in self.characters), "")

    def names(self, character: str) -> dict[str, Namesake]:
        """The names of those who live here, each with the id that this character has for them, or
        would have. A name that two of them share means neither."""
        claims: dict[str, list[tuple[str, Namesake]]] = {}
        for name, namesake in self._residents(character):
            claims.setdefault(id_key(name), []).append((name, namesake))
        return dict(
            claimants[0]
            for claimants in claims.values()
            if len({namesake.target for _, namesake in claimants}) == 1
        )

    def named(self, character: str, name: str) -> Namesake | None:
        """Whom a name means in place of an id. None if it is an id, or no name of ours."""
        if name in (SELF, USUAL_ID) or self._with_id(character, name):
            return None
        by_key = {id_key(known): who for known, who in self.names(character).items()}
        namesake = by_key.get(id_key(name))
        return namesake if namesake and namesake.target != name else None

    def nearly_named(self, character: str, new_id: str) -> Namesake | None:
        """Whose name it probably is, as あきさん is あき's: a guess to point out."""
        by_bare_name = {bare_name(name): who for name, who in self._residents(character)}
        namesake = by_bare_name.get(bare_name(new_id))
        if not namesake or new_id.strip() in (namesake.target, SELF):
            return None
        is_held = namesake.target in self.stores[character]
        return None if is_held and id_key(new_id) == id_key(namesake.target) else namesake

    def meanings(self, character: str, name: str) -> list[str]:
        """That character's targets with this id, alias or name."""
        namesake = self.named(character, name)
        return self._with_id(character, namesake.target if namesake else name)

    def entries_about(self, character: str, name: str) -> dict[str, list[str]]:
        """By character, the targets that are whom this one means by an id, an alias or a name."""
        namesake = self.named(character, name)
        wanted = namesake.target if namesake else name
        own = self._with_id(character, wanted)
        ids = set(self._ids(character, wanted))
        ids.update(known_as for target in own for known_as in self._ids(character, target))
        return {
            other: own if other == character else self._with_any_id(other, ids)
            for other in self.characters
        }

    def spelt_otherwise(self, character: str, new_id: str) -> list[Holder]:
        """Whom the others know under another spelling, unless they know this very id."""
        return [
            Holder(other, target)
            for other, store in self.stores.items()
            if other != character and new_id not in every_id(store)
            for target in KnownTargets(store).spelt_like(new_id)
            if target not in (SELF, USUAL_ID)
        ]

    @cached_property
    def _people(self) -> dict[Holder, Person]:
        by_id = {one.id: Person(one.name, character=one.id) for one in self.characters.values()}
        people = {}
        for character, store in self.stores.items():
            for target in store:
                ids = self._ids(character, target)
                known = [by_id[name] for name in ids if name in by_id]
                # Two entries of one character are two people, until somebody merges them.
                free = (person for person in known if character not in person.targets)
                person = next(free, None) or Person(target)
                if target == self._owner_targets[character]:
                    self._name_as_owner(person, self._owners[character])
                person.targets[character] = target
                people[Holder(character, target)] = person
                for name in ids:
                    by_id.setdefault(name, person)
        return people

    @cached_property
    def _owner_targets(self) -> dict[str, str]:
        return {character: self.owner_target(character) for character in self.characters}

    @staticmethod
    def _name_as_owner(person: Person, owner: Owner) -> None:
        person.is_owner = True
        person.name = owner.name or ("" if person.name == USUAL_ID else person.name)

    def _ids(self, character: str, target: str) -> list[str]:
        """Those that mean the same to every character, as `self` and `owner` don't."""
        if target == SELF:
            return [character]
        ids = [target, *aliases_of(self.stores[character], target)]
        ids = [name for name in ids if name not in (SELF, USUAL_ID)]
        if target in (USUAL_ID, self._owner_targets[character]):
            return [self._owners[character].id, *ids]
        return ids

    def _with_id(self, character: str, name: str) -> list[str]:
        return meanings(self.stores[character], name, self.characters[character].owner.id)

    def _with_any_id(self, character: str, ids: set[str]) -> list[str]:
        store = self.stores[character]
        return [target for target in store if not ids.isdisjoint(self._ids(character, target))]

    def _residents(self, character: str) -> Iterator[tuple[str, Namesake]]:
        for other in self.characters.values():
            if other.id == character:
                namesake = Namesake(SELF, "the character's own")
            else:
                target = next(iter(self._with_id(character, other.id)), other.id)
                namesake = Namesake(target, "another character's")
            yield from ((other.name, namesake), (other.id, namesake))
        owner = Namesake(self._owner_targets[character], "the owner's")
        for name in filter(None, (self._owners[character].name, USUAL_ID)):
            yield name, owner


def _as_all_know(owner: Owner, owners: list[Owner]) -> Owner:
    """A home has one owner, unless its characters were given different ids for theirs."""
    given_ids = (one.id for one in (owner, *owners) if one.id not in ("", USUAL_ID))
    owner_id = next(given_ids, USUAL_ID)
    names = (one.name for one in (owner, *owners) if one.id in ("", USUAL_ID, owner_id))
    return Owner(owner_id, next(filter(None, names), ""))
