"""How much of a call's time is left for the board. It runs from before the character's lock."""

from collections.abc import Callable

import relations_timing as timing

from .link import countdown
from .policy import CALL_SECONDS

_REPLY_SECONDS = 0.5  # for what follows the last frame
_SAVE_SECONDS = 0.2  # for a call that only saves on the host
_MOST_SAVE_SECONDS = 3.0
_SHORTEST_TURN_SECONDS = 1.0
SHARE_SECONDS = 4.5  # after which a transfer that can be taken up again gives way to a waiter


class Allowance:
    def __init__(self, seconds: float, calls_behind: Callable[[], int]) -> None:
        """`calls_behind` counts those that wait for the character's lock, which this one holds."""
        self.seconds_left = countdown(seconds - _REPLY_SECONDS)
        self._left_for_those_behind = countdown(CALL_SECONDS - _REPLY_SECONDS)
        self._calls_behind = calls_behind
        self._useful_seconds = _SHORTEST_TURN_SECONDS

    def expect_a_store_of(self, size: int) -> None:
        useful = _SHORTEST_TURN_SECONDS + timing.rewrite_seconds(size)
        self._useful_seconds = min(useful, SHARE_SECONDS)

    def seconds_to_use(self) -> float:
        """What it can spend and still let those behind it save and reply in time."""
        behind = self._calls_behind()
        if not behind:
            return self.seconds_left()
        saving = min(behind * _SAVE_SECONDS, _MOST_SAVE_SECONDS)
        return min(self.seconds_left(), self._left_for_those_behind() - saving)

    def is_spent(self) -> bool:
        """Whether it is too late to begin a turn at the board. One that would be cut short is
        better left to a call behind, which has more time and sends this one's change too."""
        least = self._useful_seconds if self._calls_behind() else _SHORTEST_TURN_SECONDS
        return self.seconds_to_use() < least
