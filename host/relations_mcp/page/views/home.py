"""The first view, and what a character wakes up with."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

from ...model.entry import FACT_LISTS, as_list, texts_in
from ...model.marks import marks_of
from ...service.standing import Standing
from ..address import Address
from ..facts import Fact, facts_in
from ..pictures import SEATS
from ..snapshot import Home, Memory, Stance
from ..stories import Story

_PLANS = 6  # the others are folded away
_MOST_PLANS = 100
_NEWS = 5
_CHANGES_FOR_NEWS = 500
_BATCH = 50  # the first of them mostly has enough


class Plan(NamedTuple):
    day: date
    facts: list[Fact]  # the same plan, as each character holds it


def home(home: Home, address: Address) -> dict[str, Any]:
    boards: dict[str, list[Memory]] = {}
    for memory in home.memories.values():
        if memory.store and not memory.is_busy:
            boards.setdefault(_board_word(memory.board), []).append(memory)
    plans = _near_plans(home)
    planned = {fact.address for plan in plans[:_PLANS] for fact in plan.facts}
    news = (fact for fact in _news(home) if fact.address not in planned)
    return {
        "circles": {memory.id: _closest(memory) for memory in home.memories.values()},
        "boards": boards,
        "plans": plans[:_PLANS],
        "further_plans": plans[_PLANS:_MOST_PLANS],
        "news": list(islice(news, _NEWS)),
    }


def waking(home: Home, address: Address) -> dict[str, Any]:
    memory = home.memory(address.character)
    return {"memory": memory, "brief": home.briefs[memory.id]}


def _board_word(board: Standing | None) -> str:
    """What the template has a sentence for."""
    if not board:
        return "none"
    return "in-step" if board.is_in_step else board.trouble or "behind"


def _closest(memory: Memory) -> list[Stance]:
    others = [stance for target, stance in memory.stances.items() if target != "self"]
    return sorted(others, key=lambda stance: stance.closeness or 0, reverse=True)[:SEATS]


def _near_plans(home: Home) -> list[Plan]:
    """Those to come, and then those that have just been."""
    plans: dict[object, Plan] = {}
    for memory in home.memories.values():
        for stance in memory.stances.values():
            near = {
                name: [value for value in as_list(values) if _is_near(value, home)]
                for name, values in stance.entry.items()
            }
            for fact in facts_in(memory.id, stance.target, near):
                if fact.until:
                    sameness = home.person(memory.id, fact.target), fact.text, fact.until
                    plans.setdefault(sameness, Plan(fact.until, [])).facts.append(fact)
    return sorted(plans.values(), key=lambda p: (p.day < home.today, abs(p.day - home.today)))


def _latest_stories(home: Home) -> Iterator[Story]:
    changes = home.changes(_CHANGES_FOR_NEWS)
    for start in range(0, len(changes), _BATCH):
        yield from home.stories(changes[start : start + _BATCH])


def _news(home: Home) -> Iterator[Fact]:
    """What was learned last, and is still held."""
    seen = set()
    for story in _latest_stories(home):
        for happening in story.happenings:
            stance = home.memories[story.character].stances.get(happening.target)
            is_news = happening.kind in ("learned", "corrected") and not story.is_undo
            if stance and is_news and happening.field in FACT_LISTS:
                held = set(texts_in(stance.entry, happening.field))
                for fact in reversed(happening.came):
                    if fact.is_editable and fact.value in held and fact.address not in seen:
                        seen.add(fact.address)
                        yield fact


def _is_near(value: Any, home: Home) -> bool:
    occasion = marks_of(str(value)).occasion(home.today)
    return bool(occasion and occasion.kind == "until" and occasion.is_near(home.today))
