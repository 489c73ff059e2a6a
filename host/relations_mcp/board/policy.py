"""What a call may do to the board, and how long it may take."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from .link import Progress

CALL_SECONDS = 10.0

ShowProgress = Callable[[str, int], AbstractContextManager[Progress]]


@dataclass(frozen=True)
class BoardPolicy:
    may_claim_and_restart: bool  # a board that has no character, or that is at a REPL
    seconds: float = CALL_SECONDS
    show_progress: ShowProgress = lambda label, size: nullcontext(lambda done: None)
    # Is given a question, and says whether to merge a board that may be someone else's. Only
    # `Relations.sync` asks.
    accepts_stranger: Callable[[str], bool] = lambda question: False

    @property
    def has_deadline(self) -> bool:
        return self.seconds != math.inf
