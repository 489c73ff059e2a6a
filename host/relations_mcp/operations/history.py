from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ..disk.workspace import Workspace
from ..memory.delta import Event
from ..recall.search import closest_events, matching_event


@dataclass(frozen=True)
class Scope:
    """Which changes to look through."""

    target_id: str | None
    field: str | None
    since: float | None


@dataclass(frozen=True)
class Changes:
    events: list[Event]  # newest first
    closest: list[Event] | None = None  # only if a query matched nothing in full


def history(
    workspace: Workspace, scope: Scope, query: str, offset: int, limit: int | None
) -> Changes:
    events = _events(workspace, scope)
    if query.strip():
        events = filter(None, (matching_event(event, query) for event in events))
    found = list(islice(events, offset, None if limit is None else offset + limit))
    if found or offset or not query.strip():
        return Changes(found)
    return Changes([], closest_events(list(_events(workspace, scope)), query)[:limit])


def _events(workspace: Workspace, scope: Scope) -> Iterator[Event]:
    target = workspace.resolve(scope.target_id) if scope.target_id else None
    for row in workspace.history.rows(target):
        if scope.since is None or row.at >= scope.since:
            yield from (e for e in row.events() if not scope.field or e.get("field") == scope.field)
