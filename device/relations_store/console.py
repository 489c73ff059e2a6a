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
        self._reader, self._byte = LineReader(), bytearray(1)
        self._poller = select.poll()
        self._poller.register(sys.stdin, select.POLLIN)

    def poll(self, wait_ms: int = 0) -> bool:
        """Answer what has arrived, a frame at most. True if that changed a store."""
        self.changed = None
        try:
            for _ in range(2 * MAX_FRAME):
                # A poll promises one byte, and reading more would block.
                if not self._poller.poll(wait_ms):
                    break
                if not sys.stdin.buffer.readinto(self._byte):  # type: ignore[union-attr]
                    raise EOFError
                if line := self._reader.push(self._byte[0]):
                    self.answer(line)
                    break
        except MemoryError:
            self.close()  # the host asks again
        except BaseException:
            self.close()
            raise
        return bool(self.changed)


def serve() -> None:
    """Serve the store in the working directory until Ctrl-C."""
    console = Console(Store())
    while True:
        console.poll(1000)
