"""Stop-and-wait over a port: each frame is sent until its answer arrives."""

import logging
import math
import random
from collections.abc import Callable, Iterator
from time import monotonic

from relations_store import framing
from relations_store.framing import END, ERROR, MORE, WAIT

from ..model.limits import MAX_STORE
from .errors import BoardError, RefusedError, out_of_time
from .port import Port

SILENCE_SECONDS = 2.5
_FIRST_RETRY_SECONDS = 0.15  # a frame each way and a typical erase, with room to spare
_RETRY_CAP_SECONDS = 0.3
_MUTE_RETRY_CAP_SECONDS = 1.2
SLOW_FLASH_FACTOR = 4
_BOOT_SECONDS = 6.0

_RAW_BANNER = b"raw REPL; CTRL-B to exit"
_REPEAT_RAW_BANNER = b"\x01"
_SOFT_RESET = b"\x03\x02\x04"  # clear the line, leave the raw REPL, reboot

frame_log = logging.getLogger("relations_mcp.frames")

Progress = Callable[[int], object]


def countdown(seconds: float) -> Callable[[], float]:
    """A function that says how many of them are left."""
    deadline = monotonic() + seconds
    return lambda: deadline - monotonic()


def payloads(message: bytes) -> Iterator[bytes]:
    """The message cut to fit frames. An empty one still takes a frame."""
    at = 0
    while True:
        size = framing.fit(message[at : at + framing.WINDOW])
        yield message[at : at + size]
        at += size
        if at == len(message):
            return


class Link:
    def __init__(self, port: Port, seconds: float = math.inf) -> None:
        self.port = port
        self.patience = SILENCE_SECONDS  # for an answer, before the board counts as silent
        self._deadline = monotonic() + seconds
        self._request = random.SystemRandom().getrandbits(24)
        self._index = 0
        self._reader = framing.LineReader()
        self._heard = b""
        self._has_answered = False
        self._is_booting = False

    def seconds_left(self) -> float:
        return self._deadline - monotonic()

    def restart_from_repl(self) -> None:
        self.port.write(_SOFT_RESET)
        self._is_booting = True

    def request(
        self,
        message: bytes,
        *,
        write_seconds: float = 0,
        progress: Progress = lambda size: None,
    ) -> bytes:
        """`write_seconds` is the flash's part."""
        self._begin()
        reply = bytearray()
        for data in self._converse(message, write_seconds):
            reply += data
            progress(len(reply))
        return bytes(reply)

    def stream(self, message: bytes) -> Iterator[bytes]:
        """The reply frame by frame, so that the caller keeps what came before a failure."""
        self._begin()
        return self._converse(message, 0)

    def open_request(self, header: bytes, write_seconds: float) -> bytes:
        """Begin a request whose further frames the caller will `exchange` one by one."""
        self._begin()
        return self.exchange(MORE, header, write_seconds)[1]

    def _begin(self) -> None:
        self._request = (self._request + 1) % 2**24
        self._index = -1

    def _converse(self, message: bytes, write_seconds: float) -> Iterator[bytes]:
        *parts, last = payloads(message)
        for part in parts:
            self.exchange(MORE, part)
        mark, data = self.exchange(END, last, write_seconds)
        yield data
        received = len(data)
        while mark == MORE and received <= MAX_STORE:  # even an endless reply ends
            mark, data = self.exchange(MORE, b"")
            received += len(data) or framing.ROOM
            yield data

    def exchange(self, mark: bytes, data: bytes, write_seconds: float = 0) -> tuple[bytes, bytes]:
        """Send the request's next frame, and return the mark and data of its answer."""
        self._index += 1
        index = self._index
        request = b"%06x" % self._request
        frame = framing.encode(framing.REQUEST, request, index, mark, data)
        patience = max(self.patience, _BOOT_SECONDS) if self._is_booting else self.patience
        give_up_at = monotonic() + patience + SLOW_FLASH_FACTOR * write_seconds
        attempt = 0
        while (started := monotonic()) < give_up_at:
            if started >= self._deadline:
                raise out_of_time(self.port.name)
            if not self._has_answered and not self._is_booting:
                self._look_for_repl(frame, attempt)
            _log(frame)
            self.port.write(frame)
            retry_at = started + self._retry_seconds(attempt)
            attempt += 1
            while monotonic() < min(retry_at, give_up_at, self._deadline):
                for mark, data in self._answers(request, index):
                    self._has_answered = True
                    self._is_booting = False
                    if mark == WAIT:
                        retry_at += 1.25 * write_seconds
                    elif mark == ERROR:
                        code, _, detail = data.decode(errors="replace").partition(" ")
                        raise RefusedError(self.port.name, code, detail)
                    else:
                        return mark, data
        raise self._silent()

    def _silent(self) -> BoardError:
        cure = "press its reset button, and run `relations install` if it has never served"
        if self._is_booting:
            cure = "it was restarted from its REPL, but main.py doesn't serve the store"
        return BoardError("silent", f"The board on {self.port.name} is silent: {cure}.")

    def _retry_seconds(self, attempt: int) -> float:
        # A program that doesn't read lets the receive buffer fill. Over USB not even Ctrl-C gets
        # through after that, so a board that may not be listening is sent little.
        is_listening = self._heard and not self._is_booting
        longest = _RETRY_CAP_SECONDS if is_listening else _MUTE_RETRY_CAP_SECONDS
        return float(min(_FIRST_RETRY_SECONDS * 2**attempt, longest))

    def _answers(self, request: bytes, index: int) -> Iterator[tuple[bytes, bytes]]:
        data = self.port.read()
        if not self._has_answered:
            self._heard = (self._heard + data)[-1024:]
        # All of it is read first, because the caller stops at its answer.
        lines = [line for byte in data if (line := self._reader.push(byte))]
        for line in lines:
            if frame := framing.decode(framing.REPLY, line):
                _log(line)
                if frame[:2] == (request, index):
                    yield frame[2:]

    def _look_for_repl(self, frame: bytes, attempt: int) -> None:
        """The REPL echoes. The raw REPL is mute until asked for its banner."""
        if attempt < 2:
            return
        where = f"The board on {self.port.name} is"
        cure = "so it isn't serving. `relations sync` restarts it, as does its reset button."
        if frame.rstrip() in self._heard:
            raise BoardError("repl", f"{where} at the REPL, {cure}")
        if attempt == 2:
            self._heard = self._heard.replace(_RAW_BANNER, b"-")  # one that mpremote left behind
            self.port.write(_REPEAT_RAW_BANNER)
        elif _RAW_BANNER in self._heard:
            raise BoardError("raw-repl", f"{where} in the raw REPL, {cure}")


def _log(frame: bytes) -> None:
    if frame_log.isEnabledFor(logging.DEBUG):
        frame_log.debug("%s", frame.rstrip().decode(errors="replace"))
