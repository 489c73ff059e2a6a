"""What a call may do to the board, and how long it may take. Each field steers one thing."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from .link import Progress

CALL_SECONDS = 10.0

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
