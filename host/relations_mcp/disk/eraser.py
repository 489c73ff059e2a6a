"""The one eraser. It takes a person, or some of their items, out of all that the host keeps.

Set-aside files go first, each by itself. Then the history, the tombstones, the copies of the
board's file and the store change in one commit. Last, the ledger is rewritten without its free
pages. So a kill leaves the memory whole, or erased with only that last step to do.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ..memory.aliases import aliases_of, every_id
from ..memory.blanking import blanked
from ..memory.change import Row
from ..memory.delta import Delta, values_in
from ..memory.entry import STAMP, entry_of, instant, without
from ..memory.redaction import Redaction
from ..memory.sieve import Fingerprint, Sieve, fingerprints_of, items_and_values
from ..memory.version import EMPTY, Entries
from .trouble import DISK_ERRORS, DiskError, cure_for, may_be_damage
from .workspace import Workspace


@dataclass
class _Plan:
    ids: set[str] = field(default_factory=set)  # whose entries go whole
    sieves: dict[str, Sieve] = field(default_factory=dict)  # by id

    def add(self, target: str, sieve: Sieve) -> None:
        earlier = self.sieves.get(target, Sieve(()))
        self.sieves[target] = Sieve(earlier.fingerprints | sieve.fingerprints)

    def left_of(self, store: Entries) -> Entries:
        store = {target: entry for target, entry in store.items() if target not in self.ids}
        for target, sieve in self.sieves.items():
            store = sieve.store(store, target)
        return store


class Eraser:
    def __init__(self, workspace: Workspace, person: str) -> None:
        self._workspace = workspace
        self._person = person
        self._history = workspace.history
        self._lineage = workspace.history.lineage()
        self._plan = _Plan()
        self._cut_changes: set[int] = set()

    def has_trace(self) -> bool:
        workspace, person = self._workspace, self._person
        return (
            person in workspace.store
            or any(self._rows_of(person))
            or workspace.aside.holds(person, self._workspace.reclaimed_dir)
        )

    def texts(self) -> Iterator[object]:
        """All that the host holds on the person, or has held. Some come more than once."""
        workspace = self._workspace
        yield from items_and_values((entry_of(workspace.store, self._person) or {}).items())
        for row in self._rows_of(self._person):
            yield from items_and_values(_all_values(row.delta))
        ids = self._ids_of_person_alone()
        for store in (*self._board_files(), *workspace.aside.stores(workspace.reclaimed_dir)):
            for target in ids & store.keys():
                yield from items_and_values((entry_of(store, target) or {}).items())

    def erase_person(self) -> None:
        workspace, person = self._workspace, self._person
        workspace.host_copy.check_replaceable()  # what is erased can't be put back
        self._plan.ids = self._ids_of_person_alone()
        sieve = Sieve(fingerprints_of(self.texts()) | fingerprints_of(self._ids_of_person()))
        self._plan_for(person, sieve, self._ids_of_person())
        self._take_from_relatives(sieve)
        for target in self._plan.ids:
            workspace.ledger.stamps.forget(target, self._times_of(target))
        self._delete_history()
        self._carry_out(without(workspace.store, person))

    def erase_items(self, items: list[str]) -> None:
        workspace, person = self._workspace, self._person
        workspace.host_copy.check_replaceable()
        sieve = Sieve(fingerprints_of(items))
        self._plan_for(person, sieve, self._ids_of_person())
        self._take_from_relatives(sieve)
        self._redact(person, sieve)
        left = sieve.store(workspace.store, person)
        # The new stamp is what shows that an editor or a board has seen the items go.
        self._carry_out(left, stamps=[person] if person in left else [])

    def wipe_leftovers(self) -> None:
        workspace = self._workspace
        try:
            workspace.wipe_leftovers()
        except DISK_ERRORS as error:
            if may_be_damage(error):
                raise
            raise DiskError(
                f"What was held on {self._person!r} is gone from the store, but its text is still "
                f"in {workspace.files.ledger}: {error}. {cure_for(error)} The same forget then "
                "finishes it."
            ) from error

    def _rows_of(self, person: str, under_id: str | None = None) -> Iterator[Row]:
        ids = self._lineage.ids_of(person) if under_id is None else {under_id}
        rows = self._history.rows_of_ids(ids)
        return (row for row in rows if self._lineage.person(row.target, row.change) == person)

    def _ids_of_person(self) -> set[str]:
        aliases = aliases_of(self._workspace.store, self._person)
        return self._lineage.ids_of(self._person).union(aliases)

    def _ids_of_person_alone(self) -> set[str]:
        """Without those that mean someone else today, or whose past is only someone else's."""
        others = set(every_id(without(self._workspace.store, self._person)))
        borne = self._lineage.ids_of(self._person)
        aliases = self._ids_of_person() - borne
        unused = {alias for alias in aliases if not any(self._history.rows_of_id(alias))}
        return {self._person} | ((borne | unused) - others)

    def _plan_for(self, person: str, sieve: Sieve, ids: set[str]) -> None:
        store = self._workspace.store
        for target in ids:
            self._plan.add(
                target, sieve if target == person else sieve.sparing(entry_of(store, target))
            )

    def _take_from_relatives(self, sieve: Sieve) -> None:
        """A merge that was undone has left text in the other's history, and on an absent board."""
        for relative in self._lineage.relatives(self._person):
            present = entry_of(self._workspace.store, relative)
            borrowed = self._borrowed_by(relative, sieve).sparing(present)
            self._plan_for(relative, borrowed, self._lineage.ids_of(relative))
            self._redact(relative, borrowed)

    def _borrowed_by(self, relative: str, sieve: Sieve) -> Sieve:
        """What first came to the relative through a merge or an undo, and was never told of it."""
        is_borrowed: dict[Fingerprint, bool] = {}
        for change, group in groupby(self._rows_of(relative), lambda row: row.change):
            rows = list(group)
            is_lending = bool(self._lineage.moves_in(change) or rows[0].undoes)
            for row in rows:
                brought = [*values_in(row.delta, "new"), *values_in(row.delta, "lost")]
                is_borrowed |= dict.fromkeys(sieve.caught_in(brought), is_lending)
            for row in rows:
                is_borrowed |= dict.fromkeys(sieve.caught_in(values_in(row.delta, "old")), False)
        return Sieve(mark for mark in is_borrowed if is_borrowed[mark])

    def _redact(self, person: str, sieve: Sieve) -> None:
        erased_ids = self._ids_of_person() if self._plan.ids else set()
        for target in self._lineage.ids_of(person):
            newest = entry_of(self._workspace.store, person) if target == person else None
            redaction = Redaction(sieve, newest)
            rewritten = {}
            for row in self._rows_of(person, target):
                delta = _without_marks(redaction.older(row.delta), erased_ids)
                if not _is_same(delta, row.delta):
                    rewritten[row.change] = delta
            self._history.rewrite(target, rewritten)
            self._cut_changes.update(
                change for change in rewritten if rewritten[change].get("erased")
            )

    def _delete_history(self) -> None:
        for target in self._lineage.ids_of(self._person):
            changes = {row.change for row in self._rows_of(self._person, target)}
            self._history.delete(target, changes)
            self._cut_changes |= changes

    def _times_of(self, target: str) -> list[float]:
        """Every `updated_at` that the target is known to have had."""
        stamps = [(entry_of(self._workspace.store, target) or {}).get(STAMP)]
        for row in self._history.rows_of_id(target):
            stamps += row.stamp("old"), row.stamp("new")
        return [at for stamp in stamps if (at := instant({STAMP: stamp})) is not None]

    def _board_files(self) -> list[Entries]:
        ledger = self._workspace.ledger
        held = filter(ledger.holds, self._workspace.state.board.contents)
        return [ledger.content(revision).store for revision in held]

    def _carry_out(self, store: Entries, stamps: list[str] | None = None) -> None:
        workspace, ledger, plan = self._workspace, self._workspace.ledger, self._plan
        if deleted := workspace.aside.scrub(plan.left_of, workspace.reclaimed_dir):
            workspace.remark(
                f"{deleted} unreadable set-aside file(s) could have held it, and were deleted."
            )
        self._history.mark_erased(self._cut_changes)
        for target, sieve in plan.sieves.items():
            ledger.erased_items.add(target, sieve.fingerprints, workspace.state.last_change + 1)
        ledger.set_unfinished_pull()
        ledger.learned.discard()
        workspace.note(board=workspace.state.board.after_forgetting(self._blanked))
        workspace.commit_erasure(store, stamps or [])
        self.wipe_leftovers()

    def _blanked(self, revision: str) -> str:
        ledger = self._workspace.ledger
        content = ledger.content(revision) if ledger.holds(revision) else EMPTY
        return ledger.keep(blanked(content, self._plan.left_of(content.store)))


def _is_same(one: Delta, other: Delta) -> bool:
    """As stored, where a place and its item are a list and no tuple."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _without_marks(delta: Delta, ids: set[str]) -> Delta:
    if delta.get("merged_from") in ids:
        del delta["merged_from"]
    if delta.get("merged_into") in ids:
        del delta["merged_into"]
    return delta


def _all_values(delta: Delta) -> Iterator[tuple[str, object]]:
    yield from values_in(delta, "old")
    yield from values_in(delta, "new")
    yield from values_in(delta, "lost")
    if "saved" in delta:
        yield from values_in(delta["saved"], "old")
