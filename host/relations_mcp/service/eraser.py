"""The one eraser. It takes a person, or some of their items, out of all that the host keeps.

Set-aside files go first, each by itself. Then the history, the tombstones, the copies of the
board's file and the store change in one commit. Last, the ledger is rewritten without its free
pages. So a kill leaves the memory whole, or erased with only that last step to do.
"""

from ..model.blanking import blanked
from ..model.entry import entry_of, without
from ..model.fingerprints import Sieve, fingerprints_of
from ..model.redaction import Redaction
from ..model.version import EMPTY, Entries
from ..storage.trouble import DISK_ERRORS, DiskError, cure_for, may_be_damage
from .person import Person
from .workspace import Workspace


class Eraser:
    """For one use."""

    def __init__(self, workspace: Workspace, person: Person) -> None:
        self._workspace = workspace
        self._person = person
        self._gone_ids: set[str] = set()  # whose entries go whole
        self._sieves: dict[str, Sieve] = {}  # for the entries under other ids
        self._cut_changes: set[int] = set()

    def erase_person(self) -> None:
        workspace, person = self._workspace, self._person
        workspace.host_copy.check_replaceable()  # what is erased can't be put back
        self._gone_ids = person.own_ids
        self._plan(person.sieve)
        for target in person.own_ids:
            workspace.ledger.stamps.forget(target, person.stamps(target))
        for target in person.past_ids:
            changes = {row.change for row in person.rows(target)}
            workspace.history.delete(target, changes)
            self._cut_changes |= changes
        self._carry_out(without(workspace.store, person.target), stamps=[])

    def erase_items(self, items: list[str]) -> None:
        workspace, person = self._workspace, self._person
        workspace.host_copy.check_replaceable()
        sieve = Sieve(fingerprints_of(items))
        self._plan(sieve)
        self._redact(person, sieve)
        # The new stamp is what shows that an editor or a board has seen the items go.
        stamps = [] if person.entry is None else [person.target]
        self._carry_out(sieve.store(workspace.store, person.target), stamps)

    def wipe_leftovers(self) -> None:
        workspace = self._workspace
        try:
            workspace.wipe_leftovers()
        except DISK_ERRORS as error:
            if may_be_damage(error):
                raise
            raise DiskError(
                f"What was held on {self._person.target!r} is gone from the store, but its text is "
                f"still in {workspace.files.ledger}: {error}. {cure_for(error)} The same forget "
                "then finishes it."
            ) from error

    def _plan(self, sieve: Sieve) -> None:
        """A merge that was undone has left text in the other's history, and on an absent board."""
        self._add_sieve(self._person, self._person.ids, sieve)
        for relative in self._person.relatives():
            borrowed = relative.borrowed(sieve)
            self._add_sieve(relative, relative.past_ids, borrowed)
            self._redact(relative, borrowed)

    def _add_sieve(self, person: Person, ids: set[str], sieve: Sieve) -> None:
        for target in ids:
            # An old id may be someone else's by now, who keeps what they hold.
            bearer = None if target == person.target else entry_of(self._workspace.store, target)
            earlier = self._sieves.get(target, Sieve(()))
            self._sieves[target] = Sieve(earlier.fingerprints | sieve.sparing(bearer).fingerprints)

    def _redact(self, person: Person, sieve: Sieve) -> None:
        for target in person.past_ids:
            newest = person.entry if target == person.target else None
            redaction = Redaction(sieve, newest)
            rewritten = {}
            for row in person.rows(target):
                if delta := redaction.older(row.delta):
                    rewritten[row.change] = delta
            self._workspace.history.rewrite(target, rewritten)
            self._cut_changes.update(n for n, delta in rewritten.items() if delta.get("erased"))

    def _carry_out(self, store: Entries, stamps: list[str]) -> None:
        workspace, ledger = self._workspace, self._workspace.ledger
        if deleted := workspace.aside.scrub(self._left_of, workspace.reclaimed_dir):
            workspace.remark(
                f"{deleted} unreadable set-aside file(s) could have held it, and were deleted."
            )
        ledger.history.mark_erased(self._cut_changes)
        for target, sieve in self._sieves.items():
            ledger.erased_items.add(target, sieve.fingerprints, workspace.state.last_change + 1)
        ledger.set_unfinished_pull()
        ledger.learned.discard()
        workspace.note(board=workspace.state.board.after_forgetting(self._blanked))
        workspace.commit_erasure(store, stamps)
        self.wipe_leftovers()

    def _left_of(self, store: Entries) -> Entries:
        store = {target: entry for target, entry in store.items() if target not in self._gone_ids}
        for target, sieve in self._sieves.items():
            store = sieve.store(store, target)
        return store

    def _blanked(self, revision: str) -> str:
        ledger = self._workspace.ledger
        content = ledger.content(revision) if ledger.holds(revision) else EMPTY
        return ledger.keep(blanked(content, self._left_of(content.store)))
