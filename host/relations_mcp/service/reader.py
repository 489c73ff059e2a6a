"""Whether Claude has seen what its `replace` would overwrite.

A `replace` lists what Claude believes that a list holds, perhaps from a conversation of days ago.
So it drops only what this server has shown, and brings back nothing that another writer took out.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ..model.delta import identity
from ..model.errors import RefusalError
from ..model.event import NEW, Event
from ..model.fact import Fact
from ..model.marks import fact_key, unmarked
from ..model.notices import Notice
from ..model.sameness import Fingerprints
from ..model.store import FACT_LISTS, LISTS, Entry, texts_in
from ..model.text import item_key, listing
from ..model.update import Update
from ..recall.terms import Lexicon
from ..storage.ledger import Ledger


@dataclass(frozen=True)
class Guarded:
    update: Update  # without the texts that must not come back
    unread: dict[str, set[str]] = field(default_factory=dict)  # by list: the items that must stay
    notices: list[Notice] = field(default_factory=list)


class Reader:
    """One server's Claude, from that server's start."""

    def __init__(self) -> None:
        self._known: set[tuple[int, Hashable]] = set()  # a new ledger gives the same ids again
        self._own_changes: set[int] = set()
        self.lexicon = Lexicon()

    def is_shown(self, facts: Iterable[Fact]) -> None:
        self._known.update((fact.id, identity(fact.value)) for fact in facts)

    def has_written(self, events: Iterable[Event]) -> None:
        for event in events:
            self._own_changes.add(event.change)
            self.is_shown(step.fact for step in event.having(*NEW, "confirmed"))

    def guarded(self, given: Update, ledger: Ledger, ids: list[str], entry: Entry) -> Guarded:
        """`entry` is that of the targets with those `ids`: one, or two that this call merges."""
        if not given.replace:
            return Guarded(given)
        people = set().union(*map(ledger.facts.people.known_as, ids))
        facts = ledger.facts.of_people(people)
        names = [*ids, *texts_in(entry, "aliases")]
        erased = [ledger.erased_items.fingerprints(name) for name in names]
        taken_out = self._taken_out(ledger, people, facts)
        # What has left every list comes back in none: a tidying may have moved it to another.
        held = Fingerprints.of(text for name in FACT_LISTS for text in texts_in(entry, name))
        dropped = [f for f in taken_out if f.field in FACT_LISTS and not held.catches(f.value)]
        lists: dict[str, Any] = {}
        outdated: list[str] = []
        for name in (name for name in LISTS if getattr(given, name)):
            barred = [fact for fact in taken_out if fact.field == name]
            gone = _Gone(barred + dropped if name in FACT_LISTS else barred, erased)
            lists[name], left_out = gone.split(getattr(given, name), texts_in(entry, name))
            outdated += left_out
        allowed, notices = replace(given, **lists), _on_outdated(outdated)
        if notices and not entry and not allowed.gives_anything:  # nor does a forgotten id
            raise RefusalError("stale", "Nothing was changed.").with_notices(notices)
        return Guarded(allowed, self._unread(facts, outdated), notices)

    def _unread(self, facts: list[Fact], outdated: list[str]) -> dict[str, set[str]]:
        """What an outdated text has become stays too, in whichever list."""
        kept = Fingerprints.of(outdated)
        unread: dict[str, set[str]] = {name: set() for name in LISTS}
        for fact in facts:
            is_an_item = fact.is_held and fact.field in LISTS and isinstance(fact.value, str)
            if is_an_item and (
                (fact.id, fact.value) not in self._known or kept.catches(fact.value)
            ):
                unread[fact.field].add(fact.value)
        return unread

    def _taken_out(self, ledger: Ledger, people: set[int], facts: list[Fact]) -> list[Fact]:
        """By another writer: removed, or given back to someone who had been merged with them."""
        gone = [f for f in facts if not f.is_held and f.removed_by not in self._own_changes]
        for merge in ledger.history.merges():
            has_left = merge.is_parting and merge.holder in people and merge.mover not in people
            if has_left and merge.change not in self._own_changes:
                theirs = ledger.facts.of_people(ledger.facts.people.parts_of(merge.mover))
                gone += [fact for fact in theirs if fact.change < merge.change]
        return [fact for fact in gone if not fact.is_unapplied]


class _Gone:
    """The texts that have left one list, or have been erased."""

    def __init__(self, facts: list[Fact], erased: list[Fingerprints]) -> None:
        self._wordings = {item_key(fact.value) for fact in facts if isinstance(fact.value, str)}
        marks = Fingerprints.of(fact.value for fact in facts).marks
        self._words = Fingerprints(marks.union(*(texts.marks for texts in erased)))

    def split(self, offered: Iterable[str], held: list[str]) -> tuple[list[str], list[str]]:
        """What the list may have, and what it may not."""
        held_wordings = set(map(item_key, held))
        held_by_key = {fact_key(item): item for item in held}
        allowed, left_out = [], []
        for item in offered:
            if item_key(item) in held_wordings:
                allowed.append(item)
            elif present := held_by_key.get(fact_key(item)):
                has_an_old_day = item_key(item) in self._wordings
                allowed.append(present if has_an_old_day else item)
                left_out += [item] if has_an_old_day and unmarked(item) != item else []
            elif self._words.catches(item):
                left_out.append(item)
            else:
                allowed.append(item)
        return allowed, left_out


def _on_outdated(texts: list[str]) -> list[Notice]:
    text = (
        f"Not brought back, since it has been removed, corrected, moved or erased: "
        f"{listing(texts, 10)}. If it is true again, give it in an update without replace."
    )
    return [Notice(text)] if texts else []
