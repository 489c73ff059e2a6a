"""What happened, by day: in the whole home, to one character, or about one person."""

from itertools import groupby
from typing import Any

from ..address import Address
from ..paging import page_at
from ..snapshot import Home

_CHANGES = 30


def history(home: Home, address: Address) -> dict[str, Any]:
    most = (address.page + 1) * _CHANGES + 1  # one more shows that there is a next page
    if address.character:
        changes = home.memory(address.character).past.changes(most, address.target or None)
    else:
        changes = home.changes(most)
    page = page_at(address, changes, _CHANGES)
    by_day = groupby(home.stories(page.items), lambda story: story.moment.date())
    return {"page": page, "days": [(day, list(of_day)) for day, of_day in by_day]}
