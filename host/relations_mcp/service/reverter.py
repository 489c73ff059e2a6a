"""Works out the store that undoing a change would give. It commits nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model.change import Row
from ..model.discretion import with_secrets_kept
from ..model.entry import Entry, entry_of
from ..model.lineage import Lineage, Move
from ..model.version import Entries
from .person import Person
from .reversal import handed_back, taken_back
from .workspace import Workspace


class _Crossing(NamedTuple):
    """An undo, made while two were one, of a change from before their merge."""

    merge: Move
    undo: Row
    older: list[Row]  # of the change that its chain of undos leads back to
    is_a_redo: bool  # it put that change back


class Reverter:
    """For one use."""

    def __init__(self, workspace: Workspace, lineage: Lineage) -> None:
        self._workspace = workspace
        self._lineage = lineage
        self._store = dict(workspace.store)

    def store_without(self, rows: list[Row]) -> tuple[Entries, list[str]]:
        """Also returns the fields that a later change set, and that stay as they are."""
        change = rows[0].change
        moves = self._lineage.moves_in(change)
        moved = {name for move in moves for name in (move.mover, move.holder)}
        merges = [move for move in moves if move.way == "in"]

        # An older change that was undone while two were one is done again first. Once they are
        # apart, it is undone anew, on the one whom it was about.
        crossings = [crossing for merge in merges for crossing in self._crossings(merge)]
        for crossing in crossings:
            before, after = self._around(crossing.undo)
            self._change(crossing.merge.holder, start=after, end=before)

        overtaken = []
        befores = {}
        for row in reversed(rows):
            target = row.target if row.target in moved else self._lineage.person(row.target, change)
            before, after = self._around(row)
            befores[target] = before
            kept = self._change(target, start=after, end=before, is_a_merge=target in moved)
            overtaken += [f"{target}.{name}" for name in kept]

        for crossing in reversed(crossings):
            self._undo_anew(crossing)
        store = self._store
        for merge in merges:
            if merge.holder in befores:
                store = handed_back(store, merge.mover, merge.holder, befores[merge.holder])
        return with_secrets_kept(self._workspace.store, store), overtaken

    def _crossings(self, merge: Move) -> Iterator[_Crossing]:
        """Newest first, and only those that reached a change to the one who went."""
        holder = Person(self._workspace, self._lineage, merge.holder)
        for row in holder.rows_after(merge.change):
            if row.undoes and not self._lineage.moves_in(row.change):
                crossing = self._traced(row, merge)
                if any(self._whose(older, merge) == merge.mover for older in crossing.older):
                    yield crossing

    def _traced(self, undo: Row, merge: Move) -> _Crossing:
        """It has no older rows if the chain ends after the merge."""
        rows = [undo]
        steps = 0
        while rows and rows[0].change > merge.change:
            undone = rows[0].undoes
            rows = list(self._workspace.history.rows(change=undone)) if undone else []
            steps += 1
        return _Crossing(merge, undo, rows, is_a_redo=steps % 2 == 0)

    def _undo_anew(self, crossing: _Crossing) -> None:
        merge = crossing.merge
        for row in crossing.older:
            target = self._whose(row, merge)
            if target in (merge.mover, merge.holder):
                before, after = self._around(row)
                start, end = (before, after) if crossing.is_a_redo else (after, before)
                self._change(target, start, end or {})  # even with nothing left, they are parted

    def _whose(self, row: Row, merge: Move) -> str:
        return self._lineage.person(row.target, row.change, before=merge.change)

    def _change(
        self, target: str, start: Entry | None, end: Entry | None, is_a_merge: bool = False
    ) -> list[str]:
        """Changes the entry as from one version to the other, the present winning. Returns the
        fields in which it has won."""
        present = entry_of(self._store, target)
        entry, kept = taken_back(present, end, start, is_a_merge)
        if entry is None:
            self._store.pop(target, None)
        elif entry is not present:
            self._store[target] = entry
        return kept

    def _around(self, wanted: Row) -> tuple[Entry | None, Entry | None]:
        """The entry before that row, and after it."""
        store = self._workspace.store
        after = before = entry_of(store, wanted.target)
        for row, before in self._workspace.history.versions(store, wanted.target):
            if row.change == wanted.change:
                break
            after = before
        return before, after
