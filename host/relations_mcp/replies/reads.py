"""The reply to a read."""

from ..operations.read import Found
from ..recall.paging import Pages
from ..recall.reading import closest_reply, read_reply
from ..session import Outcome
from ..settings import Settings


def read(outcome: Outcome[Found], settings: Settings, budget: int, offset: int) -> str:
    found = outcome.value
    if found.closest is not None:
        return closest_reply(found.closest, outcome.notices, budget)
    pages = Pages(found.stores, settings.character, settings.owner_id, budget)
    return read_reply(pages, outcome.notices, offset)
