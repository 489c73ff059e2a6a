"""Undo is a merge: from the version after a change towards the one before, the present winning."""

from ..disk.history import ALL
from ..disk.workspace import Workspace
from ..errors import RelationsError
from ..memory.aliases import holders_by_alias
from ..memory.change import Row
from ..memory.delta import Event
from ..memory.entry import STAMP, Entry, entry_of, without_stamp
from ..memory.merge import merge_entry
from ..memory.text import listing
from ..memory.version import Entries, same


def undo(workspace: Workspace, change: int | None) -> tuple[int, list[Event]]:
    """Returns the id of the change undone, and what undoing it did."""
    change = _last_own_change(workspace) if change is None else change
    rows = list(workspace.history.rows(change=change)) if 0 < change <= ALL else []
    if not rows:
        raise RelationsError(f"History holds no change {change}. Look its id up there.")
    current = workspace.store
    store = dict(current)
    folded = {alias: t for alias, t in holders_by_alias(current).items() if alias not in current}
    overtaken = []
    for row in reversed(rows):
        overtaken += _take_back(store, _target_today(row, folded), *_around(workspace, row))
    if same(store, current):
        raise RelationsError(
            f"Change {change} was not undone: later changes have replaced or undone all of it."
        )
    touched = [target for target, entry in store.items() if current.get(target) is not entry]
    own = workspace.commit(store, stamps=touched, undoes=change)
    if overtaken:
        workspace.remark(f"Changed again since, and kept: {listing(overtaken)}.")
    for row in rows:
        if (
            (old_id := row.delta.get("merged_from"))
            and not row.delta["existed"]
            and row.target in store
        ):
            workspace.remark(
                f"{row.target!r} stays beside {old_id!r}, with what it gained since the renaming. "
                "If they are one person, merge them."
            )
    return change, [event for row in workspace.history.rows(change=own) for event in row.events()]


def _last_own_change(workspace: Workspace) -> int:
    """Whoever asks means their own mistake, and can't know what came in from outside since."""
    for row in workspace.history.rows():
        is_unseen = row.source == "board" or row.change > workspace.last_change_before_call
        if not is_unseen and row.changed_a_value():
            if row.change <= workspace.ledger.state.last_change_before_forget:
                raise RelationsError(
                    "The last change was a forget, which is final. To undo an earlier one, give "
                    "its id."
                )
            return row.change
    raise RelationsError(
        "There is no change to undo. One from the board, or an edit that has only just been taken "
        "in, needs its id."
    )


def _target_today(row: Row, folded: dict[str, str]) -> str:
    """An id that has been folded into another since must not come back as a target."""
    is_about_the_fold = not row.delta["exists"] or (row.undoes and not row.delta["existed"])
    return row.target if is_about_the_fold else folded.get(row.target, row.target)


def _around(workspace: Workspace, wanted: Row) -> tuple[Entry | None, Entry | None]:
    after = before = entry_of(workspace.store, wanted.target)
    for row, before in workspace.history.versions(workspace.store, wanted.target):
        if row.change == wanted.change:
            break
        after = before
    return before, after


def _take_back(store: Entries, target: str, before: Entry | None, after: Entry | None) -> list[str]:
    """Changes `store`. Returns the fields that a later change set, and that stay as they are."""
    present = entry_of(store, target)
    entry, conflicts = merge_entry(
        without_stamp(present), without_stamp(before), without_stamp(after), False
    )
    if not entry and (before is None or (present is None and after is not None)):
        store.pop(target, None)
    elif present is None or not same(entry, without_stamp(present)):
        # Fields keep their places, so that the board can take this as a patch.
        entry |= {STAMP: present[STAMP]} if present and STAMP in present else {}
        store[target] = {
            name: entry[name] for name in {**(present or {}), **entry} if name in entry
        }
    return [f"{target}.{name}" for name in conflicts]
