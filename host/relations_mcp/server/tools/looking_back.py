"""The tools for history, undo and forget."""

from ...service.relations import Relations
from ...service.replies import changes
from ..arguments import COUNT, ITEMS, TEXT, Argument
from .tool import SINCE, Tool, target_argument


def tools(owner_id: str) -> dict[str, Tool]:
    target = target_argument(owner_id)
    return {
        "get_relation_history": Tool(
            "Look back",
            "List dated changes, newest first, with old and new values. Use it to see when you "
            "learned something, how a feeling has moved, or to find a change to undo.",
            {
                "target_id": Argument(TEXT, "Only this target."),
                "field": Argument(TEXT, "Only this field, such as closeness."),
                "query": Argument(TEXT, "Only changes with all these words, or else the closest."),
                "since": Argument(TEXT, f"Only since {SINCE}"),
                "limit": Argument(COUNT, "At most so many."),
                "offset": Argument(COUNT, "How many to skip."),
            },
            _history,
            is_read_only=True,
        ),
        "undo_relation_change": Tool(
            "Undo a change",
            "Take back a mistaken change, keeping the later ones. An undo is itself a change, so "
            "undoing twice restores it; to go further back, give a change_id.",
            {
                "change_id": Argument(
                    COUNT, "From get_relation_history. Leave it out for the last change."
                )
            },
            lambda relations, change_id=0: changes.undone(relations.undo(change_id or None)),
            is_destructive=True,
            is_idempotent=False,
        ),
        "forget_relation": Tool(
            "Forget for good",
            "Erase from the memory and from its history, for good. With items, only those go, such "
            "as a password told by mistake. Without, all that you hold about the target goes, "
            "under any alias. This can't be undone. Use it only when asked to forget, never to "
            "tidy.",
            {
                "target_id": target,
                "items": Argument(
                    ITEMS,
                    "The full text of each item, note or feeling to erase, even one that was "
                    "removed or overwritten long ago. If one isn't found, nothing is erased. Leave "
                    "it out only to forget the whole person.",
                    counts_when_blank=True,
                ),
            },
            _forget,
            is_destructive=True,
        ),
    }


def _forget(relations: Relations, target_id: str, items: list[str] | None = None) -> str:
    return changes.forgotten(relations.forget(target_id, items), items)


def _history(
    relations: Relations,
    target_id: str = "",
    field: str = "",
    query: str = "",
    since: str = "",
    limit: int = 0,
    offset: int = 0,
) -> str:
    limit = min(limit or changes.HISTORY_EVENTS, changes.HISTORY_EVENTS)
    found = relations.history(target_id, field, limit + 1, query=query, since=since, offset=offset)
    return changes.history(found, offset, limit)
