"""Removes a person's text from every file that the host keeps, under each id that they had."""

from ..content.aliases import aliases_of
from ..content.entry import STAMP, entry_of, instant, without_stamp
from ..content.text import lookalike_notice
from ..content.version import same
from ..disk.history import ALL
from ..disk.trouble import DISK_ERRORS, DiskError, cure_for, may_be_damage
from ..errors import RelationsError
from ..session import Session


def forget(session: Session, target_id: str) -> tuple[str, bool]:
    """The target, and whether there was any trace of it."""
    target, ledger = session.resolve(target_id), session.ledger
    if target not in session.current.store:
        _refuse_if_they_may_be_elsewhere(session, target)
    session.host_copy.discard_stale_temp()
    is_retry = ledger.state.is_forget_unfinished and ledger.stamps.has_tombstone(target)
    if _is_known(session, target):
        session.host_copy.check_replaceable()  # what is erased can't be put back
        _erase(session, target)
    elif not is_retry:
        session.notices.extend(lookalike_notice(target, session.current.store))
        if ledger.stamps.has_tombstone(target):
            session.wipe_leftovers()  # an earlier release may have been cut short before this
        return target, False
    try:
        session.wipe_leftovers()
    except DISK_ERRORS as error:
        if may_be_damage(error):
            raise
        raise DiskError(
            f"{target!r} is gone from the store, but its text is still in {session.files.ledger}: "
            f"{error}. {cure_for(error)} The same forget then finishes it."
        ) from error
    return target, True


def _refuse_if_they_may_be_elsewhere(session: Session, target: str) -> None:
    if session.ledger.unfinished_pull()[1]:
        raise RelationsError(
            f"Nothing was forgotten: the board's memory is not all here yet, and {target!r} may be "
            "in the rest. Repeat this once it has been read."
        )
    newest = next(session.history.rows_of_id(target), None)
    into = newest and newest.delta.get("merged_into")
    if into and (holder := session.resolve(into)) in session.current.store:
        raise RelationsError(
            f"Nothing was forgotten: {target!r} was merged into {holder!r}, and is no alias of it "
            f"any more. To forget that person, forget {holder!r}."
        )


def _is_known(session: Session, target: str) -> bool:
    return (
        target in session.current.store
        or any(session.history.rows_of_id(target))
        or session.aside.holds(target, session.settings.reclaimed_dir(session.settings.character))
    )


def _erase(session: Session, target: str) -> None:
    store, history = session.current.store, session.history
    # An old id may be someone else's by now. Then only its past, up to the fold, is this person's.
    pasts: dict[str, int] = {}
    for row in history.rows(target):
        pasts.setdefault(row.target, row.change)
    ids = {target, *({*pasts, *aliases_of(store, target)} - store.keys())}
    reclaimed = session.settings.reclaimed_dir(session.settings.character)
    if deleted := session.aside.scrub(ids, reclaimed):
        session.notices.append(
            f"{deleted} unreadable set-aside file(s) could have held it, and were deleted."
        )
    pasts |= dict.fromkeys(ids, ALL)
    for name in ids:
        _erase_undone_folds(session, name, ids)
        session.ledger.stamps.forget(name, _times(session, name))
    for name, last_change in pasts.items():
        history.erase(name, last_change)
    session.erase(ids)


def _erase_undone_folds(session: Session, target: str, ids: set[str]) -> None:
    """A fold that was undone has left this person's text in the other target's history."""
    store, history = session.current.store, session.history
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
            session.notices.append(
                f"The history of {other!r} held that text too, from a merge that was undone, and "
                "was erased up to there."
            )


def _times(session: Session, target: str) -> list[float]:
    """Every `updated_at` that the target is known to have had."""
    stamps = [(entry_of(session.current.store, target) or {}).get(STAMP)]
    for row in session.history.rows_of_id(target):
        stamps += row.stamp("old"), row.stamp("new")
    return [at for stamp in stamps if (at := instant({STAMP: stamp})) is not None]
