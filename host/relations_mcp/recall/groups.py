"""Sorts a read's items by what they are to its character today. `order.py` ranks the groups."""

from collections import defaultdict
from collections.abc import Hashable
from enum import Enum, auto
from itertools import islice

from ..model.household import Person
from ..model.marks import fact_key, may_have_days
from ..model.store import FACT_LISTS, PRIVATE, PROFILE, STAMP, Entry, Stores, entry_of, texts_in
from ..model.text import id_key
from .items import HEADLINE, Item, as_text, items_of
from .knowledge import Day, Knowledge, Standing

TASTES = ("likes", "dislikes")

_ORDINARY_LISTS = (*TASTES, "important", PRIVATE)
_FIRST_FACTS = 5  # names and allergies were learned first


class Group(Enum):
    """Each item is in exactly one."""

    NEAR = auto()
    PIN = auto()
    OWNER = auto()  # closeness, feeling and the first facts
    CHANGED = auto()  # a topic that has changed, or a death
    PROFILE = auto()  # the owner's other topics
    WHO = auto()  # who another person is
    FELT = auto()  # closeness and feeling for them
    NEWS = auto()
    TASTE = auto()
    NOTE = auto()
    OTHERS_FEEL = auto()  # about this character and the owner
    REST = auto()
    HEARSAY = auto()  # what another character was told of the owner
    FAR = auto()  # and of anyone else
    PAST = auto()
    ENDED = auto()  # a value of a profile that is no longer so
    REDUNDANT = auto()  # a stamp, an empty list, or what another item says as well


LAST = (Group.PAST, Group.ENDED, Group.REDUNDANT)
# Whichever character was told.
_FOR_THE_HOUSEHOLD = (Group.NEAR, Group.PIN, Group.CHANGED, Group.PROFILE, Group.OTHERS_FEEL)


class Groups:
    def __init__(self, knowledge: Knowledge, stores: Stores) -> None:
        """`stores` are the household's, or a part of them, with the reading character's first."""
        self._knowledge = knowledge
        self._by_entry: dict[Group, list[list[Item]]] = defaultdict(list)
        self._said: dict[tuple[Person, str], set[Hashable]] = defaultdict(set)  # by list
        entries = [(c, t, entry_of(store, t) or {}) for c, store in stores.items() for t in store]
        for character, target, entry in entries:
            # What anyone has pinned is told as a pin, and not again among the rest.
            person = knowledge.household.person(character, target)
            self._said[person, "important"].update(texts_in(entry, "pinned"))
        for character, target, entry in entries:
            self._sort_out(character, target, entry)

    def of(self, *groups: Group) -> list[Item]:
        """As they are stored."""
        return [item for group in groups for items in self._by_entry[group] for item in items]

    def by_entry(self, group: Group) -> list[list[Item]]:
        return self._by_entry[group]

    def _is_own(self, item: Item) -> bool:
        return item.character == self._knowledge.character

    def _sort_out(self, character: str, target: str, entry: Entry) -> None:
        person = self._knowledge.household.person(character, target)
        is_own = character == self._knowledge.character
        is_owner = person is self._knowledge.owner
        hearsay = Group.HEARSAY if is_owner else Group.FAR
        groups: dict[Group, list[Item]] = defaultdict(list)
        for field, content in entry.items():
            items = items_of(character, target, {field: content})
            if field in _ORDINARY_LISTS:
                plain, items = self._plain_and_other(items, person)
                if is_own:
                    news = groups[Group.NEWS]
                    older = groups[Group.TASTE if field in TASTES else Group.REST]
                    for item in plain:
                        (news if self._knowledge.is_new(item) else older).append(item)
                else:
                    groups[hearsay] += plain
            for item in items:
                group = self._group_of(item, person)
                keeps_its_group = is_own or group in LAST or self._is_for_all(item, group)
                groups[group if keeps_its_group else hearsay].append(item)
        if is_own and is_owner:
            self._put_first_facts_first(groups)
        if not groups.keys() & {Group.OWNER, Group.WHO, Group.FELT}:
            is_listed = is_own and not is_owner
            groups[Group.WHO if is_listed else Group.REDUNDANT].append(Item(character, target))
        for group, items in groups.items():
            if items:
                self._by_entry[group].append(items)

    def _plain_and_other(self, items: list[Item], person: Person) -> tuple[list[Item], list[Item]]:
        """Of one list. Nearly all are texts with no day that nobody else has, and need no look."""
        said = self._said[person, items[0].field or ""]
        plain, other = [], []
        for item in items:
            text = item.value
            if text and isinstance(text, str) and text not in said and not may_have_days(text):
                said.add(text)
                plain.append(item)
            else:
                other.append(item)
        return plain, other

    def _is_for_all(self, item: Item, group: Group) -> bool:
        """Whether what another character was told counts as if this one had been."""
        is_who = group is Group.WHO and item.field == PROFILE
        is_known = self._knowledge.is_known(self._knowledge.person(item))
        return is_known and (is_who or group in _FOR_THE_HOUSEHOLD)

    def _put_first_facts_first(self, groups: dict[Group, list[Item]]) -> None:
        rest = groups[Group.REST]
        facts = (item for item in rest if item.field == "important")
        in_order = sorted(facts, key=lambda item: item.place)
        undated = (item for item in in_order if not self._knowledge.fact(item).learned_at)
        for item in islice(undated, _FIRST_FACTS):
            rest.remove(item)
            groups[Group.OWNER].append(item)

    def _group_of(self, item: Item, person: Person) -> Group:
        if item.field == STAMP or item.value in (None, "", []):
            return Group.REDUNDANT
        if item.field not in FACT_LISTS or not isinstance(item.value, str):
            return self._group_of_field(item, person)
        standing = self._knowledge.standing(item)
        if standing is Standing.ENDED:
            return Group.ENDED
        day = self._knowledge.day(item)
        if self._repeats(item, person, day):
            return Group.REDUNDANT
        if day and (group := self._group_of_day(day, standing)):
            return group
        if standing and (group := self._group_of_value(item, person, standing)):
            return group
        if item.field == "pinned":
            return Group.PIN
        if self._knowledge.is_new(item):
            return Group.NEWS
        return Group.TASTE if item.field in TASTES else Group.REST

    def _group_of_field(self, item: Item, person: Person) -> Group:
        is_owner = person is self._knowledge.owner
        if item.field in HEADLINE and not self._is_own(item):
            is_about_me = person.character == self._knowledge.character
            return Group.OTHERS_FEEL if is_owner or is_about_me else Group.FAR
        if item.field in HEADLINE:
            return Group.OWNER if is_owner else Group.FELT
        if item.field == "aliases":
            is_news = id_key(as_text(item.value)) not in (id_key(item.target), id_key(person.name))
            return Group.WHO if is_news else Group.REDUNDANT
        return Group.NOTE if item.field == "notes" else Group.REST

    def _group_of_day(self, day: Day, standing: Standing | None) -> Group | None:
        today, occasion = self._knowledge.today, day.occasion
        has_begun = occasion.kind == "from" and occasion.first < today
        if occasion.is_near(today) and not (has_begun and standing):
            return Group.NEAR
        return Group.PAST if occasion.is_past(today) and not has_begun and not standing else None

    def _group_of_value(self, item: Item, person: Person, standing: Standing) -> Group | None:
        if standing is Standing.IN_LIFE:
            return Group.PAST
        if standing is Standing.COMING:  # like any other coming event
            return None
        if standing is Standing.CHANGED:
            return Group.CHANGED
        if person is self._knowledge.owner:
            return Group.PROFILE
        return Group.WHO if self._knowledge.says_who(item) else None

    def _repeats(self, item: Item, person: Person, day: Day | None) -> bool:
        """Another character may hold the same, in another spelling if it is a pin or a value."""
        said = self._said[person, item.field or ""]
        words = fact_key(item.value) if day or item.field in ("pinned", PROFILE) else item.value
        key = (words, day.occasion) if day else words
        is_repeat = key in said or item.value in said
        said.add(key)
        return is_repeat
