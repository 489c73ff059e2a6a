"""Answers each frame with one frame. After any error it serves on, with the store unchanged."""

from . import StoreError, commands, files
from .framing import END, ERROR, MORE, REPLY, REQUEST, TYPED, WAIT, decode, encode, is_plain
from .store import Store

if False:  # for type checkers
    from typing import Callable


def _describe(error: Exception) -> bytes:
    if isinstance(error, StoreError):
        return " ".join(error.args).encode()
    if isinstance(error, MemoryError):
        return b"memory out of heap"
    if isinstance(error, OSError):
        return b"full no room on flash" if error.args[0] == 28 else b"io errno %d" % error.args[0]
    return b"syntax malformed request"


class Server:
    def __init__(self, store: Store, send: "Callable[[bytes], object]") -> None:
        self._store, self._send = store, send
        self._exchange: "commands.Exchange | None" = None
        self._request, self._index = b"", 0
        self._last = (b"", b"")  # a frame and its answer
        self.changed: "tuple[str, list[str]] | None" = None  # by the last line: whose, and where
        files.revisions.clear()  # a simulated reboot keeps the module

    def answer(self, line: bytes) -> None:
        self.changed = None
        if line[:2] == TYPED:
            return self._answer_typed(line[2:].strip())
        if not (frame := decode(REQUEST, line)):
            return
        if line != self._last[0]:
            request, index, mark, data = frame
            if request == self._request and index < self._index:
                return  # a straggler
            if request != self._request or index != self._index + 1:
                self.close()
            self._request, self._index = request, index
            mark, data = self._step(not index, mark, data)
            if mark == WAIT:
                self._send(encode(REPLY, request, index, WAIT, b""))
                mark, data = self._step(False, END, b"")
            self._last = (line, encode(REPLY, request, index, mark, data))
        self._send(self._last[1])

    def close(self) -> None:
        """Give up the request in progress."""
        exchange, self._exchange = self._exchange, None
        if exchange:
            exchange.close()

    def _answer_typed(self, text: bytes) -> None:
        """A person can't work out checksums, or ask for each frame."""
        self.close()
        mark, data = self._step(True, END, text if is_plain(text) else b"")
        while mark == MORE or mark == WAIT:
            self._send(data.replace(b"\n", b"\r\n"))
            mark, data = self._step(False, END, b"")
        self._send((data or b"ok").replace(b"\n", b"\r\n") + b"\r\n")

    def _report(self, store: Store, targets: "list[str]") -> None:
        name = store.character()
        self.changed = (name, targets if name or not store.key else [])

    def _step(self, is_first: bool, mark: bytes, data: bytes) -> "tuple[bytes, bytes]":
        try:
            if is_first:
                self._exchange = commands.run(self._store, mark, data, self._report)
                answer = next(self._exchange)
            elif self._exchange:
                answer = self._exchange.send((mark, data))
            else:
                raise StoreError("sequence", "no such request is in progress")
        except Exception as error:
            answer = ERROR, _describe(error)
        if answer[0] == END or answer[0] == ERROR:
            self.close()
        return answer
