"""Claude's own search, over every character's memory."""

from collections.abc import Iterator
from typing import Any

from ...model.entry import entry_of
from ...model.text import search_key
from ...recall.search import closest, matching
from ..address import Address
from ..facts import Fact, facts_in
from ..household import names_of
from ..paging import page_at
from ..people import Person
from ..snapshot import Home

_LONGEST_QUERY = 200
_FACTS = 50
_PEOPLE = 20


def search(home: Home, address: Address) -> dict[str, Any]:
    query = address.query.strip()[:_LONGEST_QUERY]
    key = search_key(query)
    people = [person for person in home.people if key and _is_named(person, key)]
    found = list(_matches(home, query)) if key else []
    is_only_near = bool(key) and not found and not people
    return {
        "query": query,
        "longest_query": _LONGEST_QUERY,
        "people": people[:_PEOPLE],
        "count": len(found),
        "page": page_at(address, _nearest(home, query) if is_only_near else found, _FACTS),
    }


def _is_named(person: Person, key: str) -> bool:
    return any(key in search_key(name) for name in names_of(person))


def _matches(home: Home, query: str) -> Iterator[Fact]:
    for memory in home.memories.values():
        found = matching(memory.store, query)
        for target in found:
            yield from reversed(list(facts_in(memory.id, target, entry_of(found, target) or {})))


def _nearest(home: Home, query: str) -> Iterator[Fact]:
    stores = {memory.id: memory.store for memory in home.memories.values()}
    for item in closest(stores, query):
        yield from facts_in(item.character, item.target, {item.field or "": [item.value]})
