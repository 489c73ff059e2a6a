"""Where else in the household a fact's words stand: what goes with it, and what is left."""

from collections.abc import Iterable, Sequence

from ..model.audience import is_private
from ..model.fact import Fact
from ..model.household import Person
from ..model.marks import fact_key, marks_of
from ..model.profile import parts_of
from ..model.restating import Swap
from ..model.sameness import Fingerprints
from ..model.store import PRIVATE, PROFILE
from .overview import Overview
from .shared_facts import Copy


def going_with(overview: Overview, erased: Sequence[Copy]) -> list[Copy]:
    """The other facts that erasing those would reach."""
    going = []
    for character, target in dict.fromkeys((copy.character, copy.target) for copy in erased):
        person = overview.person(character, target)
        held = (copy for fact in overview.about(person).all for copy in fact.copies)
        own = [copy.fact for copy in held if copy.character == character]
        reached = reached_by((copy.fact for copy in erased if copy.character == character), own)
        going += [Copy(character, target, fact) for fact in reached]
    return [copy for copy in going if copy not in erased]


def reached_by(erased: Iterable[Fact], held: Iterable[Fact]) -> list[Fact]:
    """What holds the same words: in any list, with any last day, or as a line of a note."""
    caught = Fingerprints.of(fact.value for fact in erased)
    return [
        fact
        for fact in held
        if caught.caught_in([(fact.field, [fact.value] if fact.is_item else fact.value)])
    ]


def words_of(fact: Fact) -> str:
    """What a note would repeat of it: no mark, and no topic."""
    words = parts_of(fact.value).value if fact.field == PROFILE else marks_of(fact.value).words
    return words.strip() or str(fact.value)


def left_by(overview: Overview, person: Person, swaps: list[Swap]) -> list[Copy]:
    """A secret's words matter wherever they can be read. Words that were wrong matter only where
    they are still believed of that person."""
    hidden, wrong = set(), set()
    for old, new in swaps:
        if old and new and new.field == PRIVATE and old.field != PRIVATE:
            hidden.add(words_of(old))
        elif old and not (new and words_of(old) in new.text):
            wrong.add(words_of(old))
    held = (copy for copy in holding(overview, wrong) if copy.fact.is_held)
    believed = [copy for copy in held if person.targets.get(copy.character) == copy.target]
    return public_with(overview, hidden) + believed


def public_with(overview: Overview, secrets: Iterable[str]) -> list[Copy]:
    return [copy for copy in holding(overview, secrets) if not is_private(copy.field)]


def holding(overview: Overview, words: Iterable[str]) -> list[Copy]:
    """Each text once for each character and person: as it is held, or else in history."""
    pasts = [memory.past for memory in overview.memories.values() if memory.past]
    texts = (copy for each in words for past in pasts for copy in past.holding(each))
    found = [copy for copy in texts if copy.is_editable]
    once: dict[tuple[str, str, str], Copy] = {}
    for copy in sorted(found, key=lambda copy: not copy.fact.is_held):
        once.setdefault((copy.character, copy.target, fact_key(copy.fact.value)), copy)
    return list(once.values())
