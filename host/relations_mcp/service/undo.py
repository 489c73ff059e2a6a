"""Undo is a merge: from the version after a change towards the one before, the present winning.

Everything that can refuse it comes before the one commit, so it happens whole or not at all.
"""

from ..model.change import Row
from ..model.delta import Event
from ..model.errors import RefusalError
from ..model.fingerprints import Sieve, fingerprints_of
from ..model.lineage import Lineage, Move
from ..model.text import listing
from ..model.version import Entries, same
from .person import Person
from .reverter import Reverter
from .workspace import Workspace


def undo(workspace: Workspace, change: int | None) -> tuple[int, list[Event]]:
    """Returns the id of the change undone, and what undoing it did."""
    change = _last_own_change(workspace) if change is None else change
    rows = _rows_of(workspace, change)
    lineage = workspace.history.lineage()
    _check_moves(workspace.store, lineage, change)
    store, overtaken = Reverter(workspace, lineage).store_without(rows)
    _check_rejoined(workspace.store, store, lineage, change)
    if not lineage.moves_in(change):
        _check_gives_no_loan(workspace, store, lineage, change)
    current = workspace.store
    if same(store, current):
        raise RefusalError(
            "nothing-to-undo",
            f"Change {change} was not undone: later changes have replaced or undone all of it.",
        )
    touched = [target for target, entry in store.items() if not same(current.get(target), entry)]
    own = workspace.commit(store, stamps=touched, undoes=change)
    if overtaken:
        workspace.remark(f"Changed again since, and kept: {listing(overtaken)}.")
    renamings = {row.target for row in rows if not row.delta["existed"]}
    for move in lineage.moves_in(change):
        if move.holder in renamings and move.holder in store:
            workspace.remark(
                f"{move.holder!r} stays beside {move.mover!r}, with what it gained since the "
                "renaming. If they are one person, merge them."
            )
    return change, [event for row in workspace.history.rows(change=own) for event in row.events()]


def _last_own_change(workspace: Workspace) -> int:
    """Whoever asks means their own mistake, and can't know what came in from outside since."""
    for row in workspace.history.rows():
        if row.change <= workspace.state.last_change_before_forget:
            break
        is_unseen = row.source == "board" or row.change > workspace.last_change_before_call
        if not is_unseen and row.changed_a_value():
            return row.change
    if workspace.state.last_change_before_forget:
        raise RefusalError(
            "change-erased",
            "The last change was a forget, which is final. To undo an earlier one, give its id.",
        )
    raise RefusalError(
        "nothing-to-undo",
        "There is no change to undo. One from the board, or an edit that has only just been taken "
        "in, needs its id.",
    )


def _rows_of(workspace: Workspace, change: int) -> list[Row]:
    has_happened = 0 < change <= workspace.state.last_change
    rows = list(workspace.history.rows(change=change)) if has_happened else []
    if any(row.delta.get("erased") for row in rows):
        raise RefusalError(
            "change-erased",
            f"Change {change} can no longer be undone: a forget has erased a part of it.",
        )
    if not rows and has_happened:
        raise RefusalError(
            "change-erased",
            f"History holds no change {change} any more, so it can no longer be undone: a forget "
            "has erased it, or it is too old.",
        )
    if not rows:
        text = f"History holds no change {change}. Look its id up there."
        raise RefusalError("no-such-change", text)
    return rows


def _check_moves(store: Entries, lineage: Lineage, change: int) -> None:
    """A merge is taken apart only where it would give back just the two who went into it."""
    if later := lineage.standing_after(change):
        if later.undoes == change:
            text = f"Change {change} was not undone: change {later.change} has undone it already."
            raise RefusalError("nothing-to-undo", text)
        raise RefusalError(
            "later-merge",
            f"Change {change} was not undone: change {later.change} has {_in_words(later)} since. "
            f"Undo change {later.change} first.",
            change=later.change,
        )
    for move in lineage.moves_in(change):
        if move.way == "in" and move.mover in store:
            raise RefusalError(
                "id-taken",
                f"Change {change} was not undone: {move.mover!r} is the id of another target by "
                "now.",
                id=move.mover,
                holders=[move.mover],
            )


def _check_rejoined(before: Entries, after: Entries, lineage: Lineage, change: int) -> None:
    """Redoing a merge takes only what came out of it, and must leave nobody half merged."""
    for move in lineage.moves_in(change):
        if move.way == "out" and (move.mover in after or move.mover not in before):
            raise RefusalError(
                "id-taken",
                f"Change {change} was not undone: {move.mover!r} has changed since it was parted "
                f"from {move.holder!r}. To join the two again, merge them.",
                id=move.mover,
                holders=[move.mover],
            )


def _in_words(move: Move) -> str:
    if move.way == "in":
        return f"merged {move.mover!r} into {move.holder!r}"
    return f"parted {move.mover!r} from {move.holder!r}"


def _check_gives_no_loan(
    workspace: Workspace, store: Entries, lineage: Lineage, change: int
) -> None:
    """While two were one, a change may have taken away what has since gone back to the other."""
    for target, entry in store.items():
        if entry is workspace.store.get(target):
            continue
        person = Person(workspace, lineage, target)
        for relative in person.relatives():
            loans = person.borrowed(Sieve(fingerprints_of(relative.texts())))
            if loans.caught_in(entry.items()):
                raise RefusalError(
                    "parted-since",
                    f"Change {change} was not undone: it would give {target!r} something of "
                    f"{relative.target!r}, from the time when they were merged. Make the "
                    "correction by an update.",
                )
