"""The store that the checks work on, and what they expect of each kind of request."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import relations_timing as timing
from relations_mcp.board.errors import UPGRADE
from relations_mcp.board.link import countdown
from relations_mcp.model.store import dump, revision_of
from relations_store.framing import END, MORE, PROTOCOL

from .probe import Answer, CheckError, Probe, require

WRONG = b"0123456789abcdef"  # a revision that no file has
ABSENT = b'"check-board: no such name"'

_TEXT_SIZE = 70  # fits a frame even if every byte is escaped
_INFO = re.compile(rb"%d (-|[0-9a-f]{8}) ([0-9a-f]{16}) (\d{1,9}) (\d{1,15}) (.*)" % PROTOCOL, re.S)


class SkipError(Exception):
    """The check can't be made here, which is no fault of the board's."""


class StopError(CheckError):
    """Going on could harm a memory."""


@dataclass(frozen=True)
class Info:
    board_id: bytes
    revision: bytes
    size: int
    character: bytes


@dataclass(frozen=True)
class Timing:
    what: str
    measured_seconds: float
    modelled_seconds: float


def revision(data: bytes) -> bytes:
    return revision_of(data).encode()


def text_of(value: Any) -> bytes:
    return dump(value).encode()


def succeeded(answer: Answer, what: str) -> bytes:
    if answer.code == "full":
        raise SkipError("the flash has no room for it")
    require(answer.code != "command", f"{what} is unknown to it. {UPGRADE}")
    require(not answer.code, f"{what} got {answer}")
    return answer.data


def refused(answer: Answer, code: str, what: str) -> None:
    if answer.code == "full" and code != "full":
        raise SkipError("the flash has no room for it")
    require(answer.code == code, f"{what} got {answer} in place of `{code}`")


class CheckedStore:
    def __init__(self, probe: Probe, prefix: bytes = b"") -> None:
        self.probe = probe
        self.prefix = prefix
        self.data = b""  # what its file should hold
        self.timings: dict[str, Timing] = {}  # the last of each kind

    @property
    def now(self) -> bytes:
        return revision(self.data)

    def ask(self, message: bytes) -> Answer:
        return self.probe.ask(self.prefix + message)

    def reply(self, message: bytes) -> bytes:
        return succeeded(self.ask(message), f"`{message.split()[0].decode()}`")

    def info(self) -> Info:
        if not (words := _INFO.fullmatch(self.reply(b"info"))):
            raise CheckError("the reply to `info` is malformed")
        return Info(words[1], words[2], int(words[3]), words[5])

    def patch(self, before: bytes, after: bytes, edits: bytes = b"") -> Answer:
        return self.ask(b"patch %s %s %s" % (before, after, edits))

    def begin_splice(self, before: bytes, after: bytes, size: int) -> Answer:
        self.probe.begin()
        return self.probe.send(MORE, self.prefix + b"splice %s %s %d" % (before, after, size))

    def fill(self, before: bytes, data: bytes) -> Answer:
        """A splice that brings every byte. Returns its last answer."""
        answer = self.begin_splice(before, revision(data), len(data))
        if answer.code:
            return answer
        require(answer.data.isdigit(), "the answer to a splice's header is no number")
        for start in range(int(answer.data), len(data), _TEXT_SIZE):
            answer = self.probe.send(MORE, b":" + data[start : start + _TEXT_SIZE])
            if answer.code:
                return answer
        return self.probe.send(END, b"")

    def wrote(self, answer: Answer, data: bytes, what: str) -> None:
        """That answer must have acknowledged a write that leaves the file holding `data`."""
        require(not succeeded(answer, what), f"the reply to {what} is not empty")
        self.data = data
        self.is_unchanged(f"{what} left other bytes than it should")
        require(answer.waited, f"no `*` came before the answer to {what}")

    def refuses(self, answer: Answer, code: str, what: str) -> None:
        refused(answer, code, what)
        self.is_unchanged(f"{what} was refused, but changed the store")

    def is_unchanged(self, fault: str) -> None:
        found = self.info()
        require((found.revision, found.size) == (self.now, len(self.data)), fault)

    @contextmanager
    def timed(self, what: str, written: int = 0, scanned: int = 0) -> Iterator[None]:
        probe = self.probe
        elapsed = countdown(0)
        frames = probe.frames
        wire_bytes = probe.wire_bytes
        yield
        modelled = timing.wire_seconds(probe.wire_bytes - wire_bytes)
        modelled += timing.cpu_seconds(frames=probe.frames - frames, scanned=scanned)
        if written:
            modelled += timing.rewrite_seconds(written)
        self.timings[what.split(",")[0]] = Timing(what, abs(elapsed()), modelled)
