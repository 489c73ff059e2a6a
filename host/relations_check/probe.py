"""Frames one at a time, with nothing forgiven. The host's own link hides what a check must see."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass

from relations_mcp.board.link import countdown, frame_log, payloads
from relations_mcp.board.port import Port
from relations_mcp.model.limits import MAX_STORE
from relations_store import framing
from relations_store.framing import END, ERROR, MORE, WAIT

PATIENCE_SECONDS = 3.0
_TRIES = 3
_ID_BITS = 24


class CheckError(Exception):
    """The board broke a rule. The message never quotes it, as that could be stored text."""


class SilenceError(CheckError):
    pass


def require(holds: object, fault: str) -> None:
    if not holds:
        raise CheckError(fault)


@dataclass(frozen=True)
class Answer:
    mark: bytes
    data: bytes
    waited: bool  # a `*` came first

    @property
    def code(self) -> str | None:
        return self.data.split(b" ")[0].decode(errors="replace") if self.mark == ERROR else None

    def __str__(self) -> str:
        if self.code is None:
            return "success"
        return f"`{self.code}`" if re.fullmatch("[a-z]{1,12}", self.code) else "a malformed error"


class Probe:
    def __init__(self, port: Port) -> None:
        self.port = port
        self.patience = PATIENCE_SECONDS
        self.frames = 0
        self.wire_bytes = 0
        self.resends = 0
        self.heard: list[tuple[bytes, int]] = []  # ids and indexes, during the last exchange
        self.request = b"%06x" % random.SystemRandom().getrandbits(_ID_BITS)
        self.index = 0
        self._unread = b""

    def begin(self) -> None:
        number = (int(self.request, 16) + 1) % 2**_ID_BITS
        self.request = b"%06x" % number
        self.index = 0

    def frame(self, mark: bytes, data: bytes) -> bytes:
        """The request's next frame."""
        line = framing.encode(framing.REQUEST, self.request, self.index, mark, data)
        self.index += 1
        return line

    def send(self, mark: bytes, data: bytes) -> Answer:
        return self.exchange(self.frame(mark, data))

    def exchange(self, line: bytes) -> Answer:
        """Write `line`, which ends in a frame, and wait for the answer to that frame."""
        own = line[line.rindex(b"#") :]
        again = line if len(line) <= framing.MAX_FRAME else own  # more can overrun its buffer
        request, index = own[2:].split(b" ")[:2]
        wanted = request, int(re.split(rb"[+=]", index)[0], 16)
        self.heard = []
        waited = False
        self.frames += 1
        for attempt in range(_TRIES):
            if attempt:
                self.resends += 1
                line = again
            for frame_id, mark, data in self._frames_after(line):
                self.heard.append(frame_id)
                if frame_id != wanted:
                    continue
                if mark != WAIT:
                    return Answer(mark, data, waited)
                waited = True
        raise SilenceError("a frame got no intact answer")

    def _frames_after(self, line: bytes) -> Iterator[tuple[tuple[bytes, int], bytes, bytes]]:
        """The id and index, the mark and the data of each intact reply."""
        for text in self.lines_after(line):
            text = text[max(0, text.rfind(b"#")) :]
            if frame := framing.decode(framing.REPLY, text):
                is_sound = framing.is_plain(text) and text.count(b"$") == 1
                require(is_sound, "a frame holds bytes that must be escaped")
                require(len(text) < framing.MAX_FRAME, "a frame is longer than 240 bytes")
                request, index, mark, data = frame
                yield (request, index), mark, data

    def lines_after(self, data: bytes) -> Iterator[bytes]:
        """Write, and yield each line that arrives for as long as patience lasts."""
        frame_log.debug("%s", data.rstrip().decode(errors="replace"))
        self.port.write(data)
        self.wire_bytes += len(data)
        seconds_left = countdown(self.patience)
        while seconds_left() > 0:
            if b"\n" not in self._unread:
                arrived = self.port.read()
                self.wire_bytes += len(arrived)
                self._unread = self._unread[-4096:] + arrived.replace(b"\r", b"\n")
                continue
            line, self._unread = self._unread.split(b"\n", 1)
            frame_log.debug("%s", line.decode(errors="replace"))
            yield line

    def ask(self, message: bytes) -> Answer:
        """A whole request, and its whole reply or its error."""
        self.begin()
        parts = list(payloads(message))
        for part in parts[:-1]:
            answer = self.send(MORE, part)
            if answer.code:
                return answer
            require((answer.mark, answer.data) == (MORE, b""), "a `+` frame got no empty `+`")
        first = answer = self.send(END, parts[-1])
        reply = bytearray(answer.data)
        while answer.mark == MORE:
            require(answer.data and len(reply) <= MAX_STORE, "a reply never ends")
            answer = self.send(MORE, b"")
            reply += answer.data
        return answer if answer.code else Answer(END, bytes(reply), first.waited)
