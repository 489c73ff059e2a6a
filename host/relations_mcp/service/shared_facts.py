"""A person's facts as the household holds them: each once, with every copy of it."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property
from typing import Any, NamedTuple

from ..model.delta import identity
from ..model.fact import Fact
from ..model.household import Person
from ..model.marks import Marked, fact_key, marks_of, may_have_days
from ..model.profile import Parts, parts_of
from ..model.store import FACT_LISTS, PRIVATE, PROFILE, STAMP
from ..recall.items import Item, as_text
from ..recall.knowledge import Knowledge, Standing, Told, Topic

TEXTS = ("feeling", "notes")  # the fields that a write replaces whole

_DIGEST_LENGTH = 16
_RANKS = {PROFILE: 0, "pinned": 2, PRIVATE: 3}  # of the copy that speaks for all. Any other: 1.


class Seen(NamedTuple):
    """A copy as it was shown, without its text. An id alone would not do: a new ledger gives out
    the same ones again."""

    character: str
    fact: int
    digest: str


class Copy(NamedTuple):
    """A fact in one list of one character, now or in the past."""

    character: str
    target: str
    fact: Fact

    @property
    def field(self) -> str:
        return self.fact.field

    @property
    def seen(self) -> Seen:
        return Seen(self.character, self.fact.id, digest_of_fact(self.fact))

    @property
    def is_editable(self) -> bool:
        """A hand can put things in the file that are no text, or in no field of ours."""
        return isinstance(self.fact.value, str) and self.field in (*FACT_LISTS, *TEXTS)

    @property
    def is_listed(self) -> bool:
        return isinstance(self.fact.value, str) and self.field in FACT_LISTS

    @property
    def marked(self) -> Marked:
        value = self.fact.value
        return marks_of(value) if self.is_listed else Marked(as_text(value))


class Learned(NamedTuple):
    at: int  # 0 if it is older than history
    change: int  # for two facts of one second


@dataclass(eq=False)
class SharedFact:
    person: Person
    copies: list[Copy]  # the first speaks for all
    standing: Standing | None = None  # of a value of the profile
    ended_on: date | None = None  # of one that has ended, with or without a mark that says so

    @property
    def lead(self) -> Copy:
        return self.copies[0]

    @property
    def field(self) -> str:
        return self.lead.field

    @property
    def marked(self) -> Marked:
        marked = self.lead.marked
        return marked._replace(until=self.ended_on) if self.ended_on else marked

    @property
    def parts(self) -> Parts:
        """Only a value of the profile has a topic."""
        words = self.marked.words
        is_a_value = self.field == PROFILE and self.lead.is_listed
        return parts_of(self.lead.fact.value) if is_a_value else Parts("", words)

    @property
    def characters(self) -> list[str]:
        return sorted({copy.character for copy in self.copies})

    @property
    def has_ended(self) -> bool:
        return self.standing is Standing.ENDED

    @property
    def is_coming(self) -> bool:
        return self.standing is Standing.COMING

    @property
    def learned(self) -> Learned:
        """When the household first heard it."""
        return min(Learned(copy.fact.learned_at, copy.fact.change) for copy in self.copies)

    def of(self, character: str) -> "SharedFact":
        """As that character alone holds it. Whole, if it has no copy."""
        own = [copy for copy in self.copies if copy.character == character]
        return replace(self, copies=own) if own else self

    def is_in(self, field: str) -> bool:
        return any(copy.field == field for copy in self.copies)


class SharedTopic(NamedTuple):
    name: str  # empty for the values that name none
    current: list[SharedFact]
    coming: list[SharedFact]
    earlier: list[SharedFact]  # the latest first


class PersonsFacts:
    """Most views show a few of thousands, so each is put together when it is first asked for."""

    def __init__(self, knowledge: Knowledge, person: Person) -> None:
        self._knowledge = knowledge
        self._person = person
        self._alike: dict[Hashable, list[Item]] = defaultdict(list)
        for item in filter(_is_a_fact, knowledge.items_about(person)):
            self._alike[self._key(item)].append(item)
        self._with_key = cache(self._facts_with_key)
        topics = map(self._topic, knowledge.topics(person))
        self.topics = [topic for topic in topics if topic.current or topic.coming or topic.earlier]

    @cached_property
    def all(self) -> list[SharedFact]:
        """In the stored order."""
        return [fact for key in self._alike for fact in self._with_key(key)]

    def of(self, character: str, field: str | None, value: Any) -> SharedFact | None:
        """The fact of which that is a copy."""
        key = self._key(Item(character, self._person.targets[character], field, 0, value))
        for fact in self._with_key(key):
            for copy in fact.copies:
                if (copy.character, copy.field, copy.fact.value) == (character, field, value):
                    return fact
        return None

    @cached_property
    def sections(self) -> dict[str, list[SharedFact]]:
        """Each fact under one heading. The newest come first, and of days the nearest."""
        today = self._knowledge.today
        sections: dict[str, list[SharedFact]] = defaultdict(list)
        for fact in newest_first(self.all):
            sections[_section(fact, today)].append(fact)
        for name in sections.keys() & {"days", "passed"}:
            sections[name].sort(key=lambda fact: fact.marked.occasion(today) or ())
        sections.get("passed", []).reverse()
        return dict(sections)

    def _key(self, item: Item) -> Hashable:
        if item.field not in FACT_LISTS or not isinstance(item.value, str):
            return item.character, item.field, identity(item.value)
        has_ended = item.field == PROFILE and self._knowledge.standing(item) is Standing.ENDED
        return fact_key(item.value), has_ended

    def _facts_with_key(self, key: Hashable) -> list[SharedFact]:
        copies: list[Copy] = []
        for item in self._alike.get(key, ()):
            copy = Copy(item.character, item.target, self._knowledge.fact(item))
            if copy not in copies:  # a hand may have typed it twice
                copies.append(copy)
        return [
            SharedFact(self._person, told, self._standing(told[0])) for told in _told_apart(copies)
        ]

    def _standing(self, copy: Copy) -> Standing | None:
        if copy.field != PROFILE:
            return None
        return self._knowledge.standing(Item(*copy[:2], PROFILE, value=copy.fact.value))

    def _values(self, told: Iterable[Told]) -> list[SharedFact]:
        facts = (self.of(each.character, PROFILE, each.value.item) for each in told)
        return list(dict.fromkeys(filter(None, facts)))

    def _topic(self, topic: Topic) -> SharedTopic:
        current = self._values(topic.current)
        coming = self._values(topic.coming)
        earlier = self._values(topic.earlier)
        # Whoever has not been told of a change holds the old value with no last day.
        days = [told.value.begins.day for told in topic.current]
        changed_on = min((day for day in days if day != date.min), default=self._knowledge.today)
        for shared in earlier:
            shared.ended_on = changed_on - timedelta(days=1)
        for told in topic.earlier:
            if told.value.has_ended(self._knowledge.today):
                for shared in self._values([told]):
                    shared.ended_on = told.value.last_day
        name = next((fact.parts.topic for fact in current + coming + earlier), "")
        return SharedTopic(name, current, coming, earlier)


def newest_first(facts: Iterable[SharedFact]) -> list[SharedFact]:
    """Of those that one change told, the last in its list comes first."""
    return sorted(facts, key=lambda fact: fact.learned)[::-1]


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:_DIGEST_LENGTH]


def digest_of_fact(fact: Fact) -> str:
    return digest_of([fact.field, fact.value])


def closeness_in(value: Any) -> float | None:
    """None for whatever else a hand has written there."""
    return float(max(0, min(1, value))) if type(value) in (int, float) else None


def _is_a_fact(item: Item) -> bool:
    if item.field == "closeness" and closeness_in(item.value) is not None:
        return False
    return item.field not in (STAMP, "aliases") and item.value not in ("", [], None)


def _section(fact: SharedFact, today: date) -> str:
    if not fact.lead.is_editable:
        return "other"
    if fact.field in (PROFILE, PRIVATE, *TEXTS):
        return fact.field
    occasion = fact.marked.occasion(today) if may_have_days(fact.lead.fact.value) else None
    if occasion and occasion.kind != "from" and occasion.is_past(today):
        return "passed"
    if fact.is_in("pinned"):
        return "pinned"
    return "days" if occasion and not occasion.is_past(today) else fact.field


def _told_apart(alike: list[Copy]) -> Iterable[list[Copy]]:
    """The same words are two facts as a like and as a dislike, or if one list has them twice."""
    if len(alike) == 1:
        return [alike]
    is_liked = any(copy.field == "likes" for copy in alike)
    counts: Counter[tuple[str, str]] = Counter()
    facts = defaultdict(list)
    for copy in alike:
        counts[copy.character, copy.field] += 1
        is_the_opposite = is_liked and copy.field == "dislikes"
        facts[is_the_opposite, counts[copy.character, copy.field]].append(copy)
    return (sorted(copies, key=_rank) for copies in facts.values())


def _rank(copy: Copy) -> tuple[int, int]:
    return _RANKS.get(copy.field, 1), -copy.fact.changed_at
