"""Refuses what a page asks if it would drop something that Claude has written since."""

from datetime import date

from ..model.entry import FACT_LISTS, entry_of, now, texts_in
from ..model.errors import RefusalError
from ..model.marks import fact_key, marks_of
from ..model.update import Update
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
