"""One call at a time for a host copy, across threads and processes."""

import os
import threading
import time
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor

from ..errors import RelationsError

WAIT_SECONDS = 45  # under the minute after which a client may give up on a call
_POLL_SECONDS = 0.005

# Threads queue here. At the file they would poll, and slow its holder down.
_turns: dict[Path, threading.Lock] = {}


class Lock:
    """The system releases it when its holder dies."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._turn = _turns.setdefault(path, threading.Lock())
        self._descriptor: int | None = None

    def __enter__(self) -> "Lock":
        self.acquire()
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    def acquire(self) -> None:
        give_up_at = time.monotonic() + WAIT_SECONDS
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise self._timed_out()
        descriptor = None
        try:
            descriptor = self._open()
            while not lock_descriptor(descriptor, blocking=False):
                if time.monotonic() > give_up_at:
                    raise self._timed_out()
                time.sleep(_POLL_SECONDS)
        except BaseException:
            if descriptor is not None:
                os.close(descriptor)
            self._turn.release()
            raise
        self._descriptor = descriptor

    def release(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            try:
                unlock_descriptor(descriptor)
            finally:
                os.close(descriptor)
                self._turn.release()

    def _open(self) -> int:
        try:
            return os.open(self._path, os.O_RDWR)
        except FileNotFoundError:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            return os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)

    def _timed_out(self) -> RelationsError:
        return RelationsError(
            f"Another call has held {self._path} for {WAIT_SECONDS} s. Try again, or end the "
            "process that is stuck."
        )
