"""History: what each change did to which facts and people."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .audience import Audience
from .change import Source
from .delta import ABSENT, identity
from .fact import Fact
from .store import STAMP, Entry, iso

Action = Literal[
    "told",
    "corrected",  # it replaces a fact with other words
    "moved",  # it replaces the same words in another list, or with another day
    "restored",  # by an undo
    "arrived",  # from another place in its list, or from the other entry of a merge
    "removed",
    "replaced",  # see `Fact.became`
    "left",  # to arrive elsewhere
    "confirmed",
    "lost",  # a conflict
]
NEW: tuple[Action, ...] = ("told", "corrected", "moved")
CAME: tuple[Action, ...] = (*NEW, "restored", "arrived")
WENT: tuple[Action, ...] = ("removed", "replaced", "left")

HistoryLine = dict[str, Any]  # one field of one change, as the tools and the CLI give it
LINE_VALUES = ("old", "new", "removed", "added", "confirmed", "lost_in_conflict")  # stored text


class Step(NamedTuple):
    action: Action
    fact: Fact  # as it is today
    place: int | None = None  # in its list
    is_secret: bool = False  # it is private or was, and its person has no such public fact today
    told_before: int | None = None  # of one that is confirmed: the change that had last told it


@dataclass
class FieldChange:
    steps: list[Step] = field(default_factory=list)
    made_list: bool = False
    dropped_list: bool = False

    def having(self, *actions: Action) -> list[Step]:
        return [step for step in self.steps if step.action in actions]

    def before(self, content: Any) -> Any:
        """The field's content without this change. Either may be ABSENT."""
        was_list = self.dropped_list or (isinstance(content, list) and not self.made_list)
        items = list(content) if isinstance(content, list) else []
        whole = ABSENT if isinstance(content, list) else content
        for step in reversed(self.having(*CAME)):
            if step.fact.is_item:
                _take_out(items, step)
            else:
                whole = ABSENT
        for step in self.having(*WENT):
            if step.fact.is_item:
                items.insert(len(items) if step.place is None else step.place, step.fact.value)
            else:
                whole = step.fact.value
        if not items and not was_list:
            return whole
        return items if whole in (ABSENT, None) else [whole, *items]

    def line(self, audience: Audience) -> HistoryLine:
        """Its values. `private_items` counts those that the audience may not see."""
        came, went = self.having(*CAME), self.having(*WENT)
        line: HistoryLine = {}
        if self.made_list or self.dropped_list or not all(s.fact.is_item for s in came + went):
            line["old"] = _content(went, self.dropped_list, audience)
            line["new"] = _content(came, self.made_list, audience)
        elif came or went:
            line["removed"] = _content(went, True, audience)
            line["added"] = _content(came, True, audience)
        if confirmed := self.having("confirmed"):
            line["confirmed"] = _content(confirmed, True, audience)
        if lost := self.having("lost"):
            line["lost_in_conflict"] = _content(lost, lost[0].fact.is_item, audience)
        if withheld := sum(not audience.may_see(step.is_secret) for step in self.steps):
            line["private_items"] = withheld
        return line


def _take_out(items: list[Any], step: Step) -> None:
    """Its place is right unless the list has changed since, or lost an item to the eraser."""
    wanted = identity(step.fact.value)
    place = len(items) if step.place is None else step.place
    if place < len(items) and identity(items[place]) == wanted:
        del items[place]
    elif isinstance(wanted, str):
        with suppress(ValueError):
            items.remove(wanted)
    elif wanted in (identities := list(map(identity, items))):
        del items[identities.index(wanted)]


def _content(steps: list[Step], is_list: bool, audience: Audience) -> Any:
    values = [step.fact.value for step in steps if audience.may_see(step.is_secret)]
    return values if is_list else next(iter(values), None)


@dataclass
class EntryChange:
    """What one change did to one person."""

    person: int
    target: str  # their id then
    existed: bool
    exists: bool
    # Their `updated_at`. Both are None if that stayed.
    old_stamp: Any = None
    new_stamp: Any = None
    fields: dict[str, FieldChange] = field(default_factory=dict)
    merged_from: str | None = None  # the other's id
    merged_into: str | None = None
    is_merge_asked: bool = False
    # After a merge with a stale editor: what leads from its version to the result.
    from_saved: "EntryChange | None" = None

    def having(self, *actions: Action) -> list[Step]:
        return [step for change in self.fields.values() for step in change.having(*actions)]

    def before(self, after: Entry | None) -> Entry | None:
        if not self.existed:
            return None
        entry = dict(after or {})
        for name, change in self.fields.items():
            entry[name] = change.before(entry.get(name, ABSENT))
        if self.old_stamp is not None or self.new_stamp is not None:
            entry[STAMP] = ABSENT if self.old_stamp is None else self.old_stamp
        return {name: content for name, content in entry.items() if content is not ABSENT}


class Merge(NamedTuple):
    """A change in which one person went into another, or came out again."""

    change: int
    mover: int
    holder: int
    is_parting: bool
    is_asked: bool = False  # by `merge_from`


@dataclass
class Event:
    change: int
    at: int
    source: Source
    undoes: int | None
    is_erased: bool  # a forget has cut into it, so it can't be undone
    entries: list[EntryChange] = field(default_factory=list)

    def having(self, *actions: Action) -> list[Step]:
        return [step for entry in self.entries for step in entry.having(*actions)]

    @property
    def changed_a_value(self) -> bool:
        """False if it only moved an `updated_at`, or turned a value down."""
        lists = (f.made_list or f.dropped_list for e in self.entries for f in e.fields.values())
        entries = (entry.existed != entry.exists for entry in self.entries)
        return bool(self.having(*CAME, *WENT, "confirmed")) or any(lists) or any(entries)

    def lines(self, audience: Audience) -> list[HistoryLine]:
        return [line for entry in self.entries for line in self.lines_of(entry, audience)]

    def lines_of(self, entry: EntryChange, audience: Audience) -> Iterator[HistoryLine]:
        head: HistoryLine = {"change_id": self.change, "at": iso(self.at), "source": self.source}
        if self.undoes:
            head["undoes"] = self.undoes
        head["target_id"] = entry.target
        if entry.existed != entry.exists:
            head["target_was"] = "created" if entry.exists else "dropped"
        if entry.merged_from and entry.is_merge_asked:
            head["merged_from"] = entry.merged_from
        if entry.merged_into and entry.is_merge_asked:
            head["merged_into"] = entry.merged_into
        fields = entry.fields
        if self.is_erased:
            head["erased"] = True
            fields = {name: change for name, change in fields.items() if change.steps}
        if not fields and "target_was" in head:
            yield head
        for name, change in fields.items():
            yield head | {"field": name} | change.line(audience)
