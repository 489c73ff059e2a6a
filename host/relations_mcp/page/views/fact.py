"""One fact with what can be done to it, and the question before it is erased."""

from dataclasses import replace
from typing import Any

from ...model.entry import FACT_LISTS, entry_of
from ..address import Address, NotFoundError
from ..erasing import digest_of, fact_at, person_of, reached_by
from ..facts import TEXTS, Fact, key_of, lists_holding, text_of
from ..snapshot import Home


def fact(home: Home, address: Address) -> dict[str, Any]:
    stance = home.stance(address.character, address.target)
    of_field = [fact for fact in stance.facts if fact.field == address.field]
    found = next((fact for fact in of_field if fact.key == address.key), None)
    if not found and of_field and address.field in TEXTS:
        found = of_field[0]  # as it reads now
    if not found:
        raise NotFoundError
    lists = lists_holding(found, stance.entry) if found.field in FACT_LISTS else []
    is_pinned = "pinned" in lists
    removed = replace(found.address, reach=key_of(lists) if is_pinned else "")
    return {"stance": stance, "fact": found, "is_pinned": is_pinned, "removed": removed}


def erase(home: Home, address: Address) -> dict[str, Any]:
    fact = fact_at(home, address)
    memory = home.memory(fact.character)
    person = person_of(home, fact, address.change)
    reached = reached_by(fact, person, entry_of(memory.store, person) or {})
    earlier = memory.past.earlier_wordings(person, text_of(fact.value))
    return {
        "fact": fact,
        "going_too": [each for each in reached if address.change or each != fact],
        "earlier": [Fact.of(fact.character, person, fact.field, text) for text in earlier],
        "subject": replace(address, reach=digest_of(reached)),
    }
