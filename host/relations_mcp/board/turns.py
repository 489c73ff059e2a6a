"""Our own processes queue for a port. Another program's hold on it still fails at once."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from time import monotonic

from filelock import BaseFileLock, FileLock, Timeout

from .port import SIM, Port
from .trouble import BoardError
from .usb import real_name

WAIT_SECONDS = 30.0


@contextmanager
def turn_at(port: str, seconds: float = WAIT_SECONDS) -> Iterator[None]:
    """A thread that has the turn may take it again."""
    with ExitStack() as stack:
        if port != SIM:
            give_up_at = monotonic() + min(seconds, WAIT_SECONDS)
            turn = _lock(port, "turn")
            try:
                # Waiting behind a second lock keeps a busy process from taking turn after turn.
                with turn if turn.is_locked else _lock(port, "next").acquire(_left(give_up_at)):
                    stack.enter_context(turn.acquire(_left(give_up_at)))
            except Timeout:
                raise BoardError(
                    "busy", f"Another call is still using the board on {port}. The next one may."
                ) from None
            except OSError:
                pass  # opening the port is exclusive by itself; this only spares a "busy"
        yield


class InTurn:
    """A port that is opened in our turn, which lasts until it is closed."""

    def __init__(self, name: str, connect: Callable[[str], Port]) -> None:
        with ExitStack() as stack:
            stack.enter_context(turn_at(name))
            port = stack.enter_context(closing(connect(name)))
            self.name, self.is_instant = port.name, port.is_instant
            self.write, self.read, self.close = port.write, port.read, stack.pop_all().close


def _left(give_up_at: float) -> float:
    return max(0, give_up_at - monotonic())


def _lock(port: str, name: str) -> BaseFileLock:
    # Not TMPDIR: cron, a terminal and an MCP client each give a process another.
    if sys.platform == "win32":
        folder, key = Path(tempfile.gettempdir()), real_name(port)
    else:
        folder, key = Path("/tmp"), f"{os.getuid()} {real_name(port)}"
    path = folder / f"relations-{hashlib.sha256(os.fsencode(key)).hexdigest()[:16]}.{name}"
    return FileLock(path, is_singleton=True, poll_interval=0.005, fallback_to_soft=False)
