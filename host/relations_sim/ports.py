"""Puts a simulated board behind a port that pyserial can open: a pty, or loopback TCP."""

import os
import select
import socket
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .board import SimulatedBoard
from .line import Line, Realism

HAS_PTY = sys.platform != "win32"
_CHUNK = 65536
_STOP_CHECK_SECONDS = 0.05


class Simulator(ABC):
    port: str

    def __init__(self, board: SimulatedBoard, realism: Realism) -> None:
        self.board = board
        self._line = Line(board, self._receive, self._transmit, realism)

    def serve(self, stop: threading.Event, each_turn: Callable[[], object] = lambda: None) -> None:
        try:
            while not stop.is_set():
                self._wait()
                self._line.pump()
                each_turn()
        finally:
            self.board.power_off()
            self._close()

    @abstractmethod
    def _wait(self) -> None: ...

    @abstractmethod
    def _receive(self) -> bytes: ...

    @abstractmethod
    def _transmit(self, data: bytes) -> None: ...

    @abstractmethod
    def _close(self) -> None: ...


class PtySimulator(Simulator):
    def __init__(self, board: SimulatedBoard, realism: Realism) -> None:
        import tty  # Windows has none

        super().__init__(board, realism)
        # Holding the host's end too keeps ours from hanging up between the host's calls.
        self._fd, self._host_fd = os.openpty()
        tty.setraw(self._host_fd)
        os.set_blocking(self._fd, False)
        self.port = os.ttyname(self._host_fd)

    def _wait(self) -> None:
        select.select([self._fd], [], [], _STOP_CHECK_SECONDS)

    def _receive(self) -> bytes:
        with suppress(BlockingIOError):
            return os.read(self._fd, _CHUNK)
        return b""

    def _transmit(self, data: bytes) -> None:
        # Like a UART, drop what nobody is reading.
        while data and select.select([], [self._fd], [], _STOP_CHECK_SECONDS)[1]:
            data = data[os.write(self._fd, data) :]

    def _close(self) -> None:
        os.close(self._fd)
        os.close(self._host_fd)


class TcpSimulator(Simulator):
    """Serves one host at a time, as a serial port does."""

    def __init__(self, board: SimulatedBoard, realism: Realism, number: int = 0) -> None:
        super().__init__(board, realism)
        self._listener = socket.create_server(("127.0.0.1", number))
        self._host: socket.socket | None = None
        self.port = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def _wait(self) -> None:
        sockets = [self._listener, self._host] if self._host else [self._listener]
        # A host with something to read may be hanging up to make way for the newcomer.
        if select.select(sockets, [], [], _STOP_CHECK_SECONDS)[0] == [self._listener]:
            newcomer = self._listener.accept()[0]
            if self._host:
                newcomer.close()
            else:
                newcomer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._host = newcomer

    def _receive(self) -> bytes:
        if self._host and select.select([self._host], [], [], 0)[0]:
            with suppress(ConnectionError):
                if data := self._host.recv(_CHUNK):
                    return data
            self._host.close()
            self._host = None
        return b""

    def _transmit(self, data: bytes) -> None:
        if self._host:
            with suppress(ConnectionError):
                self._host.sendall(data)

    def _close(self) -> None:
        self._listener.close()
        if self._host:
            self._host.close()


@contextmanager
def running(
    flash: Path,
    realism: Realism | None = None,
    *,
    tcp: bool = not HAS_PTY,
    model: str | None = None,
) -> Iterator[Simulator]:
    """A simulator on a background thread. Give its `port` to RELATIONS_PORT."""
    board = SimulatedBoard(flash, model=model)
    kind = TcpSimulator if tcp else PtySimulator
    simulator = kind(board, realism or Realism())
    stop = threading.Event()
    thread = threading.Thread(target=simulator.serve, args=(stop,), daemon=True)
    thread.start()
    try:
        yield simulator
    finally:
        stop.set()
        thread.join()
