"""Refuses what a page asks if it would drop something that Claude has written since."""

from collections.abc import Hashable, Iterable
from datetime import date
from itertools import groupby
from typing import Any

from ..model.change import Row
from ..model.delta import identity, values_in
from ..model.entry import FACT_LISTS, STAMP, as_list, entry_of, now, texts_in
from ..model.errors import RefusalError
from ..model.marks import fact_key, marks_of
from ..model.update import Update
from ..service.person import Person
from ..service.workspace import Workspace


def stale() -> RefusalError:
    return RefusalError("stale", "That has changed since the page was shown.")


def check_moves_no_plan(update: Update, workspace: Workspace) -> None:
    """A plan gives its day to a fact with the same words, which Claude may have written since."""
    entry = entry_of(workspace.store, workspace.resolve(update.target_id)) or {}
    today = date.fromtimestamp(now())
    held = [item for name in FACT_LISTS for item in texts_in(entry, name)]
    for item in update.facts:
        day = update.last_day or marks_of(item).until
        for other in held:
            until = marks_of(other).until
            has_passed = until and until < today
            is_moved = day and until != day and not has_passed
            if is_moved and other not in update.remove and fact_key(other) == fact_key(item):
                raise RefusalError("other-until", "That is held with another last day, or none.")


def check_undo_drops_nothing_newer(workspace: Workspace, change: int) -> None:
    """An undo goes by values, and can't tell one that Claude has dropped and written again."""
    lineage = workspace.history.lineage()
    for row in list(workspace.history.rows(change=change)):
        person = Person(workspace, lineage, lineage.person(row.target, change))
        at_stake = _written_in([row]) & _values((person.entry or {}).items())
        new_writing = (later for later in person.rows_after(change) if not later.undoes)
        for _, together in groupby(new_writing, lambda later: later.change):
            if at_stake & _written_in(list(together)):
                raise RefusalError("written-again", "Some of that has been written again since.")


def _written_in(rows: list[Row]) -> set[tuple[str, Hashable]]:
    """Not what only changed places, in a list or by a merge."""
    came = _values(field for row in rows for field in values_in(row.delta, "new"))
    went = _values(field for row in rows for field in values_in(row.delta, "old"))
    return came - went


def _values(fields: Iterable[tuple[str, Any]]) -> set[tuple[str, Hashable]]:
    fields = ((name, value) for name, value in fields if name != STAMP)
    return {(name, identity(item)) for name, value in fields for item in as_list(value)}
