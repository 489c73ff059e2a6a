"""What one conversation has heard of the memory, without any of its words."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.fact import Fact


class Key(NamedTuple):
    """Which fact it is. An id alone won't do: those of a hand edit don't last until a call takes it
    in, and a new ledger gives the same ones again."""

    character: str
    # Digests that tell nothing without the conversation's id, which is not kept.
    about: str
    what: str


class Heard(NamedTuple):
    fact_id: int
    number: int = 0  # of its line; 0 if there has never been room for it
    day: str = ""  # on which it last came up
    was_told: bool = False  # on that day
    is_over: bool = False  # and the conversation knows that


@dataclass
class Conversation:
    id: str = ""
    day: str = ""  # of its last message
    last_number: int = 0
    heard: dict[Key, Heard] = field(default_factory=dict)

    def key_of(self, character: str, target: str, fact: Fact) -> Key:
        return Key(character, self._digest(target), self._digest(f"{fact.field} {fact.value}"))

    def number_of(self, key: Key) -> int:
        """0 if it has never been told."""
        return self.heard[key].number if key in self.heard else 0

    def came_up(self, key: Key, day: str) -> bool:
        return key in self.heard and self.heard[key].day == day

    def was_told(self, key: Key, day: str) -> bool:
        return self.came_up(key, day) and self.heard[key].was_told

    def _digest(self, text: str) -> str:
        salted = f"{self.id}\0{text}".encode(errors="replace")
        return hashlib.blake2s(salted, digest_size=6).hexdigest()
