"""What happened, by day: in the whole home, to one character, or about one person."""

from itertools import groupby
from typing import Any

from ...storage.history import ALL
from ..address import Address
from ..paging import Page
from ..snapshot import Home

_CHANGES = 30


def history(home: Home, address: Address) -> dict[str, Any]:
    most = _CHANGES + 1  # one more shows that there is a next page
    if address.character:
        before = address.oldest_told.get(address.character, ALL)
        changes = home.memory(address.character).past.changes(most, before, address.target or None)
    else:
        changes = home.changes(most, address.oldest_told)
    shown = changes[:_CHANGES]
    latest = Address("history", address.character, address.target)
    earlier = address.after({character: number for _, character, number in shown})
    page = Page(shown, latest if address.page else None, earlier if changes[_CHANGES:] else None)
    by_day = groupby(home.stories(page.items), lambda story: story.moment.date())
    return {"page": page, "days": [(day, list(of_day)) for day, of_day in by_day]}
