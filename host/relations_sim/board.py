"""The board without its line: bytes go in, and answers come out through a callback."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import relations_timing as timing
from relations_store.flash import Draft, size_of
from relations_store.framing import REQUEST, LineReader
from relations_store.server import Server
from relations_store.store import Store

from .screen import SimulatedScreen

DEFAULT_CAPACITY = 20 * 1024 * 1024  # the largest store and its temp file


class SimulatedBoard:
    """Only relations_store ever sees the input. There is no REPL, so nothing can run as code.

    It has a screen if it is given a `model`. Any thread may call it.
    """

    def __init__(
        self, flash: Path, capacity: int = DEFAULT_CAPACITY, model: str | None = None
    ) -> None:
        self.flash = flash
        self.capacity = capacity
        self.on_output: Callable[[bytes], object] = lambda data: None
        self.on_frame: Callable[[bytes], object] = lambda frame: None  # sees both directions
        self.on_rewrite: Callable[[int], object] = lambda size: None
        self.on_busy: Callable[[float], object] = lambda seconds: None  # modelled, for each task
        self.on_boot: Callable[[], object] = lambda: None
        self.lock = threading.RLock()
        self.screen = SimulatedScreen(model, flash, self.lock) if model else None
        self._server: Server | None = None
        flash.mkdir(parents=True, exist_ok=True)
        self.reboot()

    @property
    def file(self) -> Path:
        return self.flash / "relations.json"

    def feed(self, data: bytes) -> None:
        with self.lock:
            for byte in data:
                if self._server is None:  # switched off, perhaps by a callback just now
                    return
                if line := self._reader.push(byte):
                    self._answer(self._server, line)

    def reboot(self) -> None:
        """Start afresh, whether it was on or off. Only the flash is kept."""
        with self.lock:
            self.power_off()
            self.store: Store = _FolderStore(self)  # what a program on the board would use
            self._reader = LineReader()
            self._server = Server(self.store, self._send)
            if self.screen:
                self.screen.switch_on()
            self.on_boot()

    def power_off(self) -> None:
        """Break off the request in progress, and stay dark and deaf until `reboot`."""
        with self.lock:
            server = self._server
            self._server = None
            if server:
                server.close()
            if self.screen:
                self.screen.switch_off()

    def _answer(self, server: Server, line: bytes) -> None:
        self.on_frame(line)
        if line.startswith(REQUEST):
            self.on_busy(timing.cpu_seconds(frames=1))
        server.answer(line)
        if self.screen:
            self.screen.hear(server.changed)

    def _send(self, data: bytes) -> None:
        self.on_frame(data)
        self.on_output(data)


class _FolderStore(Store):
    """Gives the folder the size and the slowness of a flash chip. A further character's store
    is a copy of this object, and so has them too."""

    def __init__(self, board: SimulatedBoard) -> None:
        self._board = board
        self.commits = 0
        super().__init__(str(board.flash))

    def update(self, target: str, remove: Sequence[str] = (), **values: Any) -> None:
        with self._board.lock:
            super().update(target, remove, **values)
            if self._board.screen:
                self._board.screen.hear((self.character(), [target]))

    def free(self) -> int:
        used = 0
        for path in self._board.flash.iterdir():
            with suppress(FileNotFoundError):
                used += path.stat().st_size
        return max(0, self._board.capacity - used)

    def forget_revision(self) -> None:
        self._board.on_busy(timing.cpu_seconds(scanned=self.size()))
        super().forget_revision()

    def begin(self, path: str, suffix: str, size: int) -> Draft:
        """Bytes cost their time as they are written, which for a splice is frame by frame."""
        draft = super().begin(path, suffix, size)
        write = draft.write
        written = size_of(draft.temp)
        self._board.on_busy(timing.cpu_seconds(scanned=written))  # what an earlier splice left

        def write_slowly(data: bytes | memoryview) -> None:
            nonlocal written
            write(data)
            before = written
            written += len(data)
            self._board.on_busy(timing.rewrite_seconds(written) - timing.rewrite_seconds(before))

        draft.write = write_slowly  # type: ignore[method-assign]
        return draft

    def commit(self, draft: Draft, after: bytes) -> None:
        super().commit(draft, after)
        self.commits += 1
        self._board.on_busy(timing.rewrite_seconds(0))
        self._board.on_rewrite(self.size())
