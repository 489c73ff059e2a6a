"""First come, first served, at a lock that several processes want.

The lock alone keeps them apart, and the system frees it when its holder dies. The queue only says
who may try next: each waiter keeps touching a file that is named after its arrival. So one that
has died or been suspended drops out, and where the folder can't be written the lock still works.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout

ABANDONED_SECONDS = 2.0
_POLL_SECONDS = 0.005
_LONGEST_POLL_SECONDS = 0.1
_TICKET = ".ticket"


class Queue:
    """Its folder exists only while somebody waits."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def length(self) -> int:
        return len(self._tickets())

    def acquire(
        self, lock: BaseFileLock, is_out_of_time: Callable[[], bool], since: float = 0
    ) -> bool:
        """False if the time ran out first. `since` resumes a wait that began at that time."""
        if (lock.is_locked or not self._tickets()) and _try(lock):
            return True
        ticket = self._folder / f"{since or time.time():020.6f}-{os.urandom(4).hex()}{_TICKET}"
        try:
            while True:
                ahead = self._count_ahead_of(ticket)
                if not ahead and _try(lock):
                    return True
                if is_out_of_time():
                    return False
                time.sleep(min(_POLL_SECONDS * (ahead + 1), _LONGEST_POLL_SECONDS))
        finally:
            with suppress(OSError):
                ticket.unlink()
                self._folder.rmdir()  # refused while others wait

    def _count_ahead_of(self, ticket: Path) -> int:
        """It also shows that we still wait, and clears away a first in line who doesn't."""
        try:
            self._folder.mkdir(exist_ok=True)
            ticket.touch()
            now = ticket.stat().st_mtime  # by the clock that stamps the others too
        except OSError:
            return 0
        ahead = [name for name in self._tickets() if name < ticket.name]
        if ahead:
            first = self._folder / min(ahead)
            with suppress(OSError):  # it has just left
                if abs(now - first.stat().st_mtime) > ABANDONED_SECONDS:
                    first.unlink()
        return len(ahead)

    def _tickets(self) -> list[str]:
        try:
            return [path.name for path in self._folder.iterdir() if path.suffix == _TICKET]
        except OSError:
            return []


def _try(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
