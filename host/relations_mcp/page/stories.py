"""A change in history as the things that happened. The templates have a sentence for each kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any, Literal

from ..model.change import Source
from ..model.delta import identity
from ..model.entry import FACT_LISTS, as_list
from ..model.event import HistoryLine
from .address import Address
from .facts import Fact, closeness_in

Kind = Literal[
    "met",
    "dropped",
    "merged",
    "renamed",
    "learned",
    "moved",
    "corrected",
    "removed",
    "closeness",
    "lost",
]


@dataclass(frozen=True)
class Happening:
    kind: Kind
    target: str
    field: str = ""
    came: Sequence[Fact] = ()
    went: Sequence[Fact] = ()
    old: Any = None  # a closeness, or the id that was merged
    new: Any = None


@dataclass(frozen=True)
class Story:
    """One change to one character's memory."""

    character: str
    change: int
    at: int
    source: Source
    is_undo: bool
    events: Sequence[HistoryLine]

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.at)

    @property
    def address(self) -> Address:
        return change_address(self.character, self.change, self.at)

    @property
    def is_erased(self) -> bool:
        return any("erased" in event for event in self.events)

    @property
    def has_withheld(self) -> bool:
        return any("private_items" in event for event in self.events)

    @property
    def can_be_undone(self) -> bool:
        """Undoing the change that made a fact private would put it on show."""
        return not self.is_erased and not self.has_withheld

    @cached_property
    def happenings(self) -> list[Happening]:
        by_target = groupby(self.events, lambda event: event["target_id"])
        return [each for target, events in by_target for each in self._to(target, list(events))]

    def _to(self, target: str, events: list[HistoryLine]) -> Iterator[Happening]:
        first = events[0]
        is_new = first.get("target_was") == "created"
        if "merged_into" in first:
            return  # the other side of the merge tells of it
        if "merged_from" in first:
            yield Happening("renamed" if is_new else "merged", target, old=first["merged_from"])
        elif first.get("target_was") == "dropped":
            yield Happening("dropped", target)
        else:
            if is_new:
                yield Happening("met", target)
            yield from self._to_fields(target, {e["field"]: e for e in events if "field" in e})
        for event in events:
            if lost := as_list(event.get("lost_in_conflict")):
                field = event["field"]
                yield Happening("lost", target, field, went=self._facts(target, field, lost))

    def _to_fields(self, target: str, events: dict[str, HistoryLine]) -> Iterator[Happening]:
        came = {field: _side(event, "added", "new") for field, event in events.items()}
        went = {field: _side(event, "removed", "old") for field, event in events.items()}
        for field, event in events.items():
            if field == "closeness":
                yield from _to_closeness(target, event)
                continue
            # What leaves one list and enters another has only moved.
            lists = FACT_LISTS if field in FACT_LISTS else (field,)
            arrived = {key for name in lists for key in came.get(name, ())}
            left = {key for name in lists for key in went.get(name, ())}
            gains = {key: value for key, value in came[field].items() if key not in went[field]}
            losses = [value for key, value in went[field].items() if key not in arrived]
            if gains or losses:
                yield Happening(
                    _kind(bool(gains), bool(losses), is_move=left.issuperset(gains)),
                    target,
                    field,
                    came=self._facts(target, field, list(gains.values())),
                    went=self._facts(target, field, losses),
                )

    def _facts(self, target: str, field: str, values: list[Any]) -> list[Fact]:
        return [Fact.of(self.character, target, field, value) for value in values]


def change_address(character: str, change: int, at: int) -> Address:
    """With the time, since a ledger that starts anew gives out the same numbers again."""
    return Address("history", character, change=change, key=str(at))


def _side(event: HistoryLine, items: str, whole: str) -> dict[object, Any]:
    values = as_list(event.get(items)) + as_list(event.get(whole))
    return {identity(value): value for value in values if value != ""}


def _to_closeness(target: str, event: HistoryLine) -> Iterator[Happening]:
    old, new = closeness_in(event.get("old")), closeness_in(event.get("new"))
    if old != new:
        yield Happening("closeness", target, "closeness", old=old, new=new)


def _kind(has_gains: bool, has_losses: bool, is_move: bool) -> Kind:
    if not has_gains:
        return "removed"
    if has_losses:
        return "corrected"
    return "moved" if is_move else "learned"
