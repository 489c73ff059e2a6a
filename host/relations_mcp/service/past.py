"""One character's history as stories for the owner, without what the audience may not see."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from ..model.audience import Audience
from ..model.change import Source
from ..model.event import Action, EntryChange, Event, Step
from ..model.fact import Fact
from ..model.text import search_key
from ..storage.errors import DISK_ERRORS
from ..storage.history import ALL
from ..storage.ledger import Ledger
from .shared_facts import Copy, closeness_in

_BATCH = 32  # changes that are read together

Kind = Literal[
    "met",
    "dropped",
    "merged",
    "renamed",
    "parted",
    "closeness",
    "told",
    "corrected",
    "moved",
    "redated",
    "restored",
    "confirmed",
    "removed",
    "lost",
]
_ARRIVALS: dict[Action, Kind] = {
    "told": "told",
    "corrected": "corrected",
    "moved": "moved",
    "restored": "restored",
    "confirmed": "confirmed",
}


class Happening(NamedTuple):
    kind: Kind
    target: str  # the person's id of today
    field: str = ""
    came: Sequence[Copy] = ()
    went: Sequence[Copy] = ()
    other_id: str = ""  # in a merge, a renaming or a parting
    id_then: str = ""  # their own in a renaming, which may have been followed by another


class Made(NamedTuple):
    """A change, with its time: a new ledger gives out the same numbers again."""

    character: str
    change: int
    at: int


@dataclass(frozen=True)
class Story:
    """One change to one character's memory."""

    made: Made
    source: Source
    happenings: list[Happening]
    is_undo: bool = False
    is_erased: bool = False
    has_withheld: bool = False

    @property
    def character(self) -> str:
        return self.made.character

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.made.at)

    @property
    def can_be_undone(self) -> bool:
        """Undoing the change that made a fact private would put it on show."""
        return not self.is_erased and not self.has_withheld


class Past:
    """A damaged history is told as far as it can be read."""

    def __init__(self, character: str, ledger: Ledger, audience: Audience) -> None:
        self._character = character
        self._history = ledger.history
        self._facts = ledger.facts
        self._audience = audience

    def stories(self, target: str | None = None, before: int | None = None) -> Iterator[Story]:
        """Newest first, and whole. With a target, those that touched that person under any id."""
        with suppress(*DISK_ERRORS):
            while timeline := self._history.timeline(_BATCH, before or ALL, target):
                changes = [change for _, change in timeline]
                yield from filter(None, map(self._story, self._history.events_of(changes)))
                before = changes[-1]

    def story(self, change: int) -> Story | None:
        with suppress(*DISK_ERRORS):
            if event := self._history.event(change):
                return self._story(event)
        return None

    def copy(self, fact_id: int) -> Copy | None:
        """Held or not."""
        with suppress(*DISK_ERRORS):
            if (fact := self._facts.get(fact_id)) and self._may_see(fact):
                return self._copy(fact)
        return None

    def earlier_wordings(self, copy: Copy) -> list[Copy]:
        with suppress(*DISK_ERRORS):
            return list(map(self._copy, self._history.earlier_wordings(copy.fact, self._audience)))
        return []

    def holding(self, words: str) -> list[Copy]:
        """The texts, held or not, in which those words stand."""
        key = search_key(words)
        with suppress(*DISK_ERRORS):
            facts = self._facts.of_people([person.id for person in self._facts.people])
            texts = (fact for fact in facts if isinstance(fact.value, str))
            found = (fact for fact in texts if key in search_key(fact.value))
            return [self._copy(fact) for fact in found if self._may_see(fact)]
        return []

    def closeness(self, fact: Fact) -> list[tuple[float, float]]:
        """When it was set and to what, the oldest first, up to that value."""
        with suppress(*DISK_ERRORS):
            readings = ((at, closeness_in(value)) for at, value in self._history.values_of(fact))
            return [(at, value) for at, value in readings if at and value is not None]
        return []

    def _may_see(self, fact: Fact) -> bool:
        return self._audience.may_see(self._facts.is_secret(fact))

    def _copy(self, fact: Fact) -> Copy:
        return Copy(self._character, self._history.target_of(fact.person), fact)

    def _story(self, event: Event) -> Story | None:
        """None if there is nothing to tell."""
        happenings = self._partings(event)
        happenings += [each for entry in event.entries for each in self._happenings(entry)]
        made = Made(self._character, event.change, event.at)
        if self._audience is Audience.OUTSIDER:
            # It may have been a secret that was erased, or by which someone became known.
            told = [each for each in happenings if each.kind not in ("met", "dropped")]
            return Story(made, event.source, told, bool(event.undoes)) if told else None
        fields = (field for entry in event.entries for field in entry.fields.values())
        has_withheld = any(len(self._shown(field.steps)) < len(field.steps) for field in fields)
        if not (happenings or has_withheld or event.is_erased):
            return None
        is_undo = bool(event.undoes)
        return Story(made, event.source, happenings, is_undo, event.is_erased, has_withheld)

    def _shown(self, steps: list[Step]) -> list[Step]:
        return [step for step in steps if self._audience.may_see(step.is_secret)]

    def _partings(self, event: Event) -> list[Happening]:
        merges = self._history.merges(event.change) if event.undoes else []
        if any(entry.merged_from for entry in event.entries):
            return []  # a renaming that is taken back is told as the opposite one
        target_of, people = self._history.target_of, self._facts.people
        return [
            Happening("parted", target_of(merge.holder), other_id=people[merge.mover].name)
            for merge in merges
        ]

    def _happenings(self, entry: EntryChange) -> Iterator[Happening]:
        if entry.merged_into:
            return  # the other side of the merge tells of it
        target = self._history.target_of(entry.person)
        steps = self._shown([step for field in entry.fields.values() for step in field.steps])
        if entry.merged_from:
            kind: Kind = "merged" if entry.existed else "renamed"
            yield Happening(kind, target, other_id=entry.merged_from, id_then=entry.target)
            steps = [step for step in steps if step.fact.field != "aliases"]
        elif entry.existed != entry.exists:
            yield Happening("met" if entry.exists else "dropped", target)
        yield from self._of_steps(target, [step for step in steps if step.fact.value != ""])

    def _of_steps(self, target: str, steps: list[Step]) -> list[Happening]:
        """One for each kind of step in each field. What was replaced goes with its successor."""
        gone = {step.fact.id: step.fact for step in steps if step.action in ("removed", "replaced")}
        came: dict[tuple[Kind, str], list[Fact]] = {}
        went: dict[tuple[Kind, str], list[Fact]] = {}
        for step in steps:
            fact = step.fact
            if step.action == "lost":
                went.setdefault(("lost", fact.field), []).append(fact)
            elif kind := _ARRIVALS.get(step.action):
                earlier = gone.pop(fact.replaces or 0, None)
                if kind == "moved" and earlier and earlier.field == fact.field:
                    kind = "redated"
                came.setdefault((kind, fact.field), []).append(fact)
                if earlier and earlier.value != fact.value:
                    went.setdefault((kind, fact.field), []).append(earlier)
        for fact in gone.values():
            has_given_way = ("restored", fact.field) in came
            kind = "restored" if has_given_way else "removed"
            went.setdefault((kind, fact.field), []).append(fact)

        def copies(facts: list[Fact]) -> list[Copy]:
            return [Copy(self._character, target, fact) for fact in facts]

        return [
            Happening(
                "closeness" if field == "closeness" and kind != "lost" else kind,
                target,
                field,
                came=copies(came.get((kind, field), [])),
                went=copies(went.get((kind, field), [])),
            )
            for kind, field in came | went
        ]
