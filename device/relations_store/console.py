"""Connects the server to the board's serial console."""

import select
import sys

from .framing import MAX_FRAME, LineReader
from .server import Server
from .store import Store


class Console(Server):
    def __init__(self, store: Store) -> None:
        # The raw streams leave line ends alone. On the board they have no flush().
        super().__init__(store, sys.stdout.buffer.write)
        self._reader = LineReader()
        self._buffer = bytearray(1)
        self._poller = select.poll()
        self._poller.register(sys.stdin, select.POLLIN)

    def poll(self, wait_ms: int = 0) -> bool:
        """Answer what has arrived, a frame at most. True if that changed a store."""
        self.changed = None
        try:
            for _ in range(2 * MAX_FRAME):  # so that endless junk can't hold up the program
                # A poll promises one byte, and reading more would block.
                if not self._poller.poll(wait_ms):
                    break
                if not sys.stdin.buffer.readinto(self._buffer):  # type: ignore[union-attr]
                    raise EOFError
                line = self._reader.push(self._buffer[0])
                if line:
                    self.answer(line)
                    break
        except MemoryError:
            self.close()  # the host asks again
        except BaseException:  # such as Ctrl-C
            self.close()
            raise
        return bool(self.changed)


def serve() -> None:
    """Serve the store in the working directory until Ctrl-C."""
    console = Console(Store())
    while True:
        console.poll(wait_ms=1000)
