"""Undo inverts an event by the ids of its facts, so whatever has been written since stays.

Everything that can refuse it comes before the one commit, so it happens whole or not at all.
"""

from ..model.errors import RefusalError
from ..model.event import Event, Merge
from ..model.text import listing
from .inversion import Inversion
from .workspace import Workspace


def undo(workspace: Workspace, change: int | None) -> Event:
    """Returns the undo's own event."""
    event = _event(workspace, _last_change(workspace) if change is None else change)
    _check_merges(workspace, event)
    inversion = Inversion(workspace.ledger, event)
    own = workspace.commit(inversion.as_change(workspace.store))
    if not own:
        raise RefusalError(
            "nothing-to-undo",
            f"Change {event.change} was not undone: later changes have replaced or undone all of "
            "it.",
        )
    if inversion.overtaken:
        workspace.remark(f"Changed again since, and kept: {listing(sorted(inversion.overtaken))}.")
    for entry in event.entries:
        if entry.merged_from and not entry.existed and entry.target in workspace.store:
            workspace.remark(
                f"{entry.target!r} stays beside {entry.merged_from!r}, with what it gained since "
                "the renaming. If they are one person, merge them."
            )
    return own


def _last_change(workspace: Workspace) -> int:
    """Whoever asks means their own mistake, and can't know what came in from outside since."""
    since_forget = workspace.history.events_after(workspace.state.last_change_before_forget)
    events = (event for event in since_forget if event.changed_a_value)
    for event in events:
        if workspace.source == "Claude" and event.source != "Claude":
            own = next((other.change for other in events if other.source == "Claude"), None)
            cure = f" To undo your own last one, give change_id={own}." if own else ""
            raise RefusalError(
                "not-yours",
                f"Nothing was undone: the last change, {event.change}, is not yours. Its source is "
                f"{event.source!r}.{cure}",
            )
        if event.source != "board" and event.change <= workspace.last_change_before_call:
            return event.change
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


def _event(workspace: Workspace, change: int) -> Event:
    if not 0 < change <= workspace.state.last_change:
        text = f"History holds no change {change}. Look its id up there."
        raise RefusalError("no-such-change", text)
    event = workspace.history.event(change)
    if not event:
        raise RefusalError(
            "change-erased",
            f"History holds no change {change} any more, so it can no longer be undone: a forget "
            "has erased it, or it is too old.",
        )
    if event.is_erased:
        raise RefusalError(
            "change-erased",
            f"Change {change} can no longer be undone: a forget has erased a part of it.",
        )
    return event


def _check_merges(workspace: Workspace, event: Event) -> None:
    """A merge is taken apart only where it would give back just the two who went into it."""
    history = workspace.history
    involved = {p for merge in history.merges(event.change) for p in (merge.mover, merge.holder)}
    standing: dict[int, Merge] = {}  # by change
    for merge in history.merges():
        if merge.change > event.change and involved & {merge.mover, merge.holder}:
            standing[merge.change] = merge
    for change in sorted(standing, reverse=True):
        undone = history.undoes(change) or 0
        if change in standing and undone in standing:  # the two cancel out
            del standing[undone], standing[change]
    if not standing:
        return
    last = standing[max(standing)]
    if history.undoes(last.change) == event.change:
        text = f"Change {event.change} was not undone: change {last.change} has undone it already."
        raise RefusalError("nothing-to-undo", text)
    people = workspace.ledger.facts.people
    mover, holder = people[last.mover].name, people[last.holder].name
    what = f"parted {mover!r} from" if last.is_parting else f"merged {mover!r} into"
    raise RefusalError(
        "later-merge",
        f"Change {event.change} was not undone: change {last.change} has {what} {holder!r} since. "
        f"Undo change {last.change} first.",
        change=last.change,
    )
