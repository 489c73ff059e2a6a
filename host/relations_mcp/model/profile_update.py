"""What an update does to a profile, beyond what it does to any list."""

from collections.abc import Callable, Collection, Sequence
from datetime import date

from .fact import Fact
from .lists import Listed, Lists
from .marks import marks_of
from .notices import Notice
from .profile import Profile, Value, topic_key, value_key
from .store import PROFILE, Entry, now, texts_in
from .text import listing

_THIS_CHANGE = 2**62  # it has no number yet, but comes after all that have


def unknown_value(item: str) -> Fact:
    return Fact(0, 0, PROFILE, item)


class ProfileUpdate:
    def __init__(self, before: Entry, lists: Lists, value_of: Callable[[str], Fact]) -> None:
        self._before = before
        self._lists = lists
        self._value_of = value_of
        self._at = now()
        self._today = date.fromtimestamp(self._at)

    def append(self, offered: Sequence[str], until: date | None) -> None:
        """A value that holds is confirmed, and one that has ended is told anew."""
        profile = self._as_it_will_be(set(map(topic_key, offered)))
        held = {value_key(value.item): value for value in profile.values}
        items = []
        anew = set()
        for item in offered:
            value = held.get(value_key(item))
            if value and self._begins_again(item, until, value):
                if item == value.item and not until:  # a hand has ended it, and left no mark
                    item = str(value.marked._replace(start=self._today))
                anew.add(item)
            items.append(item)
        self._lists.append(PROFILE, items, anew)

    def end_older_values(self, listed: Collection[str]) -> None:
        """In each topic that has been told, and writes that down in their marks. `listed` are the
        items of a `replace`, which stand together."""
        lists = self._lists
        told = {text for name, text in lists.added + lists.confirmed if name == PROFILE}
        if loose := [text for name, text in lists.added if name == PROFILE and not topic_key(text)]:
            self._remark(f"With no `topic: ` before it, no later value ends {listing(loose, 3)}.")
        if not (topics := set(map(topic_key, told)) - {""}):
            return
        before = self._as_it_was(topics)
        spared = self._standing_beside(before, listed)
        lists.confirmed += [Listed(PROFILE, item) for item in spared if item not in told]
        after = self._as_it_will_be(topics, told.union(spared))
        unmarked = [value for value in after.values if value.last_day != value.marked.until]
        ended = [value for value in unmarked if value.has_ended(self._today)]
        lists.give_last_days(PROFILE, {value.item: _mark_for(value) for value in ended})
        had_ended = {value.item for value in before.ended}
        if news := [value.item for value in ended if value.item not in had_ended]:
            self._remark(
                f"Ended, and kept with a last day: {listing(news, 10)}. If one is still true, "
                "give it again together with the new value, or under a topic of its own."
            )
        for value in unmarked:
            if value.holds(self._today):
                self._remark(f"{listing([value.item])} holds until {value.last_day}.")

    def _begins_again(self, item: str, until: date | None, value: Value) -> bool:
        """Whether the item is for a later time than the held value, and so is another fact."""
        marked = marks_of(item)
        if (until or marked.until or self._today) < self._today:
            return False
        if marked.start and value.last_day and marked.start > value.last_day:
            return True
        return value.has_ended(self._today)

    def _standing_beside(self, before: Profile, listed: Collection[str]) -> list[str]:
        """The values that a new one leaves be: those that are listed with it, and those that stood
        together with one that is only being corrected."""
        removed = {text for name, text in self._lists.removed if name == PROFILE}
        corrected = {value.topic for value in before.current if value.item in removed}
        listed_keys = set(map(value_key, listed))
        held = set(texts_in(self._lists.entry, PROFILE))
        return [
            value.item
            for value in before.current
            if value.item in held
            and (value.topic in corrected or value_key(value.item) in listed_keys)
        ]

    def _as_it_was(self, topics: Collection[str]) -> Profile:
        items = [item for item in texts_in(self._before, PROFILE) if topic_key(item) in topics]
        return Profile(map(self._held, items), self._today)

    def _as_it_will_be(self, topics: Collection[str], told: Collection[str] = ()) -> Profile:
        """Once the ledger has this change."""
        added = {text for name, text in self._lists.added if name == PROFILE}
        facts = []
        for item in texts_in(self._lists.entry, PROFILE):
            if topic_key(item) not in topics:
                continue
            if item in added:
                fact = unknown_value(item)._replace(change=_THIS_CHANGE, learned_at=self._at)
            else:
                fact = self._held(self._lists.former.get(item, item))._replace(value=item)
            if item in told or item in added:
                fact = fact._replace(told_at=self._at, told_by=_THIS_CHANGE)
            facts.append(fact)
        return Profile(facts, self._today)

    def _held(self, item: str) -> Fact:
        """It was told before now, even if the clock has been set back since."""
        fact = self._value_of(item)
        learned_at = min(fact.learned_at, self._at)
        return fact._replace(learned_at=learned_at, told_at=min(fact.told_at, self._at))

    def _remark(self, text: str) -> None:
        self._lists.notices.append(Notice(text))


def _mark_for(value: Value) -> date:
    """A mark never ends before it begins."""
    return max(filter(None, (value.last_day, value.marked.start)))
