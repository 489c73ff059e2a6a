"""Undo is a merge: from the version after a change towards the one before, the present winning."""

from dataclasses import dataclass

from ..content.entry import STAMP, Entry, entry_of
from ..content.merge import merge_entry
from ..content.version import Entries, same
from ..errors import RelationsError
from .history import History, Row


@dataclass(frozen=True)
class Undone:
    change: int
    store: Entries
    overtaken: list[str]  # fields that a later change set, and that stay as they are


def undo(history: History, current: Entries, change: int | None) -> Undone:
    if change is None:
        change = next((row.change for row in history.rows() if row.changed_a_value()), None)
        if change is None:
            raise RelationsError("There is no change to undo.")
        if history.predates_a_forget(change):
            raise RelationsError(
                "The last change was a forget, which is final. To undo an earlier one, give its id."
            )
    rows = list(history.rows(change=change)) if 0 < change < 2**63 else []
    if not rows:
        raise RelationsError(f"History holds no change {change}. Look its id up there.")
    store = dict(current)
    overtaken = []
    for row in reversed(rows):
        before, after = _around(history, current, row)
        present = entry_of(current, row.target)
        stamp = {STAMP: present[STAMP]} if present and STAMP in present else {}
        entry, conflicts = merge_entry(_values(present), _values(before), _values(after), False)
        overtaken += [f"{row.target}.{name}" for name in conflicts]
        if not entry and (before is None or (present is None and after is not None)):
            store.pop(row.target, None)
        elif present is None or not same(entry, _values(present)):
            # Fields keep their places, so that the board can take this as a patch.
            entry |= stamp
            store[row.target] = {
                name: entry[name] for name in {**(present or {}), **entry} if name in entry
            }
    if same(store, current):
        raise RelationsError(
            f"Change {change} was not undone: later changes have replaced or undone all of it."
        )
    return Undone(change, store, overtaken)


def _around(history: History, current: Entries, wanted: Row) -> tuple[Entry | None, Entry | None]:
    after = before = entry_of(current, wanted.target)
    for row, before in history.versions(current, wanted.target):
        if row.change == wanted.change:
            break
        after = before
    return before, after


def _values(entry: Entry | None) -> Entry:
    return {name: value for name, value in (entry or {}).items() if name != STAMP}
