"""Removes a person's text from every file that the host keeps, under each id that they had."""

from ..disk.history import ALL
from ..disk.trouble import DISK_ERRORS, DiskError, cure_for, may_be_damage
from ..disk.workspace import Workspace
from ..errors import RelationsError
from ..memory.aliases import aliases_of
from ..memory.entry import STAMP, entry_of, instant, without_stamp
from ..memory.text import lookalike_notice
from ..memory.version import same


def forget(workspace: Workspace, target_id: str) -> tuple[str, bool]:
    """The target, and whether there was any trace of it."""
    target, ledger = workspace.resolve(target_id), workspace.ledger
    if target not in workspace.store:
        _refuse_if_they_may_be_elsewhere(workspace, target)
    workspace.host_copy.discard_stale_temp()
    is_retry = ledger.state.is_forget_unfinished and ledger.stamps.has_tombstone(target)
    if _is_known(workspace, target):
        workspace.host_copy.check_replaceable()  # what is erased can't be put back
        _erase(workspace, target)
    elif not is_retry:
        workspace.remark(*lookalike_notice(target, workspace.store))
        if ledger.stamps.has_tombstone(target):
            workspace.wipe_leftovers()  # an earlier release may have been cut short before this
        return target, False
    try:
        workspace.wipe_leftovers()
    except DISK_ERRORS as error:
        if may_be_damage(error):
            raise
        raise DiskError(
            f"{target!r} is gone from the store, but its text is still in "
            f"{workspace.files.ledger}: {error}. {cure_for(error)} The same forget then "
            "finishes it."
        ) from error
    return target, True


def _refuse_if_they_may_be_elsewhere(workspace: Workspace, target: str) -> None:
    if workspace.ledger.unfinished_pull()[1]:
        raise RelationsError(
            f"Nothing was forgotten: the board's memory is not all here yet, and {target!r} may be "
            "in the rest. Repeat this once it has been read."
        )
    newest = next(workspace.history.rows_of_id(target), None)
    into = newest and newest.delta.get("merged_into")
    if into and (holder := workspace.resolve(into)) in workspace.store:
        raise RelationsError(
            f"Nothing was forgotten: {target!r} was merged into {holder!r}, and is no alias of it "
            f"any more. To forget that person, forget {holder!r}."
        )


def _is_known(workspace: Workspace, target: str) -> bool:
    return (
        target in workspace.store
        or any(workspace.history.rows_of_id(target))
        or workspace.aside.holds(
            target, workspace.settings.reclaimed_dir(workspace.settings.character)
        )
    )


def _erase(workspace: Workspace, target: str) -> None:
    store, history = workspace.store, workspace.history
    # An old id may be someone else's by now. Then only its past, up to the fold, is this person's.
    pasts: dict[str, int] = {}
    for row in history.rows(target):
        pasts.setdefault(row.target, row.change)
    ids = {target, *({*pasts, *aliases_of(store, target)} - store.keys())}
    reclaimed = workspace.settings.reclaimed_dir(workspace.settings.character)
    if deleted := workspace.aside.scrub(ids, reclaimed):
        workspace.remark(
            f"{deleted} unreadable set-aside file(s) could have held it, and were deleted."
        )
    pasts |= dict.fromkeys(ids, ALL)
    for name in ids:
        _erase_undone_folds(workspace, name, ids)
        workspace.ledger.stamps.forget(name, _times(workspace, name))
    for name, last_change in pasts.items():
        history.erase(name, last_change)
    workspace.erase(ids)


def _erase_undone_folds(workspace: Workspace, target: str, ids: set[str]) -> None:
    """A fold that was undone has left this person's text in the other target's history."""
    store, history = workspace.store, workspace.history
    rows = list(history.rows_of_id(target))
    undos = {row.change for row in rows if row.undoes}
    first_folds = {r.delta["merged_into"]: r.change for r in rows if "merged_into" in r.delta}
    for other in first_folds.keys() - ids:
        last_undo, after, before = 0, entry_of(store, other), None
        for row, before in history.versions(store, other):
            last_undo = last_undo or (row.change if row.change in undos else 0)
            after = after if last_undo else before
            if row.change <= first_folds[other]:
                break
        if same(without_stamp(before), without_stamp(after)):
            history.erase(other, last_undo, since=first_folds[other])
        elif last_undo:  # older rows can't be run backwards across a gap that changed something
            history.erase(other, last_undo)
            workspace.remark(
                f"The history of {other!r} held that text too, from a merge that was undone, and "
                "was erased up to there."
            )


def _times(workspace: Workspace, target: str) -> list[float]:
    """Every `updated_at` that the target is known to have had."""
    stamps = [(entry_of(workspace.store, target) or {}).get(STAMP)]
    for row in workspace.history.rows_of_id(target):
        stamps += row.stamp("old"), row.stamp("new")
    return [at for stamp in stamps if (at := instant({STAMP: stamp})) is not None]
