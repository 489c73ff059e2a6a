"""A memory that has come by board alone, without what the other computer keeps beside it."""

from ..model.notices import Command, Notice
from .workspace import Workspace


def tell_of_move(workspace: Workspace, *, is_a_read: bool) -> None:
    """Each sync says it, and the first read does so for the last time."""
    if not workspace.state.has_moved_by_board:
        return
    text = (
        "This memory came from the board alone, without its history and the days on which things "
        "were learned. If another computer has them, the owner can move everything, best before "
        "anything new is learned: run `relations backup FILE` there, and here "
    )
    workspace.notices.append(Notice(text, Command("relations restore FILE"), "."))
    workspace.note(has_moved_by_board=not is_a_read)
