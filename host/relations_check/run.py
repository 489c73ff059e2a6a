"""Runs the checks, and writes the report."""

import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import relations_timing as timing
from relations_mcp import __version__
from relations_mcp.board.client import About, Board
from relations_mcp.board.errors import BoardError, RefusedError
from relations_mcp.board.link import SLOW_FLASH_FACTOR, Link
from relations_mcp.board.port import Port
from relations_mcp.model.text import clip

from . import reading, writing
from .checked_store import CheckedStore, Info, SkipError, StopError, Timing, revision
from .probe import CheckError, Probe, SilenceError, require

Verdict = Literal["ok", "FAILED", "skipped"]


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Verdict
    reason: str = ""

    def __str__(self) -> str:
        line = f"{self.verdict:8}{self.check}"
        return f"{line}: {self.reason}" if self.reason else line


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    timings: dict[str, Timing] = field(default_factory=dict)
    about: About | None = None
    resends: int = 0

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == "FAILED"]

    def summary(self) -> list[str]:
        lines = [f"Host: {__version__}, Python {platform.python_version()}, {platform.system()}"]
        if self.about:
            lines.append(f"Firmware: {clip(self.about.firmware, 120)}")
            lines.append(f"Free heap: {self.about.free_heap:,} bytes")
        lines += [
            f"Frames sent again: {self.resends}",
            "",
            f"{'':24}{'measured':>11}{'modelled':>11}",
        ]
        for row in self.timings.values():
            lines.append(f"{row.what:24}{row.measured_seconds:9.3f} s{row.modelled_seconds:9.3f} s")
        verdicts = [finding.verdict for finding in self.findings]
        counts = (f"{verdicts.count(v)} {v.lower()}" for v in dict.fromkeys(verdicts))
        if self.failures:
            outcome = "The board breaks the protocol"
        elif "skipped" in verdicts:
            outcome = "Not everything could be checked"
        else:
            outcome = "The board keeps the protocol"
        return [*lines, "", f"{outcome}: {', '.join(counts)}."]


def check_board(port: Port, tell: Callable[[Finding], object] = lambda finding: None) -> Report:
    """Raises BoardError if nothing answers at all, or if the port is lost."""
    run = _Run(port, tell)
    board = Board(Link(port))
    with suppress(RefusedError):
        board.link.request(b"info")  # the link knows a REPL, and waits for a board that boots
    with suppress(BoardError):
        run.report.about = board.about()
    with suppress(StopError):
        run.all()
    run.report.resends = run.probe.resends
    return run.report


class _Run:
    def __init__(self, port: Port, tell: Callable[[Finding], object]) -> None:
        self.probe = Probe(port)
        self.report = Report()
        self._tell = tell
        self._memories: list[tuple[CheckedStore, Info]] = []

    def all(self) -> None:
        if self._judge("every store answers info", self._note_memories) != "ok":
            return
        store = CheckedStore(self.probe, writing.PREFIX)
        if self._judge("for: a scratch store", partial(writing.set_up, store)) == "ok":
            self._in_scratch(store)
        self._judge("every memory is as it was", self._compare_memories)

    def _in_scratch(self, store: CheckedStore) -> None:
        def from_the_sample(check: Callable[[CheckedStore], None]) -> None:
            writing.reset(store)
            check(store)

        self.report.timings = store.timings
        try:
            for check in (*reading.CHECKS, *writing.CHECKS):
                self._judge(str(check.__doc__), partial(from_the_sample, check))
        finally:
            with suppress(CheckError, SkipError, BoardError):
                writing.delete(store)

    def _note_memories(self) -> None:
        first = CheckedStore(self.probe)
        keys = map(revision, reading.listed(first))
        stores = [first, *(CheckedStore(self.probe, b"for %s " % key) for key in keys)]
        self._memories = [(store, store.info()) for store in stores]
        largest = max(info.size for _, info in self._memories)
        self.probe.patience += SLOW_FLASH_FACTOR * timing.rewrite_seconds(largest)

    def _compare_memories(self) -> None:
        is_same = all(store.info() == before for store, before in self._memories)
        require(is_same, "one has changed, which is a fault unless a program on the board wrote")

    def _judge(self, name: str, check: Callable[[], None]) -> Verdict:
        """Raises StopError if no further check should be made."""
        finding = Finding(name, "ok")
        must_stop = False
        try:
            check()
        except SkipError as skip:
            finding = Finding(name, "skipped", str(skip))
        except CheckError as fault:
            finding = Finding(name, "FAILED", str(fault))
            is_mute = isinstance(fault, SilenceError) and self._is_mute()
            must_stop = is_mute or isinstance(fault, StopError)
        self.report.findings.append(finding)
        self._tell(finding)
        if must_stop:
            raise StopError
        return finding.verdict

    def _is_mute(self) -> bool:
        try:
            self.probe.ask(b"info")
        except CheckError:
            return True
        return False
