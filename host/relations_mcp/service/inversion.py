"""Works out the change that takes an event back. It commits nothing.

First it settles, by ids, which facts are held afterwards and who is merged into whom. The store
follows from that: each fact stands in the entry of the person whom it is about.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from ..model.audience import is_private, with_secrets_kept
from ..model.change import Change, Meaning, Spot
from ..model.delta import ABSENT, identity
from ..model.errors import RefusalError
from ..model.event import CAME, WENT, EntryChange, Event, FieldChange, Merge, Step
from ..model.fact import Fact
from ..model.marks import fact_key
from ..model.person import People
from ..model.sameness import NOTHING, Fingerprints
from ..model.store import (
    FACT_LISTS,
    LISTS,
    PROFILE,
    Entries,
    Entry,
    as_list,
    entry_of,
    same,
    without_stamp,
)
from ..storage.ledger import Ledger

_Field = tuple[str, str]  # a target, and the name of a field


class Inversion:
    """For one use."""

    def __init__(self, ledger: Ledger, event: Event) -> None:
        self.overtaken: set[str] = set()  # the fields in which a later change stays
        self._unconfirmed: dict[Spot, int | None] = {}
        self._facts = ledger.facts
        self._history = ledger.history
        self._event = event
        self._merges = ledger.history.merges(event.change)
        self._people_now = ledger.facts.people
        self._people = People(self._people_now)  # as they will be
        self._leaving: dict[int, Step] = {}  # by fact
        self._returning: dict[int, Step] = {}
        self._copies: list[Step] = []
        self._restored: dict[Spot, Fact] = {}

        for merge in reversed(self._merges):
            holder = merge.holder if merge.is_parting else None
            self._people.put(self._people[merge.mover]._replace(merged_into=holder))
        self._take_back(event)
        for merge in self._merges:
            if merge.is_parting:
                self._check_rejoining(merge)
            else:
                self._part(merge)

    # Which facts are held afterwards.

    def _is_held(self, fact: Fact | None) -> bool:
        if not fact:
            return False
        return fact.id in self._returning or (fact.is_held and fact.id not in self._leaving)

    def _take_back(self, event: Event) -> None:
        returning = [step for step in event.having(*WENT) if self._may_return(step, event)]
        for step in event.having(*CAME):
            if not self._is_held(step.fact):
                if step.fact.became or not step.fact.is_item:
                    self._note_overtaken(step.fact)
            elif self._returning.pop(step.fact.id, None) is None:
                self._leaving[step.fact.id] = step
        self._returning |= {step.fact.id: step for step in returning}
        for step in event.having("confirmed"):
            if self._is_held(step.fact) and step.fact.told_at <= event.at:
                self._unconfirmed[self._spot(step.fact)] = step.told_before

    def _may_return(self, step: Step, event: Event) -> bool:
        fact = step.fact
        if step.action == "left":
            return self._is_held(fact)
        if self._is_held(fact):
            return False
        if fact.removed_by != event.change and not self._is_an_undo(fact.removed_by):
            return False  # it came back, and was removed again on purpose
        if self._was_confided_since(fact, event):
            self._note_overtaken(fact)
            return False
        return not fact.became or self._is_held(self._facts.get(fact.became))

    def _was_confided_since(self, fact: Fact, event: Event) -> bool:
        """Its words were told again, and are a secret by now, in whatever wording."""
        if not fact.was_private or is_private(fact.field):
            return False
        people = self._people.parts_of(self._people.today(fact.person).id)
        retold = [f for f in self._facts.like(fact.value, people) if f.change > event.change]
        return any(f.is_held and is_private(f.field) for f in map(self._facts.last_form_of, retold))

    def _is_an_undo(self, change: int | None) -> bool:
        return self._history.undoes(change) is not None

    def _part(self, merge: Merge) -> None:
        """Each of the two gets their own facts, as later changes have left them."""
        movers = self._people.parts_of(merge.mover)
        for fact in self._facts.of_people(self._people_now.parts_of(merge.holder)):
            if fact.id in self._leaving or fact.id in self._returning:
                continue
            if fact.is_held and fact.person in movers:
                self._leaving[fact.id] = self._returning[fact.id] = Step("left", fact)
            elif (fact.removed_by or 0) >= merge.change:
                self._follow_across(fact, is_the_movers=fact.person in movers)
        # An older change that was undone meanwhile could not reach what the merge had taken out.
        for undo in reversed(list(self._history.events_after(merge.change))):
            is_standing = undo.undoes and self._history.undone_by(undo.undoes) == undo.change
            older = self._history.event(undo.undoes or 0) if is_standing else None
            if older and older.change < merge.change and not self._history.merges(older.change):
                self._take_back(older)

    def _follow_across(self, fact: Fact, is_the_movers: bool) -> None:
        """For a fact that gave way to one of the other's: both had it, or both had a feeling."""
        successor = self._facts.get(fact.became)
        if not successor or self._home(successor) == self._home(fact):
            return
        last = self._facts.last_form_of(successor)
        if not fact.is_item and fact.field not in LISTS:
            if is_the_movers:
                self._returning[fact.id] = Step("removed", fact)
        elif not last.is_held:
            if self._is_an_undo(last.removed_by):  # the other's telling was a mistake, not this one
                self._returning[fact.id] = Step("removed", fact)
        elif self._home(last) != self._home(fact):
            copy = fact._replace(id=0, field=last.field, value=last.value, replaces=fact.id)
            self._copies.append(Step("removed", copy._replace(removed_by=None, became=None)))

    def _check_rejoining(self, merge: Merge) -> None:
        """Redoing a merge takes only what came out of it, and must leave nobody half merged."""
        mover, holder = self._people_now[merge.mover], self._people_now[merge.holder]
        theirs = self._facts.of_people(self._people_now.parts_of(mover.id))
        has_gained = any(fact.is_held and fact.id not in self._leaving for fact in theirs)
        if has_gained or mover.gone_by is not None:
            raise RefusalError(
                "id-taken",
                f"Change {self._event.change} was not undone: {mover.name!r} has changed since it "
                f"was parted from {holder.name!r}. To join the two again, merge them.",
                id=mover.name,
                holders=[mover.name],
            )

    def _home(self, fact: Fact) -> str:
        return self._people.today(fact.person).name

    def _spot(self, fact: Fact) -> Spot:
        return Spot.of(self._home(fact), fact.field, fact.value)

    def _note_overtaken(self, fact: Fact) -> None:
        self.overtaken.add(f"{self._home(fact)}.{fact.field}")

    # The store that holds them.

    def as_change(self, current: Entries) -> Change:
        store = dict(current)
        for entry in self._event.entries:
            if not entry.exists and not self._people[entry.person].merged_into:
                self._make_room_for(entry.person, store)
        for (target, name), change in self._field_changes().items():
            self._apply(store, target, name, change)
        parted: dict[str, int | None] = {}
        merged: dict[str, str] = {}
        for merge in self._merges:
            mover, holder = self._people[merge.mover].name, self._people[merge.holder].name
            if merge.is_parting:
                merged[mover] = holder
            else:
                parted[mover] = merge.mover
                _take_note_out(store, holder, entry_of(store, mover) or {})
        for entry in self._made_and_now_empty(store):
            del store[entry.target]
            if entry.merged_from:  # a renaming is taken back by the opposite one
                merged[entry.target] = entry.merged_from
        store = {target: entry for target, entry in store.items() if target not in merged}
        store = with_secrets_kept(current, store)
        meaning = Meaning(
            merged=merged,
            parted=parted,
            restored=self._restored,
            confirmed=self._unconfirmed,
            undoes=self._event.change,
        )
        touched = [target for target in store if not same(current.get(target), store[target])]
        return Change(store, meaning, stamps=touched)

    def _made_and_now_empty(self, store: Entries) -> list[EntryChange]:
        """The entries that the event created, and that have gained nothing since."""
        made = [entry for entry in self._event.entries if not entry.existed]
        apart = [entry for entry in made if not self._people[entry.person].merged_into]
        return [e for e in apart if e.target in store and _is_empty(entry_of(store, e.target))]

    def _make_room_for(self, person: int, store: Entries) -> None:
        name = self._people[person].name
        bearer = self._people_now.holding(name)
        if bearer and bearer.id != person:
            raise RefusalError(
                "id-taken",
                f"Change {self._event.change} was not undone: {name!r} is the id of another "
                "target by now.",
                id=name,
                holders=[name],
            )
        store.setdefault(name, {})

    def _field_changes(self) -> dict[_Field, FieldChange]:
        """What is to be run backwards in each field."""
        changes: dict[_Field, FieldChange] = defaultdict(FieldChange)
        rejoined = {merge.mover for merge in self._merges if merge.is_parting}
        for entry in self._event.entries:
            home = self._people.today(entry.person).name
            for name, field in entry.fields.items() if entry.person not in rejoined else ():
                changes[home, name] = FieldChange([], field.made_list, field.dropped_list)
        for step in self._leaving.values():
            target = self._people_now.today(step.fact.person).name
            changes[target, step.fact.field].steps.append(step._replace(action="arrived"))
        for step in [*self._returning.values(), *self._copies]:
            changes[self._home(step.fact), step.fact.field].steps.append(step)
        return changes

    def _apply(self, store: Entries, target: str, name: str, change: FieldChange) -> None:
        entry = dict(entry_of(store, target) or {})
        content = entry.get(name, ABSENT)
        leaving = change.having(*CAME)
        staying = FieldChange(leaving, change.made_list).before(content)
        returning = self._fitting(change.having(*WENT), staying)
        if target not in store and not returning:
            return
        for step in returning:
            self._check_is_no_loan(step.fact)
            self._make_room_for(self._people.today(step.fact.person).id, store)
            self._restored[self._spot(step.fact)] = step.fact
        entry[name] = replace(change, steps=leaving + returning).before(content)
        if not same(entry[name], content):
            store[target] = {key: value for key, value in entry.items() if value is not ABSENT}

    def _fitting(self, returning: list[Step], staying: Any) -> list[Step]:
        """Without a value that has been set again since, or an item that has been told again."""
        if not returning or staying is ABSENT:
            return returning
        model = returning[0].fact
        if not model.is_item and model.field not in LISTS:
            self._note_overtaken(model)
            return []
        held = {_key(model._replace(value=item)) for item in as_list(staying)}
        fitting = []
        for step in returning:
            # A profile may hold a value that has ended beside the same words, told again.
            is_ended = model.field == PROFILE and step.fact.value not in as_list(staying)
            if step.action == "left" or is_ended or _key(step.fact) not in held:
                fitting.append(step)
        return fitting

    def _check_is_no_loan(self, fact: Fact) -> None:
        """A merge joins two notes. One from that time would give the other's back to its holder."""
        if fact.field != "notes" or self._merges:
            return
        for merge in self._history.merges():
            other = self._people.today(merge.mover)
            is_parted = other.name != self._home(fact)
            if merge.holder == fact.person and is_parted and merge.change < self._event.change:
                notes = [
                    f.value for f in self._facts.of_people([merge.mover]) if f.field == "notes"
                ]
                if Fingerprints.of(notes).value(fact.value) not in (fact.value, NOTHING):
                    raise RefusalError(
                        "parted-since",
                        f"Change {self._event.change} was not undone: it would give "
                        f"{self._home(fact)!r} something of {other.name!r}, from the time when "
                        "they were merged. Make the correction by an update.",
                    )


def _key(fact: Fact) -> object:
    """Equal for two facts that one list would not both hold."""
    if fact.field in FACT_LISTS and isinstance(fact.value, str):
        return fact_key(fact.value)
    return identity(fact.value)


def _is_empty(entry: Entry | None) -> bool:
    return all(content == [] for content in without_stamp(entry).values())


def _take_note_out(store: Entries, holder: str, movers_entry: Entry) -> None:
    """The merge joined the mover's note to the holder's, and later ones may have carried it on."""
    entry = entry_of(store, holder) or {}
    note, movers = entry.get("notes"), movers_entry.get("notes")
    if isinstance(note, str) and movers and note != movers:
        left = Fingerprints.of([movers]).value(note)
        if left is not NOTHING and left != note:
            store[holder] = entry | {"notes": left}
