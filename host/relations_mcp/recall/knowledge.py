"""What is true today, by all that the characters of a household have been told.

Each writes only its own file, so they go out of date separately. On each topic of a person's
profile, the one that was told last has the household's word. That changes only what is shown.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from functools import cache, cached_property
from itertools import compress
from typing import NamedTuple

from ..model.audience import Audience
from ..model.fact import Fact, Facts
from ..model.household import SELF, USUAL_ID, Household, Person
from ..model.marks import Occasion, marks_of, may_have_days
from ..model.profile import Profile, Value, is_allergy, parts_of, topic_key
from ..model.store import FACT_LISTS, PROFILE, STAMP, entry_of, instant, now
from ..model.text import id_key
from .day_words import leaning
from .items import Item, as_text, items_in, items_of

_TWO_WEEKS = timedelta(14)
_NEVER_DATED = (None, STAMP, "aliases")


class Told(NamedTuple):
    """A value of a profile, and who was told."""

    character: str
    target: str
    value: Value


class Topic(NamedTuple):
    key: str  # empty for the values that name none
    current: list[Told]  # the household's word, in each character's copy. None after an ending.
    coming: list[Told]
    earlier: list[Told]  # ended, or overtaken by what another was told. The latest first.
    has_changed: bool


class Standing(Enum):
    """Of a value of a profile."""

    CHANGED = auto()  # it holds in place of another, or tells of a death
    HOLDS = auto()
    COMING = auto()
    ENDED = auto()
    IN_LIFE = auto()  # it held while they were alive


class Day(NamedTuple):
    item: Item
    occasion: Occasion
    is_remembrance: bool


class _Judged(NamedTuple):
    value: Value
    standing: Standing


class _When(NamedTuple):
    day: date
    seconds: float  # for two things of one day


class _Removed(NamedTuple):
    character: str
    fact: Fact
    at: int


class _Word(NamedTuple):
    """What one character last heard on a topic."""

    values: list[Told]  # none for an ending or a removal
    when: _When
    is_dated: bool = True  # if not, it was at some time before that


class Knowledge:
    """A read needs few of the answers, so each is worked out when it is first asked for."""

    def __init__(
        self,
        household: Household,
        facts_of: Callable[[str], Facts],
        character: str = "",
        audience: Audience = Audience.CONFIDANT,
    ) -> None:
        """`character` is the one that reads, if any."""
        self._audience = audience
        self.household = household
        self.character = character
        self.facts_of = cache(facts_of)
        self.time = datetime.fromtimestamp(now()).astimezone()
        self.today = self.time.date()
        self._news_since = datetime.combine(self.today - _TWO_WEEKS, time()).timestamp()
        self._topics: dict[Person, list[Topic]] = {}
        self._standings: dict[Person, dict[tuple[str, str], _Judged]] = {}  # by character, text

    @cached_property
    def owner(self) -> Person | None:
        """The reading character's, if anyone has an entry for them."""
        for character, targets in self.household.entries_about(self.character, USUAL_ID).items():
            if targets:
                return self.household.person(character, targets[0])
        return None

    def person(self, item: Item) -> Person:
        return self.household.person(item.character, item.target)

    def is_known(self, person: Person) -> bool:
        """To the reading character."""
        me = self.character
        return me in person.targets or person is self.owner or person.character == me

    def items_about(self, person: Person) -> Iterator[Item]:
        for character, target in person.targets.items():
            entry = entry_of(self.household.stores[character], target) or {}
            yield from items_of(character, target, entry)

    def fact(self, item: Item) -> Fact:
        return self.facts_of(item.character).of(item.target, item.field or "", item.value)

    def age(self, item: Item) -> tuple[int, int, int]:
        """Greater for the newer. Where history can't tell, lists are taken to end together."""
        fact = self.fact(item)
        return fact.learned_at, fact.change, item.place

    def is_new(self, item: Item) -> bool:
        return self.fact(item).learned_at >= self._news_since

    def learned(self, item: Item) -> str:
        """Its day, or `before` that on which history begins."""
        if day := self.fact(item).learned_on:
            return str(day)
        if self._audience is Audience.OUTSIDER:  # it may have begun with a secret
            return "before history"
        return self.facts_of(item.character).before

    def standing(self, item: Item) -> Standing | None:
        """None for what is no value of a profile."""
        return self._judged(item).standing if _is_a_value(item) else None

    def topics(self, person: Person) -> list[Topic]:
        """Of their profiles in all the stores."""
        if person not in self._topics:
            self._topics[person] = self._topics_of(person)
        return self._topics[person]

    def is_outdated(self, item: Item) -> bool:
        return self.standing(item) in (Standing.ENDED, Standing.IN_LIFE)

    def says_who(self, item: Item) -> bool:
        """Whether it is a value that says who its person is."""
        return _is_a_value(item) and self._judged(item).value.says_who

    def successors(self, item: Item) -> list[Item]:
        """For a value that has ended, those of its topic that hold."""
        if self.standing(item) is not Standing.ENDED:
            return []
        topic = topic_key(item.value)
        return self._current(self.person(item), lambda value: value.topic == topic) if topic else []

    def death_of(self, person: Person) -> list[Item]:
        """The value that says so, if they have died."""
        return self._current(person, lambda v: v.says_died) if self.has_died(person) else []

    def day(self, item: Item) -> Day | None:
        """Its next day that is not past, or else its last."""
        if item.field not in FACT_LISTS or not isinstance(item.value, str):
            return None
        occasion = may_have_days(item.value) and marks_of(item.value).occasion(self.today)
        if not occasion or self.standing(item) is Standing.ENDED:
            return None
        return Day(item, occasion, occasion.kind == "every" and self.has_died(self.person(item)))

    def days(self) -> list[Day]:
        """All that are near or still to come, the first first, in each character's copy."""
        days = filter(None, map(self.day, items_in(self.household.stores)))
        ahead = [day for day in days if not day.occasion.is_past(self.today)]
        return sorted(ahead, key=lambda day: day.occasion)

    def day_bound(self, items: Iterable[Item]) -> list[Item]:
        """Those that mean nothing without the day on which they were told: "dentist tomorrow"."""
        datable = [item for item in items if item.field not in _NEVER_DATED]
        return list(compress(datable, leaning([as_text(item.value) for item in datable])))

    def _current(self, person: Person, is_wanted: Callable[[Value], bool]) -> list[Item]:
        """Each wording once."""
        told = (told for topic in self.topics(person) for told in topic.current)
        texts = {one.value.item for one in told if is_wanted(one.value)}
        values = (item for item in self.items_about(person) if self.standing(item))
        current = [item for item in values if item.value in texts and not self.is_outdated(item)]
        return list({item.value: item for item in reversed(current)}.values())

    def has_died(self, person: Person) -> bool:
        if person.is_owner or SELF in person.targets.values() or person.character:
            return False
        return any(told.value.says_died for topic in self.topics(person) for told in topic.current)

    def _judged(self, item: Item) -> _Judged:
        person = self.person(item)
        if person not in self._standings:
            self._standings[person] = {
                (told.character, told.value.item): _Judged(told.value, standing)
                for told, standing in self._standings_of(person)
            }
        return self._standings[person][item.character, item.value]

    def _standings_of(self, person: Person) -> Iterator[tuple[Told, Standing]]:
        has_died = self.has_died(person)
        for topic in self.topics(person):
            for told in topic.current:
                if has_died and not told.value.says_who:
                    yield told, Standing.CHANGED if told.value.says_died else Standing.IN_LIFE
                else:
                    yield told, Standing.CHANGED if topic.has_changed else Standing.HOLDS
            yield from ((told, Standing.COMING) for told in topic.coming)
            yield from ((told, Standing.ENDED) for told in topic.earlier)

    def _topics_of(self, person: Person) -> list[Topic]:
        entries = {
            character: entry_of(self.household.stores[character], target) or {}
            for character, target in person.targets.items()
        }
        if not any(entry.get(PROFILE) for entry in entries.values()):
            return []
        values: dict[str, list[Told]] = defaultdict(list)
        removals: dict[str, list[_Removed]] = defaultdict(list)
        for character, target in person.targets.items():
            facts = self.facts_of(character)
            for value in Profile.of(entries[character], target, facts, self.today).values:
                values[value.topic].append(Told(character, target, value))
            for removal in facts.removed_values:
                if removal.target == target and isinstance(removal.fact.value, str):
                    removals[topic_key(removal.fact.value)].append(
                        _Removed(character, *removal[1:])
                    )
        return [self._topic(key, values[key], removals[key]) for key in values]

    def _topic(self, key: str, values: list[Told], removals: list[_Removed]) -> Topic:
        held = [told for told in values if told.value.holds(self.today)]
        coming = [told for told in values if told.value.is_coming(self.today)]
        earlier = [told for told in values if told.value.has_ended(self.today)]
        latest = self._latest(held, earlier, removals) if key else held
        wordings = {_wording(told.value.item) for told in latest}
        current: list[Told] = []
        for told in held:
            stands = _wording(told.value.item) in wordings or is_allergy(told.value.item)
            (current if stands else earlier).append(told)
        earlier.sort(key=lambda told: told.value.begins, reverse=True)
        former = [told.value.item for told in earlier] + [gone.fact.value for gone in removals]
        has_changed = bool(key) and not wordings.issuperset(map(_wording, former))
        return Topic(key, current, coming, earlier, has_changed)

    def _latest(self, held: list[Told], ended: list[Told], removals: list[_Removed]) -> list[Told]:
        """The held values that no later word is known to have overtaken."""
        by_character: dict[str, list[Told]] = defaultdict(list)
        for told in held:
            by_character[told.character].append(told)
        words = [self._word_of(values) for values in by_character.values()]
        # Whoever holds a value has ended or removed others only to make way for it.
        endings = (told.value for told in ended if told.character not in by_character)
        words += [_ending(value) for value in endings if not _has_made_way(value)]
        removed = (removal for removal in removals if removal.character not in by_character)
        words += [_Word([], _when(removal.at)) for removal in removed if _is_news(removal, held)]
        last = max((word.when for word in words if word.is_dated), default=None)
        return [told for word in words if not last or word.when >= last for told in word.values]

    def _word_of(self, values: list[Told]) -> _Word:
        """For one character's values of a topic, which stand together."""
        days = [
            _When(told.value.last_told.day, told.value.fact.told_at)
            for told in values
            if told.value.last_told.day != date.min
        ]
        if days:
            return _Word(values, max(days))
        character, target, _ = values[0]
        at_the_latest = _When(self.facts_of(character).first_day, 0)
        if stamp := instant(entry_of(self.household.stores[character], target)):
            at_the_latest = min(at_the_latest, _when(max(stamp, 0)))
        return _Word(values, at_the_latest, is_dated=False)


def _is_a_value(item: Item) -> bool:
    return item.field == PROFILE and isinstance(item.value, str)


def _when(seconds: float) -> _When:
    return _When(date.fromtimestamp(seconds), seconds)


def _has_made_way(value: Value) -> bool:
    """Whether an update ended it for another's sake. If that other has since been erased or made
    private, neither was ever told."""
    fact = value.fact
    day_before = date.fromtimestamp(fact.changed_at) - timedelta(1)
    return fact.changed_at > fact.told_at and value.marked.until == day_before


def _ending(value: Value) -> _Word:
    """A story of what ended long ago is no news of what has been told since."""
    last_day = _When(value.last_day or date.max, float("inf"))
    told_at = max(value.fact.told_at, value.fact.changed_at)
    if not told_at:
        return _Word([], last_day)
    was_yesterday = (date.fromtimestamp(told_at) - last_day.day).days == 1
    return _Word([], _when(told_at) if was_yesterday else min(_when(told_at), last_day))


def _is_news(removal: _Removed, held: list[Told]) -> bool:
    """Not if it only tidies away what had ended, or what another's word had overtaken."""
    gone = removal.fact
    until = marks_of(gone.value).until
    if until and until < date.fromtimestamp(removal.at):
        return False
    others = (told for told in held if _wording(told.value.item) != _wording(gone.value))
    return all(told.value.fact.told_at <= gone.told_at for told in others)


def _wording(item: str) -> str:
    return id_key(parts_of(item).value)
