"""The board without its line: bytes go in, and answers come out through a callback."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from relations_store.flash import Draft
from relations_store.framing import LineReader
from relations_store.server import Server
from relations_store.store import Store

DEFAULT_CAPACITY = 20 * 1024 * 1024  # the largest store and its temp file


class SimulatedBoard:
    """Only relations_store ever sees the input. There is no REPL, so nothing can run as code."""

    def __init__(self, flash: Path, capacity: int = DEFAULT_CAPACITY) -> None:
        self.flash = flash
        self.capacity = capacity
        self.on_output: Callable[[bytes], object] = lambda data: None
        self.on_frame: Callable[[bytes], object] = lambda frame: None  # sees both directions
        self.on_rewrite: Callable[[int], object] = lambda size: None
        flash.mkdir(parents=True, exist_ok=True)
        self._boot()

    @property
    def file(self) -> Path:
        return self.flash / "relations.json"

    def feed(self, data: bytes) -> None:
        for byte in data:
            if line := self._reader.push(byte):
                self.on_frame(line)
                self._server.answer(line)

    def reboot(self) -> None:
        self.power_off()
        self._boot()

    def power_off(self) -> None:
        self._server.close()

    def _boot(self) -> None:
        self.store: Store = _FolderStore(self)  # what a program on the board would use
        self._reader = LineReader()
        self._server = Server(self.store, self._send)

    def _send(self, data: bytes) -> None:
        self.on_frame(data)
        self.on_output(data)


class _FolderStore(Store):
    """Gives the folder the size and the slowness of a flash chip."""

    def __init__(self, board: SimulatedBoard) -> None:
        super().__init__(str(board.flash))
        self._board = board

    def free(self) -> int:
        used = 0
        for path in self._board.flash.iterdir():
            with suppress(FileNotFoundError):
                used += path.stat().st_size
        return max(0, self._board.capacity - used)

    def commit(self, draft: Draft, after: bytes) -> None:
        super().commit(draft, after)
        self._board.on_rewrite(self.size())
