"""Fits a ledger out of a backup to this computer, in memory, before it replaces the one here.

What has been erased or made private here stays so, in its history and its copies of the board's
file too. The two ledgers give different ids to one fact, so people meet by name, and texts by
their fingerprints.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from ..model.audience import is_private
from ..model.blanking import blanked
from ..model.board_state import BoardState, Seen
from ..model.change import Change, Meaning
from ..model.fact import Fact
from ..model.ids import aliases_of, holders_by_alias
from ..model.marks import fact_key
from ..model.person import Person
from ..model.sameness import (
    Fingerprint,
    Fingerprints,
    fingerprint,
    fingerprints_of,
    items_and_values,
)
from ..model.store import (
    EMPTY,
    PRIVATE,
    PUBLIC_LISTS,
    STAMP,
    Entries,
    Version,
    as_list,
    entry_of,
    instant,
    without,
)
from ..storage.ledger import Ledger
from ..storage.state import State
from .eraser import Erasure


class Kept(NamedTuple):
    """How much of the backup gave way to this computer."""

    erased_people: int
    erased_facts: int  # of the others, in history too
    private_facts: int


def fit(restored: Ledger, here: Ledger) -> Kept:
    """Commits `restored`, and only reads `here`."""
    archived = restored.current.store
    state = _state_for(restored, here)
    erasing = _Erasing(restored, here)
    left = erasing.carry_out()
    store, private_facts = _with_secrets_kept(restored, here, left, state.last_change)
    board = _board_for(restored, here, erasing)
    restored.stamps.take_over(here.stamps)
    own_changes = restored.state.last_change
    restored.erased_items.take_over(here.erased_items, own_changes, state.last_change + 1)
    # A new stamp is what shows that an editor or a board has seen the items go.
    changed = [target for target in store if store[target] is not archived[target]]
    store, state = restored.record(left, Change(store, Meaning(), changed), "CLI", state)
    kept = Kept(erasing.people, erasing.facts, private_facts)
    if any(kept):  # which a bare `undo` must not reach past
        state = replace(state, last_change_before_forget=state.last_change)
    restored.commit(replace(state, current=restored.keep(Version.of(store)), board=board))
    restored.verify()
    return kept


def _state_for(restored: Ledger, here: Ledger) -> State:
    """No change gets a number that a conversation may remember of another."""
    theirs = restored.state
    plugged = here.state if here.state.board.board_id or here.state.pairing else theirs
    return State(
        current=theirs.current,
        history_began_at=theirs.history_began_at,
        last_change=max(theirs.last_change, here.state.last_change),
        last_change_before_forget=theirs.last_change_before_forget,
        owner_id=theirs.owner_id,
        owner_name=theirs.owner_name,
        former_owner_id=theirs.former_owner_id,
        pairing=plugged.pairing,
        last_port=plugged.last_port,
        board_seen_at=plugged.board_seen_at,
        place_on_board=plugged.place_on_board,
    )


class _Erasing:
    """Applies the tombstones of `here` that `restored` hasn't seen."""

    def __init__(self, restored: Ledger, here: Ledger) -> None:
        self.people = 0
        self.facts = 0
        self._restored = restored
        self._here = here
        self._store = restored.current.store
        self._erasure = Erasure()
        self._gone_ids: set[str] = set()
        self._marks: dict[str, set[Fingerprint]] = defaultdict(set)  # by id

    def carry_out(self) -> Entries:
        """Returns what is left of the store."""
        people, facts = self._restored.facts.people, self._restored.facts
        of_person: dict[int, list[Fact]] = defaultdict(list)
        for fact in facts.of_people([person.id for person in people]):
            of_person[people.today(fact.person).id].append(fact)
        for person in [person for person in people if not person.merged_into]:
            self._plan(person, of_person[person.id])
        self._erasure.apply_to(self._restored)
        return self._store

    def left_of(self, store: Entries) -> Entries:
        """For another version of the store."""
        store = {target: store[target] for target in store if target not in self._gone_ids}
        for target in store.keys() & self._marks.keys():
            store = Fingerprints(self._marks[target]).store(store, target)
        return store

    def _plan(self, person: Person, facts: list[Fact]) -> None:
        people = self._restored.facts.people
        parts = [people[part] for part in people.parts_of(person.id)]
        names = {part.name for part in parts}
        is_held = person.gone_by is None
        ids = names.union(aliases_of(self._store, person.name) if is_held else ())
        erased = self._erased_from(ids)
        left = erased.store(self._store, person.name) if is_held else self._store
        if self._is_forgotten(person) or (is_held and self._is_a_shell(person.name, ids, left)):
            self.people += 1
            self._gone_ids |= names
            self._erasure.people.update(part.id for part in parts)
            self._erasure.gone += facts
            self._store = without(self._store, person.name) if is_held else self._store
            return
        self._store = left
        for name in names:
            self._marks[name] |= erased.marks
        facts = self._without_parts(person, [p for p in parts if self._is_forgotten(p)], facts)
        count = len(self._erasure.gone) + len(self._erasure.cut)
        self._erasure.take_out_of(facts if erased.marks else (), erased)
        self.facts += len(self._erasure.gone) + len(self._erasure.cut) - count

    def _erased_from(self, ids: set[str]) -> Fingerprints:
        """Without what has been told again here."""
        ours, theirs = self._here.erased_items, self._restored.erased_items
        erased = Fingerprints(mark for name in ids for mark in ours.unknown_to(theirs, name))
        for name in ids if erased.marks else ():
            erased = erased.sparing(entry_of(self._here.current.store, name))
        return erased

    def _has_tombstone(self, name: str) -> bool:
        return self._here.stamps.has_tombstone_unknown_to(self._restored.stamps, name)

    def _is_forgotten(self, person: Person) -> bool:
        """Not if they are someone else of that id, whom this computer still knows."""
        here = self._here
        if not self._has_tombstone(person.name):
            return False
        namesakes = [bearer.id for bearer in here.facts.people.bearers(person.name)]
        stamps = [s for s in self._restored.history.stamps_of([person.id]) if instant({STAMP: s})]
        if not namesakes or not stamps:
            return True
        if any(stamp in stamps for stamp in here.history.stamps_of(namesakes)):
            return False
        return any(here.stamps.forgotten_in({person.name: {STAMP: stamp}}) for stamp in stamps)

    def _is_a_shell(self, target: str, ids: set[str], left: Entries) -> bool:
        """Under another id, a forgotten entry is known by having no text left."""
        return (
            target not in self._here.current.store
            and any(map(self._has_tombstone, ids - {target}))
            and not fingerprints_of(items_and_values((entry_of(left, target) or {}).items()))
        )

    def _without_parts(self, holder: Person, parts: list[Person], facts: list[Fact]) -> list[Fact]:
        """Someone who was merged then may have been parted since, and forgotten alone. What the
        entry keeps of theirs becomes the holder's. Returns the facts that are left."""
        table = self._restored.facts
        gone = {part.id for part in parts}
        self.people += len(parts)
        self._gone_ids.update(part.name for part in parts)
        self._erasure.people |= gone
        self._erasure.gone += [fact for fact in facts if fact.person in gone and not fact.is_held]
        for person in [p for p in table.people if p.merged_into in gone] if gone else ():
            table.people.put(person._replace(merged_into=holder.id))
        inherited = [fact for fact in facts if fact.person in gone and fact.is_held]
        own = [fact for fact in facts if fact.person not in gone]
        return own + [table.save(fact._replace(person=holder.id)) for fact in inherited]


def _with_secrets_kept(
    restored: Ledger, here: Ledger, store: Entries, last_change: int
) -> tuple[Entries, int]:
    """The store with this computer's secrets in `private`, and how many had to move there."""
    facts = restored.facts
    counterparts = _counterparts(here, restored, store)
    exposed: dict[str, dict[str, str]] = defaultdict(dict)  # by target and fact key
    for secret in here.facts.secrets():
        alike = facts.like(secret.value, counterparts[here.facts.people.today(secret.person).id])
        for fact in alike:
            if fact.is_held and fact.field in PUBLIC_LISTS and isinstance(fact.value, str):
                exposed[facts.people.today(fact.person).name][fact_key(fact.value)] = fact.value
        if not any(fact.was_private for fact in alike):
            _remember_secret(restored, here, secret, last_change)
    store = dict(store)
    for target, texts in exposed.items():
        entry = entry_of(store, target) or {}
        store[target] = entry | {PRIVATE: [*as_list(entry.get(PRIVATE)), *texts.values()]}
    return store, sum(map(len, exposed.values()))


def _remember_secret(restored: Ledger, here: Ledger, secret: Fact, last_change: int) -> None:
    """A row in the past hides its words there, and keeps an absent board or an old file from
    publishing it. It is its person's, so that forgetting them reaches it."""
    ours, theirs = here.facts.people, restored.facts.people
    name = ours[secret.person].name
    if restored.stamps.has_tombstone_unknown_to(here.stamps, name):
        return  # the backup's computer has erased it
    if fingerprint(secret.value) in restored.erased_items.unknown_to(here.erased_items, name):
        return
    parts = [secret.person, *sorted(ours.parts_of(ours.today(secret.person).id))]
    person = next((found for part in parts for found in theirs.bearers(ours[part].name)), None)
    if not person:
        person = theirs.add(name)._replace(gone_by=last_change)
        theirs.put(person)
    row = Fact(0, person.id, secret.field, secret.value, is_item=secret.is_item)
    row = row._replace(removed_by=last_change, is_unapplied=True)
    restored.facts.mark_private(restored.facts.save(row))


def _counterparts(here: Ledger, restored: Ledger, store: Entries) -> dict[int, set[int]]:
    """Who each person here may be in the backup, whose store that is, by any id or alias."""
    people = here.facts.people
    holders = holders_by_alias(store)
    found: dict[int, set[int]] = defaultdict(set)
    for person in people:
        ids = {person.name, *aliases_of(here.current.store, person.name)}
        ids |= {holders[name] for name in ids if name in holders}
        found[people.today(person.id).id].update(*map(restored.facts.people.ever_called, ids))
    return found


def under_the_same_ids(here: Ledger, restored: Ledger) -> Entries:
    """The store here, without whom the backup knows by another id. A later forget of that id
    would not find them in a set-aside file."""
    theirs = restored.facts.people
    store = dict(here.current.store)
    for person, others in _counterparts(here, restored, restored.current.store).items():
        name = here.facts.people[person].name
        if any(theirs.today(other).name != name for other in others):
            store.pop(name, None)
    return store


def _board_for(restored: Ledger, here: Ledger, erasing: _Erasing) -> BoardState:
    """The next sync merges in what the board has gained since the backup's base.

    Whatever is blanked out of that base, the board can't take away by lacking it. So a restore
    brings back what was removed here, though the board has followed the removal.
    """
    board, known = restored.state.board, here.state.board
    if known.board_id and known.board_id != board.board_id:
        revision = restored.state.current
        came_later = here.has_held(revision)
        board = BoardState(known.board_id, Seen(revision, revision)) if came_later else BoardState()
    if not board.contents:
        return board
    gone_ids, removed = _removed_here(restored, here)

    def blank(revision: str) -> str:
        content = restored.content(revision) if restored.holds(revision) else EMPTY
        left = {
            t: entry for t, entry in erasing.left_of(content.store).items() if t not in gone_ids
        }
        for target, values in removed.items():
            left = Fingerprints.of(values).store(left, target)
        return restored.keep(blanked(content, left))

    return board.after_forgetting(blank)


def _removed_here(restored: Ledger, here: Ledger) -> tuple[set[str], dict[str, list[object]]]:
    """The backup's targets that were dropped here, and by target the values that have left with
    nothing in their place. Secrets count too, so that no old board can disclose one."""
    people = here.facts.people
    store = restored.current.store
    today = {target: people.ever_called(target) for target in store}
    gone_ids = {
        target
        for target, parts in today.items()
        if parts and all(people[part].gone_by is not None for part in parts)
    }
    removed: dict[str, list[object]] = defaultdict(list)
    for target, fact in restored.held_facts(restored.state):
        twins = here.facts.like(fact.value, today[target]) if today.get(target) else []
        forms = [here.facts.last_form_of(twin) for twin in twins]
        is_a_secret = any(twin.is_held and is_private(twin.field) for twin in twins)
        if is_a_secret or (forms and not any(form.is_held for form in forms)):
            removed[target].append(fact.value)
    return gone_ids, removed
