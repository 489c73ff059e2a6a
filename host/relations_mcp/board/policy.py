"""What a call may do to the board, and how long it may take."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

import relations_timing as timing

from .link import Progress, countdown

CALL_SECONDS = 10.0
SHARE_SECONDS = 4.5  # after which a transfer that can be taken up again gives way to a waiter
_REPLY_SECONDS = 0.5  # for what follows the last frame
_SAVE_SECONDS = 0.2  # for a call that only saves on the host
_MOST_SAVE_SECONDS = 3.0
_SHORTEST_TURN_SECONDS = 1.0

ShowProgress = Callable[[str, int], AbstractContextManager[Progress]]
AcceptsStranger = Callable[[str], bool]  # is given a warning, and says whether to merge anyway


@dataclass(frozen=True)
class BoardPolicy:
    """The defaults suit a call that Claude is waiting for."""

    seconds: float = CALL_SECONDS
    may_claim: bool = True  # a board that has no character
    refills_household: bool = True  # a claim gives the others who were on that board their places
    may_restart: bool = True  # a board that is at a REPL
    rests_silent_board: bool = True  # one that was silent just now is not asked again
    lets_others_in: bool = False  # the lock is let go during a long transfer
    repeats_owner: bool = False  # the board's library may have been upgraded since it was told
    discards_any_part: bool = False  # also one that another computer or a lost ledger has left
    checks_flash_always: bool = False  # and not only after a write
    accepts_stranger: AcceptsStranger | None = None  # None leaves such a board alone
    show_progress: ShowProgress = lambda label, size: nullcontext(lambda done: None)

    def unhurried(self, accepts_stranger: AcceptsStranger | None = None) -> "BoardPolicy":
        """For a command that takes as long as the job needs."""
        return replace(
            self,
            seconds=math.inf,
            rests_silent_board=False,
            lets_others_in=True,
            repeats_owner=True,
            discards_any_part=True,
            checks_flash_always=True,
            accepts_stranger=accepts_stranger,
        )


ONLY_LOOKING = BoardPolicy(may_claim=False, may_restart=False)


class Allowance:
    """How much of a call's time is left for the board. It runs from before the character's lock."""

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
