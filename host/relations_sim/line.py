"""The serial line between a simulated board and a host, as slow and as bad as you ask."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass

import relations_timing as timing

from .board import SimulatedBoard

RECEIVE_BUFFER = 259
BOOT_NOISE = (
    b"\xfe\x00ets Jul 29 2019 12:21:46\r\n\r\nrst:0x1 (POWERON_RESET),boot:0x17\r\n"
    b"\x1b[0;32mI (31) boot: ## Label  Usage\x1b[0m\r\nMPY: soft reboot\r\n\r\x02"
)


@dataclass(frozen=True)
class Realism:
    baud: int | None = None  # None: as fast as it goes
    slow_flash: bool = False  # writes take their time, and the receive buffer overflows meanwhile
    boot_noise: bool = False
    damage: float = 0.0  # the chance that a byte is dropped, changed or repeated
    seed: int = 0


class Line:
    """`receive` returns what the host has sent, without waiting. `transmit` sends to the host."""

    def __init__(
        self,
        board: SimulatedBoard,
        receive: Callable[[], bytes],
        transmit: Callable[[bytes], object],
        realism: Realism,
    ) -> None:
        self._board = board
        self._receive = receive
        self._transmit = transmit
        self._realism = realism
        self._random = random.Random(realism.seed)
        self._buffered = b""
        self._busy_seconds = 0.0
        self._boot()
        board.on_output = self._answer
        board.on_busy = self._owe
        board.on_boot = self._boot

    def pump(self) -> None:
        """Carry what the host has sent to the board, and the answers back."""
        self._buffered = self._receive()
        self._busy_seconds = 0  # a program's write is over by now
        while self._buffered:
            data = self._buffered
            self._buffered = b""
            self._board.feed(self._carry(data))

    def _boot(self) -> None:
        self._noise = BOOT_NOISE if self._realism.boot_noise else b""

    def _answer(self, data: bytes) -> None:
        self._stall()
        # The noise waits for a listener: opening a port discards what came before.
        noise = self._noise
        self._noise = b""
        self._transmit(self._carry(noise + data))

    def _owe(self, seconds: float) -> None:
        self._busy_seconds += seconds

    def _stall(self) -> None:
        seconds = self._busy_seconds
        self._busy_seconds = 0
        if seconds and self._realism.slow_flash:
            time.sleep(seconds)
            self._buffered = (self._buffered + self._receive())[:RECEIVE_BUFFER]

    def _carry(self, data: bytes) -> bytes:
        if self._realism.baud:
            time.sleep(timing.wire_seconds(len(data), self._realism.baud))
        if not self._realism.damage:
            return data
        carried = bytearray()
        for byte in data:
            if self._random.random() >= self._realism.damage:
                carried.append(byte)
            else:
                carried += self._random.choice([b"", self._random.randbytes(1), bytes([byte] * 2)])
        return bytes(carried)
