"""Answers each frame with one frame. After any error it serves on, with the store unchanged."""

import select
import sys

from . import commands, files
from .flash import ENOSPC, StoreError
from .framing import (
    END,
    ERROR,
    MAX_FRAME,
    MORE,
    REPLY,
    REQUEST,
    TYPED,
    WAIT,
    LineReader,
    decode,
    encode,
    is_plain,
)
from .store import Store

if False:  # for type checkers
    from typing import Callable


class Server:
    def __init__(self, store: Store, send: "Callable[[bytes], object]") -> None:
        self._store = store
        self._send = send
        # If the last line changed a store: its character, and the targets if they are known.
        self.changed: "tuple[str, list[str]] | None" = None
        self._exchange: "commands.Exchange | None" = None
        # The last frame, and the answer that it gets again if the host repeats it.
        self._request = b""
        self._index = 0
        self._line = b""
        self._reply = b""
        self._unloads = False
        files.revisions.clear()  # a simulated reboot keeps the module

    def answer(self, line: bytes) -> None:
        self.changed = None
        if line.startswith(TYPED):
            self._answer_typed(line[len(TYPED) :].strip())
        elif line == self._line:
            self._send(self._reply)
        else:
            self._answer_frame(line)

    def unload_when_idle(self) -> None:
        """From now on, a command's code is in the heap only during its request."""
        self._unloads = True
        commands.unload()

    def close(self) -> None:
        """Give up the request in progress."""
        exchange = self._exchange
        self._exchange = None
        if exchange:
            exchange.close()
            if self._unloads:
                commands.unload()

    def _answer_frame(self, line: bytes) -> None:
        frame = decode(REQUEST, line)
        if not frame:
            return
        request, index, mark, data = frame
        if request == self._request and index < self._index:
            return  # a straggler
        if request != self._request or index != self._index + 1:
            self.close()
        self._request = request
        self._index = index
        if index == 0:
            mark, data = self._start(mark, data)
        else:
            mark, data = self._step((mark, data))
        if mark == WAIT:
            self._send(encode(REPLY, request, index, WAIT, b""))
            mark, data = self._step(None)
        self._reply = encode(REPLY, request, index, mark, data)
        self._line = line
        self._send(self._reply)

    def _answer_typed(self, text: bytes) -> None:
        """A person can't work out checksums, or ask for each frame."""
        self.close()
        mark, data = self._start(END, text if is_plain(text) else b"")
        while mark == MORE or mark == WAIT:
            self._send(data.replace(b"\n", b"\r\n"))
            mark, data = self._step(None)
        self._send((data or b"ok").replace(b"\n", b"\r\n") + b"\r\n")

    def _start(self, mark: bytes, data: bytes) -> "tuple[bytes, bytes]":
        self._exchange = commands.run(self._store, mark, data, self._report)
        return self._step(None)

    def _step(self, frame: "tuple[bytes, bytes] | None") -> "tuple[bytes, bytes]":
        """Run the exchange up to its next answer. `frame` is the mark and data that it awaits."""
        try:
            if not self._exchange:
                raise StoreError("sequence", "no such request is in progress")
            mark, data = self._exchange.send(frame) if frame else next(self._exchange)
        except Exception as error:
            mark = ERROR
            data = _describe(error).encode()
        if mark == END or mark == ERROR:
            self.close()
        return mark, data

    def _report(self, store: Store, targets: "list[str]") -> None:
        character = store.character()
        if store.key and not character:  # no program could open this store to look them up
            targets = []
        self.changed = (character, targets)


class Console(Server):
    """The server on the board's serial console."""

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


def _describe(error: Exception) -> str:
    """The text of an error frame: a code, a space and a detail."""
    if isinstance(error, StoreError):
        return " ".join(error.args)
    if isinstance(error, MemoryError):
        return "memory out of heap"
    if isinstance(error, OSError):
        if error.errno == ENOSPC:
            return "full no room on flash"
        return "io errno %s" % error.errno
    return "syntax malformed request"
