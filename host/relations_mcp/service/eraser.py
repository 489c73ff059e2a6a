"""The one eraser. It takes a person, or some of their items, out of all that the host keeps.

Set-aside files go first, each by itself. Then the rows, the tombstones, the copies of the board's
file and the store change in one commit. Last, the ledger is rewritten without its free pages. So a
kill leaves the memory whole, or erased with only that last step to do.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..model.blanking import blanked
from ..model.change import Change, Meaning
from ..model.fact import Fact
from ..model.ids import aliases_of, every_id
from ..model.sameness import NOTHING, Fingerprints, fingerprints_of, items_and_values
from ..model.store import EMPTY, STAMP, Entries, entry_of, instant, without
from ..storage.errors import DISK_ERRORS, DiskError, cure_for, may_be_damage
from ..storage.ledger import Ledger
from .workspace import Workspace


@dataclass
class Erasure:
    """The rows that are to leave a ledger."""

    people: set[int] = field(default_factory=set)
    gone: list[Fact] = field(default_factory=list)
    cut: list[Fact] = field(default_factory=list)  # notes that lose some lines

    def take_out_of(self, facts: Iterable[Fact], erased: Fingerprints) -> None:
        for fact in facts:
            left = fact.value if fact.is_item else erased.value(fact.value)
            if left is NOTHING or erased.catches(left):
                self.gone.append(fact)
            elif left != fact.value:
                self.cut.append(fact._replace(value=left))

    def apply_to(self, ledger: Ledger) -> None:
        ledger.history.erase(self.people, [f.id for f in self.gone], [f.id for f in self.cut])
        for fact in self.cut:
            ledger.facts.save(fact)
        ledger.facts.delete(self.gone)
        ledger.facts.delete_people(self.people)


class Eraser:
    """For one person, and one use."""

    def __init__(self, workspace: Workspace, target: str) -> None:
        """`target` is the id that they have today, or had last."""
        self.target = target
        self._workspace = workspace
        self._ledger = workspace.ledger
        self._people = workspace.ledger.facts.people
        self._parts = self._people.known_as(target)
        self.past_ids = {target} | {self._people[part].name for part in self._parts}
        self._ids = self.past_ids.union(aliases_of(workspace.store, target))
        self._facts = self._ledger.facts.of_people(self._parts)
        self._gone_ids: set[str] = set()  # whose entries go whole
        self._tombstones: dict[str, Fingerprints] = {}  # by id
        self._erasure = Erasure()

    def has_trace(self) -> bool:
        workspace = self._workspace
        return bool(self._parts) or workspace.aside.holds(self.target, workspace.reclaimed_dir)

    def texts(self) -> Iterator[object]:
        """Every item and other value of theirs, present or past. Some come more than once."""
        yield from (fact.value for fact in self._facts)
        for store in self._other_versions():
            for target in self._own_ids & store.keys():
                yield from items_and_values((entry_of(store, target) or {}).items())

    def secrets(self) -> list[object]:
        return [fact.value for fact in self._facts if self._ledger.facts.is_secret(fact)]

    def forerunners(self) -> list[str]:
        """Ids that went in the change that made theirs, holding some of the same, and are gone
        still. It may have been a renaming, or someone else."""
        history = self._ledger.history
        texts = Fingerprints.of([*self.texts(), *self._ids])
        found = []
        for own in history.events(self.target):
            is_a_birth = not all(entry.existed for entry in own.entries)
            event = history.event(own.change) if is_a_birth else None
            for entry in event.entries if event else ():
                person = self._people[entry.person]
                is_gone = person.gone_by is not None and not person.merged_into
                shares = any(texts.catches(s.fact.value) for s in entry.having("removed"))
                if is_gone and shares and person.id not in self._parts:
                    found.append(person.name)
        return found

    def erase_person(self) -> None:
        self._workspace.host_copy.check_replaceable()  # what is erased can't be put back
        self._gone_ids = self._own_ids
        for target in self._own_ids:
            self._ledger.stamps.forget(target, self._stamps_under(target))
        self._erasure = Erasure(self._parts, list(self._facts))
        self._plan(Fingerprints.of([*self.texts(), *self._ids]))
        self._carry_out(without(self._workspace.store, self.target))

    def erase_items(self, items: list[str]) -> None:
        self._workspace.host_copy.check_replaceable()
        erased = Fingerprints.of(items)
        self._erasure.take_out_of(self._facts, erased)
        self._plan(erased)
        self._carry_out(erased.store(self._workspace.store, self.target))

    def wipe_leftovers(self) -> None:
        workspace = self._workspace
        try:
            workspace.wipe_leftovers()
        except DISK_ERRORS as error:
            if may_be_damage(error):
                raise
            raise DiskError(
                f"What was held on {self.target!r} is gone from the store, but its text is "
                f"still in {workspace.files.ledger}: {error}. {cure_for(error)} The same forget "
                "then finishes it."
            ) from error

    @cached_property
    def _own_ids(self) -> set[str]:
        """Without those that mean someone else today, or whose past is only someone else's."""
        without_past = {alias for alias in self._ids if not self._people.bearers(alias)}
        of_others = every_id(without(self._workspace.store, self.target))
        return {self.target} | (self.past_ids | without_past).difference(of_others)

    def _other_versions(self) -> Iterator[Entries]:
        """The board's file as we know it, and the set-aside files."""
        workspace = self._workspace
        for revision in filter(self._ledger.holds, workspace.state.board.contents):
            yield self._ledger.content(revision).store
        yield from workspace.aside.stores(workspace.reclaimed_dir)

    def _stamps_under(self, target: str) -> list[float]:
        """Every `updated_at` that they are known to have had."""
        store = self._workspace.store
        stamps = [(entry_of(store, target) or {}).get(STAMP)] if target == self.target else []
        stamps += self._ledger.history.stamps_of(
            [part for part in self._parts if self._people[part].name == target]
        )
        return [at for stamp in stamps if (at := instant({STAMP: stamp})) is not None]

    def _plan(self, erased: Fingerprints) -> None:
        """A merge that was undone has left text in the other's past: an alias, a joined note, or
        an editor's old save. An absent board and an old file may hold all of it under their id."""
        self._add_tombstones(self._ids, erased)
        for relative in self._relatives():
            parts = self._people.parts_of(relative)
            names = {self._people[part].name for part in parts}
            theirs = self._ledger.facts.of_people(parts)
            own = [fact for fact in theirs if fact.is_held or not _may_be_a_loan(fact)]
            spared = erased.caught_in((fact.field, fact.value) for fact in own)
            lent = Fingerprints(erased.marks - spared - fingerprints_of(names))
            self._erasure.take_out_of([fact for fact in theirs if not fact.is_held], lent)
            self._add_tombstones(names, lent)

    def _relatives(self) -> set[int]:
        """Those who were once merged with the person, or with one another, and are not now."""
        merges = self._ledger.history.merges()
        pairs = [{self._people.today(p).id for p in (m.mover, m.holder)} for m in merges]
        found = set(self._parts)
        while further := {person for pair in pairs if pair & found for person in pair} - found:
            found |= further
        return found - self._parts

    def _add_tombstones(self, ids: Iterable[str], erased: Fingerprints) -> None:
        for target in ids:
            # An old id may be someone else's by now, who keeps what they hold.
            bearer = None if target == self.target else entry_of(self._workspace.store, target)
            earlier = self._tombstones.get(target, Fingerprints(()))
            self._tombstones[target] = Fingerprints(earlier.marks | erased.sparing(bearer).marks)

    def _carry_out(self, left: Entries) -> None:
        workspace, ledger = self._workspace, self._ledger
        if deleted := workspace.aside.scrub(self._left_of, workspace.reclaimed_dir):
            workspace.remark(_on_deleted(deleted))
        self._erasure.apply_to(ledger)
        for target, erased in self._tombstones.items():
            ledger.erased_items.add(target, erased.marks, workspace.state.last_change + 1)
        ledger.set_unfinished_pull()
        workspace.note(board=workspace.state.board.after_forgetting(self._blanked))
        # A new stamp is what shows that an editor or a board has seen the items go.
        stamps = [self.target] if self.target in left else []
        workspace.commit(Change(left, Meaning(), stamps), is_an_erasure=True)
        self.wipe_leftovers()

    def _left_of(self, store: Entries) -> Entries:
        store = {target: entry for target, entry in store.items() if target not in self._gone_ids}
        for target, erased in self._tombstones.items():
            store = erased.store(store, target)
        return store

    def _blanked(self, revision: str) -> str:
        content = self._ledger.content(revision) if self._ledger.holds(revision) else EMPTY
        return self._ledger.keep(blanked(content, self._left_of(content.store)))


def _on_deleted(paths: list[Path]) -> str:
    kinds = Counter(
        "backup(s) of what a restore replaced"
        if path.suffix == ".zip"
        else "unreadable set-aside file(s)"
        for path in paths
    )
    files = " and ".join(f"{count} {kind}" for kind, count in kinds.items())
    return f"{files} could have held it, and were deleted."


def _may_be_a_loan(fact: Fact) -> bool:
    """Any other fact keeps its own person through a merge."""
    return fact.is_unapplied or fact.field == "aliases" or fact.field.startswith("notes")
