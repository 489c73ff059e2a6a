"""Our own processes queue for a port. Another program's hold on it still fails at once."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from time import monotonic

from filelock import FileLock

from ..storage.queueing import Queue
from .errors import BoardError
from .policy import Allowance
from .port import SIM, Port
from .usb import real_name

WAIT_SECONDS = 30.0


@contextmanager
def turn_at(port: str, allowance: Allowance | None = None, since: float = 0) -> Iterator[Queue]:
    """Yields those who wait. `since` is when an earlier call began to wait, if it keeps its place.
    A thread that has the turn may take it again."""
    give_up_at = monotonic() + WAIT_SECONDS

    def is_out_of_time() -> bool:
        return monotonic() > give_up_at or (allowance is not None and allowance.is_spent())

    stem = _stem_for(port)
    queue = Queue(stem.with_suffix(".queue"))
    if port == SIM:  # each character has one of its own
        yield queue
        return
    lock = FileLock(stem.with_suffix(".turn"), is_singleton=True, fallback_to_soft=False)
    with ExitStack() as stack:
        try:
            if not queue.acquire(lock, is_out_of_time, since):
                raise BoardError(
                    "busy", f"Another call is still using the board on {port}. The next one may."
                )
            stack.callback(lock.release)
        except OSError:
            pass  # opening the port is exclusive by itself; the lock only spares a "busy"
        yield queue


class InTurn:
    """A port that is opened in our turn, which lasts until it is closed."""

    def __init__(
        self, name: str, connect: Callable[[str], Port], allowance: Allowance | None = None
    ) -> None:
        with ExitStack() as stack:
            stack.enter_context(turn_at(name, allowance))
            self._port = stack.enter_context(closing(connect(name)))
            self._held = stack.pop_all()
        self.name = self._port.name
        self.is_instant = self._port.is_instant

    def write(self, data: bytes) -> None:
        self._port.write(data)

    def read(self) -> bytes:
        return self._port.read()

    def close(self) -> None:
        self._held.close()


def _stem_for(port: str) -> Path:
    if sys.platform == "win32":
        folder = Path(tempfile.gettempdir())
        key = real_name(port)
    else:
        folder = Path("/tmp")  # not TMPDIR: cron, a terminal and an MCP client each set another
        key = f"{os.getuid()} {real_name(port)}"
    return folder / f"relations-{hashlib.sha256(os.fsencode(key)).hexdigest()[:16]}"
