"""Works out the store that undoing a change would give. It commits nothing."""

from itertools import takewhile

from ..disk.workspace import Workspace
from ..memory.change import Row
from ..memory.discretion import with_secrets_kept
from ..memory.entry import Entry, entry_of
from ..memory.lineage import Lineage, Move
from ..memory.reversal import handed_back, taken_back
from ..memory.version import Entries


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
        crossings = [(merge, undo) for merge in merges for undo in self._undos_across(merge)]
        for merge, undo in crossings:
            self._go(merge.holder, *self._around(undo))

        overtaken = []
        befores = {}
        for row in reversed(rows):
            target = row.target if row.target in moved else self._lineage.person(row.target, change)
            before, after = self._around(row)
            befores[target] = before
            kept = self._go(target, before, after, is_a_merge=target in moved)
            overtaken += [f"{target}.{name}" for name in kept]

        for merge, undo in reversed(crossings):
            self._undo_anew(undo, merge)
        store = self._store
        for merge in merges:
            if merge.holder in befores:
                store = handed_back(store, merge.mover, merge.holder, befores[merge.holder])
        return with_secrets_kept(self._workspace.store, store), overtaken

    def _undos_across(self, merge: Move) -> list[Row]:
        """Newest first: those since the merge that undid, or redid, an earlier change to the one
        who went."""
        rows = self._workspace.history.rows(merge.holder)
        later = takewhile(lambda row: row.change > merge.change, rows)
        undos = [row for row in later if row.undoes and not self._lineage.moves_in(row.change)]
        return [
            undo
            for undo in undos
            if any(self._whose(row, merge) == merge.mover for row in self._origin(undo, merge)[0])
        ]

    def _undo_anew(self, undo: Row, merge: Move) -> None:
        rows, is_a_redo = self._origin(undo, merge)
        for row in rows:
            if (target := self._whose(row, merge)) in (merge.mover, merge.holder):
                before, after = self._around(row)
                to, start = (after, before) if is_a_redo else (before, after)
                self._go(target, to or {}, start)  # even with nothing left, they are parted

    def _origin(self, undo: Row, merge: Move) -> tuple[list[Row], bool]:
        """The rows of the change before the merge that a chain of undos leads back to, if it does,
        and whether this one put that change back."""
        rows = [undo]
        is_a_redo = True
        while rows and rows[0].change > merge.change:
            undone = rows[0].undoes
            rows = list(self._workspace.history.rows(change=undone)) if undone else []
            is_a_redo = not is_a_redo
        return rows, is_a_redo

    def _whose(self, row: Row, merge: Move) -> str:
        return self._lineage.person(row.target, row.change, before=merge.change)

    def _go(
        self, target: str, to: Entry | None, start: Entry | None, is_a_merge: bool = False
    ) -> list[str]:
        """Changes the entry as from one version to the other, the present winning. Returns the
        fields in which it has won."""
        present = entry_of(self._store, target)
        entry, kept = taken_back(present, to, start, is_a_merge)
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
