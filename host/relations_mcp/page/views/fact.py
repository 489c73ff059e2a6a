"""One fact with what can be done to it, and the question before it is erased."""

from typing import Any

from ...memory.entry import texts_in
from ..address import Address, NotFoundError
from ..facts import TEXTS, Fact
from ..snapshot import Home


def fact(home: Home, address: Address) -> dict[str, Any]:
    stance = home.stance(address.character, address.target)
    of_field = [fact for fact in stance.facts if fact.field == address.field]
    found = next((fact for fact in of_field if fact.key == address.key), None)
    if not found and of_field and address.field in TEXTS:
        found = of_field[0]  # as it reads now
    if not found:
        raise NotFoundError
    is_pinned = found.value in texts_in(stance.entry, "pinned")
    return {"stance": stance, "fact": found, "is_pinned": is_pinned}


def erase(home: Home, address: Address) -> dict[str, Any]:
    return {"fact": erasable(home, address)}


def erasable(home: Home, address: Address) -> Fact:
    """It may be held now, or be only in the change that the address names."""
    if address.change:
        story = home.memory(address.character).past.story(address.change)
        facts = [fact for happening in story.happenings for fact in happening.went]
    else:
        facts = home.stance(address.character, address.target).facts
    for fact in facts:
        is_theirs = not address.change or fact.target == address.target
        if is_theirs and fact.field == address.field and fact.key == address.key:
            return fact
    raise NotFoundError
