"""All that the host holds on one person, under every id that they have had. It only reads."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, takewhile

from ..model.aliases import aliases_of, every_id
from ..model.change import Row
from ..model.delta import values_in
from ..model.entry import STAMP, entry_of, instant, without
from ..model.fingerprints import Fingerprint, Sieve, fingerprints_of, items_and_values
from ..model.lineage import Lineage
from ..model.version import Entries
from .workspace import Workspace


class Person:
    def __init__(self, workspace: Workspace, lineage: Lineage, target: str) -> None:
        """`target` is the id that they have today, or had last."""
        self.target = target
        self.entry = entry_of(workspace.store, target)
        self.past_ids = lineage.ids_of(target)  # those that their rows stand under
        self.ids = self.past_ids.union(aliases_of(workspace.store, target))
        self._workspace = workspace
        self._lineage = lineage

    @cached_property
    def own_ids(self) -> set[str]:
        """Without those that mean someone else today, or whose past is only someone else's."""
        history = self._workspace.history
        aliases = self.ids - self.past_ids
        without_past = {alias for alias in aliases if not any(history.rows_of_id(alias))}
        of_others = every_id(without(self._workspace.store, self.target))
        return {self.target} | (self.past_ids | without_past).difference(of_others)

    @cached_property
    def sieve(self) -> Sieve:
        """It catches every text and id of theirs."""
        return Sieve(fingerprints_of(self.texts()) | fingerprints_of(self.ids))

    def has_trace(self) -> bool:
        workspace = self._workspace
        return (
            self.entry is not None
            or any(self.rows())
            or workspace.aside.holds(self.target, workspace.reclaimed_dir)
        )

    def relatives(self) -> list["Person"]:
        """Those whom a merge has joined to them, and an undo has parted again."""
        targets = sorted(self._lineage.relatives(self.target))
        return [Person(self._workspace, self._lineage, target) for target in targets]

    def forerunners(self) -> list[str]:
        """Ids that went in the change that made theirs, holding some of the same, and are gone
        still. It may have been a renaming, or someone else."""
        births = [row.change for row in self.rows() if not row.delta["existed"]]
        found = []
        for row in self._workspace.history.rows_of_changes(births):
            is_gone = row.target != self.target and row.target not in self._workspace.store
            is_unmerged = self._lineage.person(row.target, row.change) == row.target
            if is_gone and is_unmerged and self.sieve.caught_in(values_in(row.delta, "old")):
                found.append(row.target)
        return found

    def rows(self, under_id: str | None = None) -> Iterator[Row]:
        """Newest first, and without those of anyone else who has had one of the ids."""
        rows = self._workspace.history.rows_of_ids(
            self.past_ids if under_id is None else {under_id}
        )
        return (row for row in rows if self._lineage.person(row.target, row.change) == self.target)

    def rows_after(self, change: int) -> Iterator[Row]:
        return takewhile(lambda row: row.change > change, self.rows())

    def texts(self) -> Iterator[object]:
        """Every item and other value, present or past. Some come more than once."""
        yield from items_and_values((self.entry or {}).items())
        for row in self.rows():
            yield from items_and_values(values_in(row.delta, "old"))
            yield from items_and_values(values_in(row.delta, "new"))
            yield from items_and_values(values_in(row.delta, "lost"))
            if "saved" in row.delta:
                yield from items_and_values(values_in(row.delta["saved"], "old"))
        for store in self._other_versions():
            for target in self.own_ids & store.keys():
                yield from items_and_values((entry_of(store, target) or {}).items())

    def borrowed(self, sieve: Sieve) -> Sieve:
        """Of those texts, the ones that first came to them by a merge or an undo, have left, and
        have not been told of them since they were parted."""
        is_borrowed: dict[Fingerprint, bool] = {}  # an older change has the last word
        for change, group in groupby(self.rows(), lambda row: row.change):
            rows = list(group)
            is_a_loan = bool(self._lineage.moves_in(change) or rows[0].undoes)
            for row in rows:
                brought = [*values_in(row.delta, "new"), *values_in(row.delta, "lost")]
                is_borrowed |= dict.fromkeys(sieve.caught_in(brought), is_a_loan)
            for row in rows:
                is_borrowed |= dict.fromkeys(sieve.caught_in(values_in(row.delta, "old")), False)
        borrowed = {mark for mark in is_borrowed if is_borrowed[mark]}
        own = self._told_since_parting(sieve) | fingerprints_of(self.past_ids)
        return Sieve(borrowed - own).sparing(self.entry)

    def stamps(self, under_id: str) -> list[float]:
        """Every `updated_at` that they are known to have had."""
        stamps = [(self.entry or {}).get(STAMP)] if under_id == self.target else []
        for row in self.rows(under_id):
            stamps += row.stamp("old"), row.stamp("new")
        return [at for stamp in stamps if (at := instant({STAMP: stamp})) is not None]

    def _told_since_parting(self, sieve: Sieve) -> set[Fingerprint]:
        told: set[Fingerprint] = set()
        for row in self.rows():
            if self._lineage.concerns_two(row.change):
                break
            if not row.undoes and not self._lineage.moves_in(row.change):
                carried_along = sieve.caught_in(values_in(row.delta, "old"))
                told |= sieve.caught_in(values_in(row.delta, "new")) - carried_along
        return told

    def _other_versions(self) -> Iterator[Entries]:
        """The board's file as we know it, and the set-aside files."""
        workspace, ledger = self._workspace, self._workspace.ledger
        for revision in filter(ledger.holds, workspace.state.board.contents):
            yield ledger.content(revision).store
        yield from workspace.aside.stores(workspace.reclaimed_dir)
