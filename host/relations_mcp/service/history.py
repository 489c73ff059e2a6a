"""Looking back: history as lines, narrowed and searched."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ..model.audience import Audience
from ..model.event import HistoryLine
from ..model.notices import Notice
from ..model.store import now
from ..recall.search import closest_events, matching_event, on_unknown_id
from ..recall.since import on_future
from .household import household_of, target_for
from .workspace import Workspace


@dataclass(frozen=True)
class Scope:
    """Which changes to look through."""

    target_id: str | None
    field: str | None
    since: float | None
    audience: Audience = Audience.CONFIDANT  # no query finds what it may not see


@dataclass(frozen=True)
class Changes:
    events: list[HistoryLine]  # newest first
    closest: list[HistoryLine] | None = None  # only if a query matched nothing in full


def history(
    workspace: Workspace, scope: Scope, query: str, offset: int, limit: int | None
) -> Changes:
    workspace.notices += on_future(scope.since, now())
    if scope.target_id:
        target = _target_of(workspace, scope.target_id)
        workspace.say(*_on_target(workspace, target))
        scope = replace(scope, target_id=target)
    events = _events(workspace, scope)
    if query.strip():
        names = _names(workspace)
        events = filter(None, (matching_event(event, query, names) for event in events))
    found = list(islice(events, offset, None if limit is None else offset + limit))
    if found or offset or not query.strip():
        return Changes(found)
    return Changes([], closest_events(list(_events(workspace, scope)), query)[:limit])


def _names(workspace: Workspace) -> dict[str, str]:
    me, store = workspace.settings.character, workspace.store
    household = household_of(workspace.settings, workspace.owner, {me: store})
    return {target: household.name_of(me, target) for target in store}


def _target_of(workspace: Workspace, name: str) -> str:
    """An id that only history still has goes before a name."""
    if workspace.ledger.facts.people.bearers(name):
        return workspace.resolve(name)
    return target_for(workspace.settings, workspace.owner, workspace.store, name)


def _on_target(workspace: Workspace, target: str) -> list[Notice]:
    if workspace.ledger.facts.people.bearers(target):
        return []
    return on_unknown_id(target, Audience.ONLOOKER.store(workspace.store))


def _events(workspace: Workspace, scope: Scope) -> Iterator[HistoryLine]:
    for event in workspace.history.events(scope.target_id or None):
        if scope.since is None or event.at >= scope.since:
            for entry in reversed(event.entries):
                lines = event.lines_of(entry, scope.audience)
                yield from (line for line in lines if scope.field in (None, "", line.get("field")))
