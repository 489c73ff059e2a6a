"""The household at one moment, for the owner to look at.

It waits for no lock and no board, and writes nothing. What the audience may not see is left out
here, so that no view can show it by mistake.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from ..model.audience import Audience, with_secrets_kept
from ..model.errors import RelationsError
from ..model.fact import Facts
from ..model.household import SELF, USUAL_ID, Character, Household, Person
from ..model.ids import aliases_of
from ..model.store import Entries, Entry, entry_of
from ..recall.items import Item
from ..recall.knowledge import Knowledge
from ..settings import Settings, characters_dir, characters_in
from ..storage.files import Files, write_for_the_owner
from ..storage.snapshot import Snapshot, snapshot
from .household import character_in, settings_for
from .past import Past, Story
from .shared_facts import Copy, PersonsFacts, Seen, SharedFact, closeness_in
from .waking import waking_brief

_COMMIT_SECONDS = 2.0  # an SD card may take that long, and a person would rather wait


class NotFoundError(Exception):
    """What was asked for is not there, or not any more."""


@dataclass(frozen=True)
class Scope:
    """Whose memories may be seen and changed, and by whom."""

    environ: Mapping[str, str]
    audience: Audience
    # These two look in the client's own files, which are setup's to know.
    as_served: Callable[[Settings], Settings]
    with_claudes_owner: Callable[[Settings], Settings]
    character: str | None = None  # if it is this one alone

    def settings(self) -> dict[str, Settings]:
        """Asked anew each time, so that a page left open sees a newcomer."""
        names = [self.character] if self.character else self.names()
        household = map(self.with_claudes_owner, settings_for(names, self.environ))
        return {settings.character: settings for settings in household}

    def names(self) -> list[str]:
        """Of all who live here, seen or not."""
        folder = characters_dir(self.environ)
        names = [name for name in characters_in(folder) if _may_be_character(name, folder)]
        if self.environ.get("RELATIONS_PATH") and (self.environ.get("CHARACTER_ID") or not names):
            names.append(Settings.from_environment(self.environ).character)  # it may have no folder
        return list(dict.fromkeys(names))

    def save(self, path: Path, shown: bytes) -> None:
        """Writes what this scope shows: never over a memory, and secrets for the owner only."""
        for settings in self.settings().values():
            for files in map(Files, (settings.copy_path, *settings.sibling_copies().values())):
                if path.resolve() in (files.copy, files.ledger):
                    raise RelationsError(f"{path} is a character's memory. Give another name.")
        if self.audience.sees_private:
            write_for_the_owner(path, shown)
        else:
            path.write_bytes(shown)

    @contextmanager
    def look(self) -> Iterator["Overview"]:
        with ExitStack() as stack:
            memories = [_memory(each, self.audience, stack) for each in self.settings().values()]
            if self.audience is not Audience.OUTSIDER:  # a history may begin with a secret
                memories.sort(key=lambda memory: memory.facts.first_day)
            memories.sort(key=lambda memory: not memory.store)  # a phone shows one at a time
            yield Overview(self, memories)


class BoardStanding(NamedTuple):
    """As the last call found it."""

    port: str
    has_everything: bool
    trouble: str  # a kind of `BoardError`, or empty
    seen: datetime | None


@dataclass(frozen=True)
class Memory:
    """One character's."""

    character: Character
    settings: Settings
    store: Entries
    facts: Facts
    past: Past | None
    withheld: Mapping[str, int]  # how many private items each target has that are not here
    board: BoardStanding | None = None
    broken_file: Path | None = None
    is_last_good: bool = False  # the store is the ledger's, since the file can't be read
    is_busy: bool = False  # its ledger is, so there are no dates and no history

    @property
    def id(self) -> str:
        return self.character.id

    @property
    def is_readable(self) -> bool:
        return self.past is not None

    def command(self, name: str) -> str:
        port = self.settings.port or (self.board.port if self.board else None)
        return replace(self.settings, port=port).board_command(name)


class Stance(NamedTuple):
    """One character's entry of one person."""

    character: str
    target: str
    entry: Entry
    withheld: int

    @property
    def closeness(self) -> float | None:
        return closeness_in(self.entry.get("closeness"))

    @property
    def feeling(self) -> str:
        feeling = self.entry.get("feeling")
        return feeling if isinstance(feeling, str) else ""


class Overview:
    def __init__(self, scope: Scope, memories: list[Memory]) -> None:
        self.scope = scope
        self.audience = scope.audience
        self.folder = characters_dir(scope.environ)
        self.memories = {memory.id: memory for memory in memories}
        # Of a character that is not shown, the name and the colour are all that is read.
        unseen = [name for name in scope.names() if name not in self.memories]
        characters = [memory.character for memory in memories]
        characters += [character_in(self.folder, name) for name in unseen]
        self.household = Household(characters, {memory.id: memory.store for memory in memories})
        self.knowledge = Knowledge(self.household, lambda name: self.memories[name].facts)
        self.today: date = self.knowledge.today
        self.about = cache(partial(PersonsFacts, self.knowledge))

    @cached_property
    def people(self) -> list[Person]:
        """The owner, the characters, and then the others, the closest first."""

        def rank(person: Person) -> tuple[bool, bool, float, str]:
            closeness = max(stance.closeness or 0 for stance in self.stances_on(person))
            return not person.is_owner, not person.character, -closeness, person.name

        return sorted(self.household.people, key=rank)

    @property
    def is_passed_on(self) -> bool:
        return self.audience is Audience.OUTSIDER

    def can_read(self, characters: Iterable[str]) -> bool:
        """If not, that they seem to hold nothing proves nothing."""
        memories = [self.memories[name] for name in characters]
        return all(memory.is_readable and not memory.is_busy for memory in memories)

    def memory(self, character: str) -> Memory:
        if character not in self.memories:
            raise NotFoundError
        return self.memories[character]

    def person(self, character: str, name: str) -> Person:
        """By an id or an alias. One whom history names, and nobody knows now, has no targets."""
        store = self.memory(character).store
        targets = [name] if name in store else self.household.meanings(character, name)
        return self.household.person(character, targets[0]) if targets else Person(name)

    def known_person(self, character: str, name: str) -> Person:
        person = self.person(character, name)
        if not person.targets:
            raise NotFoundError
        return person

    def target_for(self, character: str, person: Person) -> str:
        """The id that the character has for them, or is to have."""
        if character in person.targets:
            return person.targets[character]
        if person.character:
            return SELF if person.character == character else person.character
        return USUAL_ID if person.is_owner else person.name

    def stances_on(self, person: Person) -> list[Stance]:
        return [self.stance(character, target) for character, target in person.targets.items()]

    def stance(self, character: str, target: str) -> Stance:
        memory = self.memories[character]
        entry = entry_of(memory.store, target) or {}
        return Stance(character, target, entry, memory.withheld.get(target, 0))

    def other_names(self, person: Person) -> list[str]:
        """Every id and alias that some character has for them."""
        names = []
        for character, target in person.targets.items():
            names += [target, *aliases_of(self.memories[character].store, target)]
        plain = (person.name, person.character, SELF, USUAL_ID)
        return [name for name in dict.fromkeys(names) if name not in plain]

    def roles(self, person: Person) -> list[str]:
        """Who they are, as their profile has it: "Mom", 妹."""
        values = (told.value for topic in self.knowledge.topics(person) for told in topic.current)
        return list(dict.fromkeys(value.parts.value for value in values if value.says_who))

    def has_died(self, person: Person) -> bool:
        return self.knowledge.has_died(person)

    def copy(self, character: str, fact: int, digest: str) -> Copy:
        """Held, or in history."""
        past = self.memory(character).past
        copy = past.copy(fact) if past else None
        if not copy or copy.seen.digest != digest or not copy.is_editable:
            raise NotFoundError
        return copy

    def copies(self, seen: Iterable[Seen]) -> list[Copy]:
        """Those that have not been erased since."""
        found = []
        for each in dict.fromkeys(seen):
            with suppress(NotFoundError):
                found.append(self.copy(*each))
        return found

    def earlier_wordings(self, copies: Iterable[Copy]) -> list[Copy]:
        pasts = ((copy, self.memories[copy.character].past) for copy in copies)
        earlier = (each for copy, past in pasts if past for each in past.earlier_wordings(copy))
        return list({(each.character, str(each.fact.value)): each for each in earlier}.values())

    def shared(self, items: Iterable[Item]) -> list[SharedFact]:
        """The facts of which those are copies, each once."""
        found = (
            self.about(self.knowledge.person(item)).of(item.character, item.field, item.value)
            for item in items
        )
        return list(dict.fromkeys(filter(None, found)))

    def stories(
        self, targets: Mapping[str, str | None], before: Mapping[str, int]
    ) -> Iterator[Story]:
        """Of those characters, the newest first, each about that target if it has one."""
        each = [
            past.stories(target, before.get(character))
            for character, target in targets.items()
            if (past := self.memory(character).past)
        ]
        return heapq.merge(*each, key=lambda story: story.made.at, reverse=True)

    def closeness_over_time(self, stance: Stance) -> list[tuple[float, float]]:
        """Up to now. Empty if there is no closeness."""
        memory = self.memories[stance.character]
        if stance.closeness is None or not memory.past:
            return []
        fact = memory.facts.of(stance.target, "closeness", stance.entry["closeness"])
        return [*memory.past.closeness(fact), (self.knowledge.time.timestamp(), stance.closeness)]

    def brief(self, character: str) -> str | None:
        """As its server would give it now, as far as this scope may see. Empty if it gives none,
        and None if the memory can't be read."""
        settings = self.scope.as_served(self.memory(character).settings)
        audience = Audience.ONLOOKER if self.audience.sees_private else self.audience
        try:
            return waking_brief(settings, audience, alone=bool(self.scope.character))
        except RelationsError:
            return None


def _memory(settings: Settings, audience: Audience, stack: ExitStack) -> Memory:
    character = character_in(settings.characters_dir, settings.character)
    files = Files(settings.copy_path)
    try:
        seen = stack.enter_context(snapshot(files, _COMMIT_SECONDS))
    except RelationsError:
        return Memory(character, settings, {}, Facts(), None, {}, broken_file=files.copy)
    # A file that no call has seen yet may have a secret in a public list too.
    store = seen.store if seen.has_ledger else with_secrets_kept({}, seen.store)
    is_broken = bool(seen.notices) and not seen.is_busy
    broken_file = files.copy if seen.has_ledger else files.ledger
    return Memory(
        character._replace(owner=settings.given_owner.or_else(seen.state.owner)),
        settings,
        audience.store(store),
        seen.facts,
        Past(character.id, seen.ledger, audience) if seen.ledger else None,
        audience.withheld(seen.store),
        # When a board was last written to would tell of a secret.
        board=None if audience is Audience.OUTSIDER else _board_standing(seen),
        broken_file=broken_file if is_broken else None,
        is_last_good=is_broken and seen.has_ledger,
        is_busy=seen.is_busy,
    )


def _board_standing(seen: Snapshot) -> BoardStanding | None:
    state = seen.state
    if not state.known_port:
        return None
    base = state.board.base
    has_everything = base is not None and base.revision == state.current and not seen.is_edited
    seen_at = datetime.fromtimestamp(state.board_seen_at) if state.board_seen_at else None
    return BoardStanding(state.known_port, has_everything, state.last_trouble, seen_at)


def _may_be_character(name: str, folder: Path) -> bool:
    """A stray folder with a name that no server would take must not hide the others."""
    try:
        Settings.from_environment({"CHARACTER_ID": name, "CHARACTERS_DIR": str(folder)})
    except RelationsError:
        return False
    return True
