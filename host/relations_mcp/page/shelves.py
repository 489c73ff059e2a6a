"""The headings under which a person's facts stand."""

from datetime import date

from ..model.entry import FACT_LISTS, PRIVATE
from .facts import TEXTS, Fact
from .snapshot import Stance

_ORDER = ("pinned", "plans", "important", "likes", "dislikes", *TEXTS, PRIVATE, "other", "passed")


def shelves_of(stance: Stance, today: date) -> dict[str, list[Fact]]:
    """Only those that hold something. The newest come first, and of plans the nearest."""
    shelves: dict[str, list[Fact]] = {name: [] for name in _ORDER}
    for fact in reversed(stance.facts):
        shelves[_shelf(fact, today)].append(fact)
    for name in ("plans", "passed"):
        shelves[name].sort(key=lambda fact: abs((fact.until or today) - today))
    return {name: facts for name, facts in shelves.items() if facts}


def _shelf(fact: Fact, today: date) -> str:
    if fact.has_passed(today):
        return "passed"
    if fact.until and fact.field not in ("pinned", PRIVATE):
        return "plans"
    return fact.field if fact.field in (*FACT_LISTS, *TEXTS) else "other"
