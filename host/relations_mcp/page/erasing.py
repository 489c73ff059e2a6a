"""What erasing a fact will reach, as the question shows it. The answer holds for just that."""

from ..model.entry import Entry
from ..model.fingerprints import Fingerprints, fingerprints_of
from .address import Address, NotFoundError
from .facts import Fact, facts_in, key_of
from .snapshot import Home


def fact_at(home: Home, address: Address) -> Fact:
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


def person_of(home: Home, fact: Fact, change: int) -> str:
    """Today's id of whoever the fact is about, or was in that change."""
    person = home.memory(fact.character).past.person(fact.target, change)
    return home.id_today(fact.character, person)


def reached_by(fact: Fact, target: str, entry: Entry) -> list[Fact]:
    """What the entry holds in the same words: in any list, with any last day, or as a line."""
    sieve = Fingerprints(fingerprints_of([fact.value]))
    held = facts_in(fact.character, target, entry)
    return [each for each in held if sieve.caught_in([(each.field, _as_stored(each, entry))])]


def digest_of(facts: list[Fact]) -> str:
    return key_of([(fact.field, fact.value) for fact in facts])


def _as_stored(fact: Fact, entry: Entry) -> object:
    """The sieve takes an item of a list whole, and any other text line by line."""
    return [fact.value] if isinstance(entry[fact.field], list) else fact.value
