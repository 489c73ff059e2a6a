"""One call's stay at the board: its turn, its store there, and the time that it may take."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace

import relations_timing as timing

from ..model.store import Version
from .claims import Asker, Housemate, claim_blank_board, find_place
from .client import Board, Info
from .errors import flash_warning, out_of_time, stranger, stranger_error
from .link import Link, Progress, countdown
from .policy import SHARE_SECONDS, Allowance, BoardPolicy
from .port import Port
from .turns import turn_at

_SHARE_SLACK_SECONDS = 0.6  # a transfer stops a little early, to close its part
_LONG_SECONDS = 1.0  # a command that takes its time lets others in for more than this
_MOST_PATIENCE = 8.0  # seconds; a board must be found silent before the call's time is up


class Visit:
    """It has the port, and our turn at it, until `close`. Its methods raise BoardError."""

    # These hold after `look`:
    store: Board
    info: Info  # as of the last answer

    def __init__(
        self,
        port: str,
        connect: Callable[[str], Port],
        policy: BoardPolicy,
        allowance: Allowance,
        waiting_since: float,
        letting_others_in: Callable[[], AbstractContextManager[object]],
    ) -> None:
        if not policy.lets_others_in and allowance.is_spent():
            raise out_of_time(port)
        self.policy = policy
        self.mismatches = 0
        self.has_claimed = False
        self._has_written = False
        self._is_welcome = False
        self._allowance = allowance
        self._letting_others_in = letting_others_in
        with ExitStack() as stack:
            self._waiting = stack.enter_context(turn_at(port, allowance, waiting_since))
            self._link = Link(connect(port), allowance.seconds_left())
            self._turn = stack.pop_all()
        self._share_left = countdown(SHARE_SECONDS)

    def close(self) -> None:
        with self._turn:
            self._link.port.close()

    def allow_for_a_programs_write(self, size: int) -> None:
        """It keeps the board from answering, and for a large store that is no silence yet."""
        writing = min(1.25 * timing.rewrite_seconds(size), _MOST_PATIENCE)
        self._link.patience = max(self._link.patience, writing)

    def look(self, asker: Asker) -> Info:
        """Returns only if the store is this character's, or nobody's and ours to claim."""
        place = find_place(Board(self._link), asker, self.policy.may_restart)
        place.require_ours(self.policy.may_claim)
        self.store = place.store
        self.info = place.info
        return self.info

    def ask_about_stranger(self, character: str, sync_command: str) -> None:
        """Returns only if the owner wants it merged."""
        if self.has_claimed or self._is_welcome:
            return
        if accepts := self.policy.accepts_stranger:
            with self._unhurried():
                self._is_welcome = accepts(stranger(self.store.name, character))
        if not self._is_welcome:
            raise stranger_error(self.store.name, character, sync_command)

    def claim(self, claimant: Housemate, housemates: list[Housemate]) -> None:
        if self.has_claimed:
            raise self.store.garbled("claim")
        claim_blank_board(self.store, self.info, claimant, housemates)
        self.has_claimed = True

    def has_arrived(self, version: Version) -> None:
        size = len(version.data)
        free = self.info.free_flash + self.info.size - size
        self.info = replace(self.info, revision=version.revision, size=size, free_flash=free)
        self._has_written = True

    def flash_warnings(self) -> list[str]:
        is_due = self._has_written or self.policy.checks_flash_always
        if not is_due or not flash_warning(self.info.size, self.info.free_flash):
            return []
        # After a write, the figure in `info` is only an estimate.
        return flash_warning(self.info.size, self.store.info().free_flash)

    @contextmanager
    def transfer(self, label: str, size: int, seconds: float) -> Iterator[Progress]:
        is_long = seconds > _LONG_SECONDS and not self._link.port.is_instant
        with ExitStack() as stack:
            if is_long and self.policy.lets_others_in:
                stack.enter_context(self._unhurried())
            progress = stack.enter_context(self.policy.show_progress(label, size))
            yield progress
            progress(size)

    def has_time_for(self, seconds: float) -> bool:
        """For a request that can't be broken off."""
        return not self._is_hurried or seconds <= self._allowance.seconds_to_use()

    def seconds_to_spare(self) -> float:
        """For a transfer that the next call can take up."""
        if not self._is_hurried:
            return self._link.seconds_left()
        seconds = self._allowance.seconds_to_use()
        return min(seconds, self._share_left()) if self._waiting.length() else seconds

    @property
    def has_had_its_share(self) -> bool:
        return self._share_left() < _SHARE_SLACK_SECONDS

    @property
    def _is_hurried(self) -> bool:
        return not self.policy.lets_others_in and not self._link.port.is_instant

    @contextmanager
    def _unhurried(self) -> Iterator[None]:
        """Other calls go on meanwhile. They find the port busy, and don't wait for it."""
        self._turn.close()
        with self._letting_others_in():
            yield
