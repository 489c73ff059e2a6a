"""Undo is a merge: from the version after a change towards the one before, the present winning.

Everything that can refuse it comes before the one commit, so it happens whole or not at all.
"""

from ..disk.workspace import Workspace
from ..errors import RefusalError
from ..memory.change import Row
from ..memory.delta import Event
from ..memory.discretion import with_secrets_kept
from ..memory.entry import Entry, entry_of
from ..memory.lineage import Lineage, Move
from ..memory.reversal import handed_back, taken_back
from ..memory.text import listing
from ..memory.version import Entries, same


def undo(workspace: Workspace, change: int | None) -> tuple[int, list[Event]]:
    """Returns the id of the change undone, and what undoing it did."""
    change = _last_own_change(workspace) if change is None else change
    rows = _rows_of(workspace, change)
    lineage = workspace.history.lineage()
    _check_moves(workspace.store, lineage, change)
    store, overtaken = _store_without(workspace, rows, lineage)
    _check_rejoined(workspace.store, store, lineage, change)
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


def _store_without(
    workspace: Workspace, rows: list[Row], lineage: Lineage
) -> tuple[Entries, list[str]]:
    """Also returns the fields that a later change set, and that stay as they are."""
    change = rows[0].change
    moves = lineage.moves_in(change)
    moved = {name for move in moves for name in (move.mover, move.holder)}
    store = dict(workspace.store)
    overtaken = []
    befores = {}
    for row in reversed(rows):
        target = row.target if row.target in moved else lineage.person(row.target, change)
        before, after = _around(workspace, row)
        befores[target] = before
        entry, kept = taken_back(entry_of(store, target), before, after, target in moved)
        overtaken += [f"{target}.{name}" for name in kept]
        if entry is None:
            store.pop(target, None)
        elif entry is not entry_of(store, target):
            store[target] = entry
    for move in moves:
        if move.way == "in" and move.holder in befores:
            store = handed_back(store, move.mover, move.holder, befores[move.holder])
    return with_secrets_kept(workspace.store, store), overtaken


def _around(workspace: Workspace, wanted: Row) -> tuple[Entry | None, Entry | None]:
    after = before = entry_of(workspace.store, wanted.target)
    for row, before in workspace.history.versions(workspace.store, wanted.target):
        if row.change == wanted.change:
            break
        after = before
    return before, after
