"""Writes one change into the ledger's people, facts and events.

Afterwards the held facts are exactly the values of the new store, and nothing needs to look at a
text again to learn what happened.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..model.audience import holds_facts, is_private
from ..model.change import Meaning, Spot
from ..model.delta import UNCHANGED, Delta, Placed, identity, placed_in
from ..model.event import Action, EntryChange, Event, FieldChange, Merge, Step
from ..model.fact import Fact
from ..model.person import Person
from ..model.store import FACT_LISTS, OPPOSITES, Entry
from .facts import FactTable, digest_of, undated
from .history import History


@dataclass(frozen=True)
class Record:
    """All that there is to say of one change. Each mapping is by target."""

    deltas: Mapping[str, Delta]
    meaning: Meaning
    lost: Mapping[str, Entry] = field(default_factory=dict)
    from_saved: Mapping[str, Delta] = field(default_factory=dict)
    written_at: Mapping[str, int] = field(default_factory=dict)

    @property
    def targets(self) -> list[str]:
        confirmed = (spot.target for spot in self.meaning.confirmed)
        holders = self.meaning.merged.values()
        return list(dict.fromkeys([*self.deltas, *self.lost, *holders, *confirmed]))


class _Gone(NamedTuple):
    target: str
    place: int | None
    fact: Fact


class Recorder:
    """For one use. It fills the event with its entries."""

    def __init__(self, facts: FactTable, history: History, event: Event, record: Record) -> None:
        self._facts = facts
        self._people = facts.people
        self._history = history
        self._event = event
        self._record = record
        self._meaning = record.meaning
        self._entries: dict[str, EntryChange] = {}
        self._merges: list[Merge] = []
        self._partners: dict[str, list[str]] = defaultdict(list)  # in a merge or a parting
        self._gone: dict[int, _Gone] = {}  # by id
        self._gone_by_digest: dict[tuple[str, int], list[Fact]] = defaultdict(list)
        self._gone_wholes: dict[tuple[str, str], Fact] = {}  # by target and field
        self._gone_at: dict[Spot, list[Fact]] = defaultdict(list)  # the newest copy first
        self._arrived: set[int] = set()
        self._became: dict[int, int] = {}

    def write(self) -> None:
        deltas = {t: self._record.deltas.get(t, UNCHANGED) for t in self._record.targets}
        for target, delta in deltas.items():
            self._entries[target] = _entry_change(self._person_for(target, delta), delta)
            for name, placed in delta.went():
                self._take_out(target, name, placed)
        self._move_people()
        for target, delta in deltas.items():
            for name, placed in delta.came():
                self._add_step(target, self._put_in(target, name, placed))
        for gone in self._gone.values():
            self._add_step(gone.target, self._step_of_gone(gone))
        self._confirm()
        self._keep_unapplied()
        self._event.entries = list(self._entries.values())
        self._mark_secrets()
        self._history.add(self._event, self._merges)

    def _person_for(self, target: str, delta: Delta) -> Person:
        """An id that comes back means the same person, unless that one lives on in another."""
        bearers = self._people.bearers(target)
        if not delta.existed and target in self._meaning.parted:
            if person := self._meaning.parted[target]:
                return self._people[person]
            bearers.sort(key=lambda bearer: not bearer.merged_into)
        else:
            bearers = [bearer for bearer in bearers if not bearer.merged_into]
        return bearers[0] if bearers else self._people.add(target)

    def _parts_of(self, target: str) -> set[int]:
        return self._people.parts_of(self._entries[target].person)

    def _take_out(self, target: str, field: str, placed: Placed) -> None:
        fact = self._facts.holding(field, placed.value, self._parts_of(target))
        fact = fact or self._facts.add_undated(self._entries[target].person, field, placed)
        fact = self._facts.retire(fact, self._event.change)
        self._gone[fact.id] = _Gone(target, placed.place, fact)
        self._gone_at[Spot.of(target, field, placed.value)].append(fact)
        self._gone_by_digest[target, digest_of(placed.value)].append(fact)
        if not fact.is_item:
            self._gone_wholes[target, field] = fact

    def _move_people(self) -> None:
        people, change = self._people, self._event.change
        for entry in self._entries.values():
            person = people[entry.person]
            if entry.exists and person.merged_into:
                self._part(person, person.merged_into)
            if entry.exists and person.gone_by is not None:
                people.put(person._replace(merged_into=None, gone_by=None))
            elif not entry.exists:
                people.put(person._replace(gone_by=change))
        for old_id, target in self._meaning.merged.items():
            mover, holder = self._entries[old_id].person, self._entries[target].person
            people.put(people[mover]._replace(merged_into=holder))
            self._merges.append(Merge(change, mover, holder, False, self._meaning.is_merge_asked))
            self._partners[target].append(old_id)

    def _part(self, mover: Person, holder: int) -> None:
        """What this change has left in the entry that they shared is about the other now."""
        other = self._people.today(holder)
        self._merges.append(Merge(self._event.change, mover.id, holder, is_parting=True))
        self._partners[mover.name].append(other.name)
        for fact in self._facts.of_people(self._people.parts_of(mover.id)):
            if fact.is_held:
                self._facts.save(fact._replace(person=other.id))

    def _put_in(self, target: str, field: str, placed: Placed) -> Step:
        spot = Spot.of(target, field, placed.value)
        is_news = spot in self._meaning.told_anew
        restored = self._meaning.restored.get(spot)
        if restored and (step := self._restore(target, restored, placed)):
            return step
        if not is_news and (itself := self._gone_from(spot)):
            return self._hold_again(target, itself, placed)
        earlier = None if is_news else self._gone_like(target, field, placed.value)
        action, fact = self._new_fact(spot, placed, earlier)
        if restored:  # it stood twice in its list
            fact = self._dated_like(target, restored, fact)
        fact = self._facts.save(fact)
        if fact.replaces and action != "told":
            self._became.setdefault(fact.replaces, fact.id)
        return Step(action, fact, placed.place)

    def _restore(self, target: str, wanted: Fact, placed: Placed) -> Step | None:
        """One without an id is a copy, for the second of two people who are parted."""
        fact = self._facts.get(wanted.id) if wanted.id else self._facts.save(wanted)
        if not fact or (wanted.id and fact.is_held):
            return None
        if not wanted.id:
            return Step("moved", fact, placed.place)
        # What an undo takes out gives way to what it had replaced, or to what had replaced it.
        for other in filter(None, (fact.became, fact.replaces)):
            self._became.setdefault(other, fact.id)
        return self._hold_again(target, fact, placed)

    def _hold_again(self, target: str, fact: Fact, placed: Placed) -> Step:
        has_only_moved = fact.id in self._gone
        fact = fact._replace(removed_by=None, became=None, is_item=placed.place is not None)
        fact = fact._replace(person=self._owner_of(target, fact))
        if has_only_moved:
            self._arrived.add(fact.id)
        else:
            fact = fact._replace(changed_at=self._event.at)
        action: Action = "arrived" if has_only_moved else "restored"
        return Step(action, self._facts.save(fact), placed.place)

    def _told_now(self, target: str, field: str, placed: Placed) -> Fact:
        at = min(self._event.at, self._record.written_at.get(target, self._event.at))
        # What another computer learned days ago is still news for a conversation on this one.
        changed_at = self._event.at if self._event.source == "board" else at
        fact = undated(self._entries[target].person, field, placed)
        fact = fact._replace(learned_at=at, told_at=at, changed_at=changed_at)
        return fact._replace(change=self._event.change, told_by=self._event.change)

    def _new_fact(self, spot: Spot, placed: Placed, earlier: Fact | None) -> tuple[Action, Fact]:
        target, field, _ = spot
        fact = self._told_now(target, field, placed)
        # A like that turns into a dislike is news, in whatever words.
        if earlier and earlier.field != OPPOSITES.get(field):
            moved = self._dated_like(target, earlier, fact)._replace(replaces=earlier.id)
            if identity(earlier.value) != spot.value:
                moved = moved._replace(changed_at=fact.changed_at)
            return "moved", moved
        is_news = earlier or spot in self._meaning.told_anew
        if not is_news and (twin := self._held_twin(target, fact)):
            return "told", self._dated_like(target, twin, fact)
        if not fact.is_item and (overwritten := self._gone_wholes.get((target, field))):
            return "corrected", self._overwriting(target, overwritten, fact)
        if spot in self._meaning.corrected:
            earlier = next(iter(self._gone_at[self._meaning.corrected[spot]]), earlier)
        if not earlier:
            return "told", fact
        if spot in self._meaning.corrected and not self._meaning.are_corrections_stated:
            return "told", fact._replace(replaces=earlier.id)
        person = self._owner_of(target, earlier)
        return "corrected", fact._replace(replaces=earlier.id, person=person)

    def _overwriting(self, target: str, old: Fact, new: Fact) -> Fact:
        """Two notes that a merge joins are as old as the later one."""
        others = (self._gone_wholes.get((name, new.field)) for name in self._partners[target])
        joined = [fact for fact in others if fact and str(fact.value) in str(new.value)]
        if joined:
            latest = max([old, *joined], key=lambda fact: fact.change)
            new = self._dated_like(target, latest, new)._replace(person=new.person)
        return new._replace(replaces=old.id)

    def _dated_like(self, target: str, model: Fact, fact: Fact) -> Fact:
        return fact._replace(
            person=self._owner_of(target, model),
            change=model.change,
            learned_at=model.learned_at,
            told_at=model.told_at,
            told_by=model.told_by,
            changed_at=model.changed_at,
        )

    def _owner_of(self, target: str, fact: Fact) -> int:
        """A fact stays its person's through a merge, so that it can go back with them."""
        is_a_part = self._people.today(fact.person).id == self._entries[target].person
        return fact.person if is_a_part else self._entries[target].person

    def _gone_from(self, spot: Spot) -> Fact | None:
        """The oldest of that very value that this change has taken out and not put back."""
        oldest = []
        for target in (spot.target, *self._partners[spot.target]):
            copies = self._gone_at[spot._replace(target=target)]
            while copies and copies[-1].id in self._arrived:
                copies.pop()
            oldest += copies[-1:]
        return min(oldest, key=lambda fact: fact.change, default=None)

    def _gone_like(self, target: str, field: str, value: Any) -> Fact | None:
        """What this change has taken out that it may be a form of, from the same list first."""
        digest = digest_of(value)
        targets = [target, *self._partners[target]]
        gone = [fact for name in targets for fact in self._gone_by_digest.get((name, digest), ())]
        alike = [fact for fact in gone if _may_move(fact.field, field)]
        return min(alike, key=lambda fact: (fact.field != field, fact.change), default=None)

    def _held_twin(self, target: str, new: Fact) -> Fact | None:
        """A pin may be the copy of an item in another list."""
        if not holds_facts(new.field):
            return None
        others = (new.field, OPPOSITES.get(new.field))
        held = self._facts.held_like(new.value, self._parts_of(target))
        twins = [fact for fact in held if holds_facts(fact.field) and fact.field not in others]
        return min(twins, key=lambda fact: fact.change, default=None)

    def _step_of_gone(self, gone: _Gone) -> Step:
        fact = gone.fact
        if fact.id in self._arrived:
            return Step("left", fact, gone.place)
        if became := self._became.get(fact.id) or self._absorbed_by(gone):
            return Step(
                "replaced", self._facts.retire(fact, self._event.change, became), gone.place
            )
        return Step("removed", fact, gone.place)

    def _absorbed_by(self, gone: _Gone) -> int | None:
        """The same words stay in `private`, or the two of a merge both had a fact or a feeling."""
        fact = gone.fact
        holder = self._meaning.merged.get(gone.target)
        if not holder and not holds_facts(fact.field):
            return None
        people = self._parts_of(holder or gone.target)
        if holder and not fact.is_item:
            held = [other for other in self._facts.of_people(people) if other.is_held]
        else:
            held = self._facts.held_like(fact.value, people)
        for other in held:
            has_gone_private = is_private(other.field) and holds_facts(fact.field)
            if (holder and other.field == fact.field) or (has_gone_private and fact.is_item):
                return other.id
        return None

    def _confirm(self) -> None:
        for (target, name, value), change in self._meaning.confirmed.items():
            if fact := self._facts.holding(name, value, self._parts_of(target)):
                telling = self._event if change is None else self._history.event(change)
                told = fact._replace(told_at=fact.learned_at, told_by=fact.change)
                if telling and telling.change != fact.change:
                    told = fact._replace(told_at=telling.at, told_by=telling.change)
                step = Step("confirmed", self._facts.save(told), told_before=fact.told_by)
                self._add_step(target, step)

    def _keep_unapplied(self) -> None:
        for target, lost in self._record.lost.items():
            for name, content in lost.items():
                for placed in placed_in(content):
                    self._add_step(target, Step("lost", self._unapplied(target, name, placed)))
        for target, delta in self._record.from_saved.items():
            entry = self._entries[target]
            entry.from_saved = _entry_change(self._people[entry.person], delta)
            for step in self._steps_from_saved(target, delta):
                entry.from_saved.fields[step.fact.field].steps.append(step)

    def _steps_from_saved(self, target: str, delta: Delta) -> Iterator[Step]:
        for name, placed in delta.went():
            yield Step("left", self._unapplied(target, name, placed), placed.place)
        for name, placed in delta.came():
            if fact := self._facts.holding(name, placed.value, self._parts_of(target)):
                yield Step("arrived", fact, placed.place)

    def _unapplied(self, target: str, field: str, placed: Placed) -> Fact:
        """What a merge turns down is still the fact that it was."""
        for partner in self._partners[target]:
            if copies := self._gone_at[Spot.of(partner, field, placed.value)]:
                return copies[0]
        fact = undated(self._entries[target].person, field, placed)
        was_private = is_private(field) or self._facts.has_been_private(placed.value)
        fact = fact._replace(removed_by=self._event.change, is_unapplied=True)
        return self._facts.save(fact._replace(was_private=was_private))

    def _mark_secrets(self) -> None:
        for step in self._event.having("told", "corrected", "moved", "restored", "lost"):
            if is_private(step.fact.field):
                self._facts.mark_private(step.fact)
        # A new secret that came as several items went may reword any of them.
        for entry in self._event.entries:
            if any(is_private(step.fact.field) for step in entry.having("told")):
                for step in entry.having("removed"):
                    if step.fact.field in FACT_LISTS:
                        self._facts.mark_private(step.fact)
        # After a merge, a secret of either hides the same words in the other's past.
        for holder in set(self._meaning.merged.values()):
            for fact in self._facts.of_people(self._parts_of(holder)):
                if fact.was_private:
                    self._facts.mark_private(fact)

    def _add_step(self, target: str, step: Step) -> None:
        self._entries[target].fields.setdefault(step.fact.field, FieldChange()).steps.append(step)


def _entry_change(person: Person, delta: Delta) -> EntryChange:
    fields = {
        name: FieldChange(
            made_list=change.is_list and not change.was_list,
            dropped_list=change.was_list and not change.is_list,
        )
        for name, change in delta.fields.items()
    }
    stamps = delta.old_stamp, delta.new_stamp
    return EntryChange(person.id, person.name, delta.existed, delta.exists, *stamps, fields)


def _may_move(source: str, destination: str) -> bool:
    return source == destination or (holds_facts(source) and holds_facts(destination))
