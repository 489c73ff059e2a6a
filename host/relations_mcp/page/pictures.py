"""Where things go in the two pictures. The templates draw them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

SEATS = 6  # how many people fit around a character

_NEAREST = 60  # from the centre, at a closeness of 1
_FARTHEST = 120
_SEAT_DEGREES = (-90, 30, 150, -30, 90, 210)  # in this order, so that a few are spread out too

_LEFT = 28
_RIGHT = 352
_TOP = 10
_BOTTOM = 150
_SHORTEST_SPAN = 7 * 24 * 3600
_TICKS = 4

Reading = tuple[float, float]  # a time, and the closeness from then on


class Point(NamedTuple):
    x: float
    y: float

    def __str__(self) -> str:
        return f"{self.x:g},{self.y:g}"


def seat(number: int, closeness: float | None) -> Point:
    """Around a character at 0,0. The closer someone is to it, the nearer they sit."""
    distance = _FARTHEST - (closeness or 0) * (_FARTHEST - _NEAREST)
    angle = math.radians(_SEAT_DEGREES[number])
    return Point(round(distance * math.cos(angle)), round(distance * math.sin(angle)))


@dataclass(frozen=True)
class Chart:
    """Closeness over time."""

    start: float
    end: float

    left = _LEFT
    right = _RIGHT
    bottom = _BOTTOM

    @classmethod
    def spanning(cls, courses: Iterable[Sequence[Reading]]) -> "Chart":
        times = [at for course in courses for at, _ in course]
        return cls(min(max(times) - _SHORTEST_SPAN, *times), max(times))

    def course(self, readings: Sequence[Reading]) -> list[Point]:
        """Up to today, with one point for each step across, however many readings there are."""
        heights = {self._x(at): self.y(closeness) for at, closeness in readings}
        heights[_RIGHT] = self.y(readings[-1][1])
        first = Point(min(heights), self.y(readings[0][1]))
        return [first, *(Point(x, y) for x, y in sorted(heights.items()))]

    def ticks(self) -> Iterator[tuple[int, date]]:
        for tick in range(_TICKS):
            at = self.start + (self.end - self.start) * tick / (_TICKS - 1)
            yield self._x(at), datetime.fromtimestamp(at).date()

    def y(self, closeness: float) -> float:
        return round(_BOTTOM - closeness * (_BOTTOM - _TOP), 1)

    def _x(self, at: float) -> int:
        return round(_LEFT + (at - self.start) / (self.end - self.start) * (_RIGHT - _LEFT))
