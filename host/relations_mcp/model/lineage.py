"""Who bore which id, and when. An alias can pass to someone else, so only history can say.

A person is known by the id that they have today, or had last. A row of history is theirs if its
id has become that one through merges that still stand.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from .change import Row
from .delta import Delta, values_in
from .entry import STAMP
from .version import dump


class Move(NamedTuple):
    """A change in which one entry went into another, or came out of it again."""

    change: int
    undoes: int | None
    mover: str  # the id that went, or came back
    holder: str
    way: Literal["in", "out"]


class _Leap(NamedTuple):
    """Where the story of someone goes on, after a change in which they gave up an id."""

    move: Move
    to_id: str
    to_change: int


class Lineage:
    def __init__(self, rows: Iterable[Row]) -> None:
        """`rows` are those of the changes that made or dropped a target, oldest first."""
        self._moves: dict[int, list[Move]] = {}
        self._origins: dict[int, int] = {}  # for an undo or a redo, the change that began it all
        self._leaps: dict[str, list[_Leap]] = {}  # by the id given up, oldest first
        for change, together in groupby(rows, lambda row: row.change):
            for move in list(self._moves_among(list(together))):
                self._moves.setdefault(change, []).append(move)
                self._origins[change] = self._origins.get(move.undoes or 0, change)
                self._follow(move)

    def person(self, target: str, change: int, before: float = math.inf) -> str:
        """Whoever bore that id in that change, by their id of today, or before a later change."""
        while leap := next(
            (leap for leap in self._leaps.get(target, ()) if change <= leap.move.change < before),
            None,
        ):
            target = leap.to_id
            change = leap.to_change
        return target

    def moves_in(self, change: int) -> list[Move]:
        return self._moves.get(change, [])

    def concerns_two(self, change: int) -> bool:
        """Whether it joined or parted some who are two people today."""
        return any(len(self._people_in(move)) > 1 for move in self.moves_in(change))

    def ids_of(self, person: str) -> set[str]:
        """Someone else may have had one of them too, earlier or later."""
        moves = (leap.move for leaps in self._leaps.values() for leap in leaps)
        return {person} | {m.mover for m in moves if self.person(m.mover, m.change) == person}

    def relatives(self, person: str) -> set[str]:
        """Those who were once merged with the person, or with one another, and are not now."""
        pairs = [self._people_in(move) for moves in self._moves.values() for move in moves]
        found = {person}
        while further := {name for pair in pairs if pair & found for name in pair} - found:
            found |= further
        return found - {person}

    def standing_after(self, change: int) -> Move | None:
        """The last later move of the same ids that has not been undone."""
        ids = {name for move in self.moves_in(change) for name in (move.mover, move.holder)}
        standing: dict[int, Move] = {}
        for later in [number for number in self._moves if number > change]:
            move = next((m for m in self._moves[later] if ids & {m.mover, m.holder}), None)
            if move and not standing.pop(move.undoes or 0, None):
                standing[later] = move
        return max(standing.values(), default=None)

    def _follow(self, move: Move) -> None:
        leaps = self._leaps.setdefault(move.mover, [])
        if move.way == "in":
            leaps.append(_Leap(move, move.holder, move.change + 1))
            return
        # The one who comes out leaps over whoever has had the id meanwhile.
        standing = [leap for leap in leaps if leap.to_id != move.mover]
        origin = self._origins[move.change]
        undone = [leap for leap in standing if self._origins[leap.move.change] == origin]
        if standing:
            ended = (undone or standing)[-1]
            leaps[leaps.index(ended)] = _Leap(ended.move, move.mover, move.change)

    def _people_in(self, move: Move) -> set[str]:
        return {self.person(move.mover, move.change), self.person(move.holder, move.change)}

    def _moves_among(self, rows: list[Row]) -> Iterator[Move]:
        change, undoes = rows[0].change, rows[0].undoes
        deltas = {row.target: row.delta for row in rows}
        pairs = [(move.mover, move.holder) for move in self.moves_in(undoes or 0)]
        pairs = pairs or list(_pairs_among(deltas))
        for one, other in dict.fromkeys(pairs):
            if _is_dropped(deltas.get(one)):
                yield Move(change, undoes, one, other, "in")
            elif _is_dropped(deltas.get(other)):  # a renaming, taken back
                yield Move(change, undoes, other, one, "in")
            elif _is_created(deltas.get(one)):
                yield Move(change, undoes, one, other, "out")


def _pairs_among(deltas: dict[str, Delta]) -> Iterator[tuple[str, str]]:
    """Movers with their holders. Another computer's merge, or a hand's, bears no mark."""
    dropped_with: dict[str, str] = {}
    for target, delta in deltas.items():
        if "merged_into" in delta:
            yield target, delta["merged_into"]
        elif _is_dropped(delta) and STAMP in delta["fields"]:
            dropped_with[dump(dict(values_in(delta, "old")))] = target
    for target, delta in deltas.items():
        for alias in _aliases(delta, "new"):
            if _is_dropped(deltas.get(alias)):
                yield alias, target
        for alias in _aliases(delta, "old"):
            if _is_created(deltas.get(alias)) and delta["exists"]:
                yield alias, target
        if dropped_with and _is_created(delta):
            retyped = dropped_with.get(dump(dict(values_in(delta, "new"))))
            if retyped is not None:
                yield retyped, target


def _aliases(delta: Delta, side: Literal["old", "new"]) -> list[str]:
    aliases = dict(values_in(delta, side)).get("aliases")
    return [a for a in aliases if isinstance(a, str)] if isinstance(aliases, list) else []


def _is_dropped(delta: Delta | None) -> bool:
    return delta is not None and delta["existed"] and not delta["exists"]


def _is_created(delta: Delta | None) -> bool:
    return delta is not None and delta["exists"] and not delta["existed"]
