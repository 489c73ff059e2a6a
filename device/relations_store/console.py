"""Connects the server to the board's serial console."""

import select
import sys

from .framing import MAX_FRAME, LineReader
from .server import Server
from .store import Store


class Console:
    def __init__(self, store: Store) -> None:
        self.changed: "tuple[str, list[str]] | None" = None
        # The raw streams leave line ends alone. On the board they have no flush().
        self._server = Server(store, sys.stdout.buffer.write)
        self._reader = LineReader()
        self._byte = bytearray(1)
        self._poller = select.poll()
        self._poller.register(sys.stdin, select.POLLIN)

    def poll(self, wait_ms: int = 0) -> bool:
        """Answer what has arrived, a frame at most. True if that changed a store."""
        server, byte = self._server, self._byte
        server.changed = None
        try:
            for _ in range(2 * MAX_FRAME):
                # A poll promises one byte, and reading more would block.
                if not self._poller.poll(wait_ms):
                    break
                if not sys.stdin.buffer.readinto(byte):  # type: ignore[union-attr]
                    raise EOFError
                line = self._reader.push(byte[0])
                if line:
                    server.answer(line)
                    break
        except MemoryError:
            server.close()  # the host asks again
        except BaseException:
            server.close()
            raise
        self.changed = server.changed
        return bool(self.changed)


def serve() -> None:
    """Serve the store in the working directory until Ctrl-C."""
    console = Console(Store())
    while True:
        console.poll(1000)
