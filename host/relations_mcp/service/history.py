from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ..model.audience import Secrets, without_private
from ..model.delta import Event
from ..model.entry import PRIVATE, now
from ..model.version import Entries
from ..recall.hints import on_unknown_id
from ..recall.recency import on_future
from ..recall.search import closest_events, matching_event
from ..storage.history import History
from .workspace import Workspace


@dataclass(frozen=True)
class Scope:
    """Which changes to look through."""

    target_id: str | None
    field: str | None
    since: float | None
    private: bool = True  # if not, such items are only counted, and no query finds them


@dataclass(frozen=True)
class Changes:
    events: list[Event]  # newest first
    closest: list[Event] | None = None  # only if a query matched nothing in full


def history(
    workspace: Workspace, scope: Scope, query: str, offset: int, limit: int | None
) -> Changes:
    workspace.notices += on_future(scope.since, now())
    if scope.target_id:
        workspace.remark(*_on_target(workspace, workspace.resolve(scope.target_id)))
    events = _events(workspace, scope)
    if query.strip():
        events = filter(None, (matching_event(event, query) for event in events))
    found = list(islice(events, offset, None if limit is None else offset + limit))
    if found or offset or not query.strip():
        return Changes(found)
    return Changes([], closest_events(list(_events(workspace, scope)), query)[:limit])


def secrets(store: Entries, past: History | None) -> Secrets:
    if not past:
        return Secrets(store, (), ())
    return Secrets(store, past.rows_mentioning(PRIVATE), past.rows_removing())


def _on_target(workspace: Workspace, target: str) -> list[str]:
    if target in workspace.store or any(workspace.history.rows_of_id(target)):
        return []
    return on_unknown_id(target, without_private(workspace.store))


def _events(workspace: Workspace, scope: Scope) -> Iterator[Event]:
    target = workspace.resolve(scope.target_id) if scope.target_id else None
    events = (
        event
        for row in workspace.history.rows(target)
        if scope.since is None or row.at >= scope.since
        for event in row.events()
        if not scope.field or event.get("field") == scope.field
    )
    if scope.private:
        return events
    return map(secrets(workspace.store, workspace.history).discreet, events)
