"""What may want tidying, and the merging of two spellings. It only points; the owner decides."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...model.aliases import meanings
from ...model.entry import FACT_LISTS
from ...model.spellings import KnownTargets, Spellings
from ...recall.similar import Similar
from ...recall.terms import worded
from ..address import Address
from ..facts import Fact, dropped_by_merge, key_of, text_of
from ..household import household_ids
from ..paging import page_at
from ..snapshot import Home, Memory, Stance

_SPELLINGS = 20
_PAIRS = 15
_PASSED = 20
_PEOPLE = 100


def tidy(home: Home, address: Address) -> dict[str, Any]:
    if not home.memories:
        return {"memory": None}
    memory = home.memory(address.character or next(iter(home.memories)))
    facts = [fact for stance in memory.stances.values() for fact in stance.facts]
    passed = [fact for fact in facts if fact.has_passed(home.today)]
    passed.sort(key=lambda fact: fact.until or home.today)
    pairs = page_at(address, _pairs(memory, home), _PAIRS)
    passed_page = page_at(address, passed, _PASSED)
    return {
        "memory": memory,
        "spellings": _spellings(memory, home)[:_SPELLINGS],
        "pairs": pairs.items,
        "passed": passed_page.items,
        "page": replace(pairs, next=pairs.next or passed_page.next),
    }


def merge(home: Home, address: Address) -> dict[str, Any]:
    """First who to merge with, and then what that will do."""
    going = home.stance(address.character, address.target)
    others = [stance for stance in going.memory.stances.values() if stance is not going]
    staying = home.stance(address.character, address.other) if address.other else None
    if not staying or staying is going:
        return {"going": going, "staying": None, "page": page_at(address, others, _PEOPLE)}
    dropped = dropped_by_merge(going.entry, staying.entry)
    return {
        "going": going,
        "staying": staying,
        "dropped": {name: text_of(value) for name, value in dropped.items()},
        "subject": replace(going.address, other=staying.target, key=key_of(dropped)),
    }


def _spellings(memory: Memory, home: Home) -> list[tuple[Stance, Stance]]:
    """In each pair the one that is less known comes first, to be merged into the other."""
    known = KnownTargets(memory.store)
    stances = memory.stances
    pairs = {}
    for target in stances:
        for other in known.spelt_like(target):
            lesser, greater = sorted((stances[target], stances[other]), key=_weight)
            pairs[frozenset((target, other))] = lesser, greater
    for named, proper in _namesakes(memory, home):
        pairs[frozenset((named, proper))] = stances[named], stances[proper]
    return list(pairs.values())


def _namesakes(memory: Memory, home: Home) -> Iterator[tuple[str, str]]:
    """A target that bears the name of one of the household, and that one's own entry."""
    targets = Spellings(memory.store)
    for name, its_id in household_ids(home, memory.id).items():
        for proper in meanings(memory.store, its_id, memory.owner.id):
            for named in (name, *targets.of(name)):
                if named in memory.store and named not in (proper, "self"):
                    yield named, proper


def _weight(stance: Stance) -> tuple[bool, int]:
    return stance.target in ("self", stance.memory.owner_target), len(stance.facts)


def _pairs(memory: Memory, home: Home) -> Iterator[tuple[Fact, Fact]]:
    """An older fact and a newer one that may repeat or outdate it."""
    for stance in memory.stances.values():
        facts = _oldest_first(stance, home)
        similar = Similar(worded([fact.value for fact in facts]))
        for place in reversed(range(len(facts))):
            newer = facts[place]
            for older in (facts[other] for other in similar.older(place)):
                if not _is_its_pin(older, newer):
                    yield older, newer
                    break


def _oldest_first(stance: Stance, home: Home) -> list[Fact]:
    facts = [
        fact
        for fact in stance.facts
        if fact.field in FACT_LISTS and fact.is_editable and not fact.has_passed(home.today)
    ]
    held = stance.memory.facts
    return sorted(facts, key=lambda fact: held.of(fact.target, fact.field, fact.value).change)


def _is_its_pin(one: Fact, other: Fact) -> bool:
    return one.value == other.value and "pinned" in (one.field, other.field)
