"""The reply to a read, as JSON or as a brief."""

from typing import Any

from ...recall.brief import brief_closest, brief_page
from ...recall.json_reply import as_closest, closest_read, json_closest, json_page, whole_read
from ...recall.paging import Paging, Reply
from ...settings import MAX_READ_BUDGET, Settings
from ..calls import Outcome
from ..read import Found

__all__ = ["Reply", "as_json", "brief", "closest_items", "uncut"]


def as_json(outcome: Outcome[Found], settings: Settings, budget: int, offset: int) -> Reply:
    found = outcome.value
    if found.closest is not None:
        return json_closest(found.knowledge, found.closest, outcome.notices, budget)
    paging = Paging(budget, offset, settings.read_budget, found.is_narrowed)
    return json_page(found.knowledge, found.stores, outcome.notices, paging)


def brief(outcome: Outcome[Found], settings: Settings, budget: int, offset: int) -> Reply:
    found = outcome.value
    if found.closest is not None:
        return brief_closest(found.knowledge, found.closest, outcome.notices, budget)
    paging = Paging(budget, offset, settings.read_budget, found.is_narrowed)
    tells_endings = found.search.asks_for_endings
    return brief_page(
        found.knowledge, found.stores, outcome.notices, paging, tells_endings=tells_endings
    )


def uncut(found: Found) -> dict[str, Any]:
    """The content of the JSON reply, however large."""
    if found.closest is None:
        return whole_read(found.knowledge, found.stores, MAX_READ_BUDGET)
    return closest_read(found.knowledge, found.closest, MAX_READ_BUDGET)


def closest_items(found: Found) -> list[dict[str, Any]]:
    return [as_closest(found.knowledge, item) for item in found.closest or []]
