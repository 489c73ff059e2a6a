"""Each view picks from the snapshot what the template of its name shows."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..address import Address
from ..snapshot import Home
from . import fact, history, home, people, search, tidy


class View(NamedTuple):
    show: Callable[[Home, Address], dict[str, Any]]
    tab: str  # the view whose tab it belongs under


BY_NAME = {
    "": View(home.home, ""),
    "waking": View(home.waking, ""),
    "people": View(people.people, "people"),
    "person": View(people.person, "people"),
    "facts": View(people.facts, "people"),
    "fact": View(fact.fact, "people"),
    "erase": View(fact.erase, "people"),
    "merge": View(tidy.merge, "tidy"),
    "history": View(history.history, "history"),
    "tidy": View(tidy.tidy, "tidy"),
    "search": View(search.search, "search"),
}
