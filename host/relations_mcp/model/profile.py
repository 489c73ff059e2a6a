"""The list of what is true now, whose items are `topic: value`.

An update ends a topic's older values by giving them an `until` mark. A hand or a board adds a value
without doing so, and a value with a `from` mark must wait for its day. So which values hold is
worked out here, from their marks and from the order in which they were told.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from .fact import Fact, Facts
from .marks import Marked, fact_key, marks_of
from .store import PROFILE, Entry, texts_in
from .text import id_key

# The colon of 9:30 or of https:// ends no topic.
_TOPIC = r"(?s)([^:：\n]{1,60})[:：](?!//|(?<=\d.)\d\d(?!\d))(.*)"
_ALLERGY = "allerg|anaphyla|アレルギ|あれるぎ|アナフィラキシ"
_DIED = ("died", "死去", "命日")
_WHO = ("who", "name", "relation", "relationship", "role", "誰", "名前", "続柄", "関係", "間柄")
_A_DAY = timedelta(days=1)


class Parts(NamedTuple):
    topic: str  # empty if the item has none
    value: str  # without marks


def parts_of(item: str) -> Parts:
    words = marks_of(item).words
    found = re.match(_TOPIC, words)
    if not found or not found[1].strip():
        return Parts("", words.strip())
    return Parts(found[1].strip(), found[2].strip())


def topic_key(item: str) -> str:
    """Equal for items of one topic. Empty for an item that has none."""
    return id_key(parts_of(item).topic)


def value_key(item: str) -> str:
    """Like `fact_key`, but `Work: X` and `work：X` are one value."""
    if ":" not in item and "：" not in item:  # as in most lists
        return fact_key(item)
    topic, value = parts_of(item)
    words = f"{id_key(topic)}:{value}" if topic else value
    return fact_key(str(marks_of(item)._replace(words=words)))


def is_allergy(item: str) -> bool:
    """Under any topic: `health: walnut allergy` must outlast `health: a cold`."""
    return bool(re.search(_ALLERGY, id_key(item)))


class Moment(NamedTuple):
    """A place in the order of a topic's values. Those with the same one stand together."""

    day: date  # `date.min` if nobody knows
    second: int
    change: int


class Value(NamedTuple):
    """One item of a profile."""

    item: str  # as it is stored
    topic: str  # its `topic_key`
    marked: Marked
    fact: Fact
    last_day: date | None  # by its mark, or the day before another takes its place
    is_succeeded_on: date | None = None  # the day from which that other one holds

    @property
    def parts(self) -> Parts:
        return parts_of(self.item)

    @property
    def says_died(self) -> bool:
        return self.topic in _DIED

    @property
    def says_who(self) -> bool:
        """Such a value stays true of someone who has died."""
        return self.topic in _WHO

    @property
    def begins(self) -> Moment:
        """When it takes the place of others."""
        return self._moment(self.fact.learned_at, self.fact.change)

    @property
    def last_told(self) -> Moment:
        """Only what begins after this can take its place."""
        return max(self.begins, self._moment(self.fact.told_at, self.fact.told_by))

    def has_ended(self, today: date) -> bool:
        """A plan that another has overtaken has ended before it began."""
        if self.last_day is None:
            return False
        is_succeeded = self.is_succeeded_on is not None and self.is_succeeded_on <= today
        return is_succeeded or self.last_day < max(today, self.marked.start or today)

    def is_coming(self, today: date) -> bool:
        return today < (self.marked.start or today) and not self.has_ended(today)

    def holds(self, today: date) -> bool:
        return not self.has_ended(today) and not self.is_coming(today)

    def _moment(self, seconds: int, change: int) -> Moment:
        told_on = date.fromtimestamp(seconds) if seconds else date.min
        return Moment(max(told_on, self.marked.start or told_on), seconds, change)


class Profile:
    """One character's profile of one person, on one day. Each list is in the stored order."""

    def __init__(self, facts: Iterable[Fact], today: date) -> None:
        """`facts` are those of the list's texts."""
        self.values = _with_endings([_value(fact) for fact in facts])
        self.current = [value for value in self.values if value.holds(today)]
        self.ended = [value for value in self.values if value.has_ended(today)]

    @classmethod
    def of(cls, entry: Entry, target: str, facts: Facts, today: date) -> "Profile":
        items = dict.fromkeys(texts_in(entry, PROFILE))
        return cls((facts.of(target, PROFILE, item) for item in items), today)


def _can_end(new: Marked, old: Value) -> bool:
    """For two values of one topic. A story from before the old one began leaves it be."""
    return new.until is None or new.until >= (old.marked.start or old.begins.day)


def _last_day_before(new: Marked, begins: date, old: Marked) -> date:
    """The `until` of a value whose place is taken by one that begins on that day."""
    first = min(new.start or begins, begins)
    last = max(first, date.min + _A_DAY) - _A_DAY
    return min(last, new.until or last, old.until or last)


def _value(fact: Fact) -> Value:
    marked = marks_of(fact.value)
    return Value(fact.value, topic_key(fact.value), marked, fact, marked.until)


def _with_endings(values: list[Value]) -> list[Value]:
    topics: dict[str, list[Value]] = defaultdict(list)
    for value in sorted(values, key=lambda value: value.begins):
        topics[value.topic].append(value)
    return [_with_ending(value, topics[value.topic]) for value in values]


def _with_ending(old: Value, in_order: list[Value]) -> Value:
    if not old.topic or is_allergy(old.item):
        return old
    later = bisect_right(in_order, old.last_told, key=lambda value: value.begins)
    for new in islice(in_order, later, None):
        if _can_end(new.marked, old):
            last_day = _last_day_before(new.marked, new.begins.day, old.marked)
            return old._replace(last_day=last_day, is_succeeded_on=new.begins.day)
    return old
