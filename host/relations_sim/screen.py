"""relations_screen, unmodified, on the stand-in M5 and a clock that moves only when told."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from relations_screen.screen import Screen

from .m5 import M5, MODELS, hold_down, text_on
from .picture import picture

DEFAULT_MODEL = "cores3"
_TURN_MS = 100
_STEPS_AT_ONCE = 200  # a large store is read in turns with the line, as on a board


class SimulatedScreen:
    """Any thread may call it. It raises what the board would hide behind a dark screen."""

    def __init__(self, model: str, flash: Path, lock: threading.RLock) -> None:
        if model not in MODELS:
            raise ValueError(f"There is no model {model!r}. Choose from {', '.join(MODELS)}.")
        self.model = model
        self._flash = flash
        self._lock = lock
        self._screen: Screen | None = None
        self.m5 = M5(model)

    @property
    def text(self) -> str:
        """What it says, with a line for each piece of text, in the order drawn."""
        with self._lock:
            self._settle()
            return text_on(self.m5)

    @property
    def svg(self) -> str:
        with self._lock:
            self._settle()
            return self.snapshot()

    def snapshot(self) -> str:
        """As `svg`, without waiting for the screen to finish reading."""
        with self._lock:
            return picture([[self.m5]])

    def press(self, *, hold: bool = False) -> None:
        """Tap the screen, or press button A."""
        with self._lock:
            hold_down(self.m5, MODELS[self.model].button)
            self.wait(1 if hold else 0.1)
            hold_down(self.m5, "")
            self.wait(0.1)

    def wait(self, seconds: float) -> None:
        """Let that much of the screen's time pass, at once."""
        with self._lock:
            for _ in range(round(seconds * 1000 / _TURN_MS)):
                self._settle()
                self.work(_TURN_MS)
            self._settle()

    def work(self, elapsed_ms: int = 0) -> bool:
        """Take some steps. True if more are due."""
        with self._lock:
            for _ in range(_STEPS_AT_ONCE):
                if not self._screen or not self._screen.turn(elapsed_ms):
                    return False
                elapsed_ms = 0
            return True

    def hear(self, changed: tuple[str, list[str]] | None) -> None:
        if self._screen:
            self._screen.hear(changed)
        if changed:
            self.work()

    def switch_on(self) -> None:
        self._screen = Screen(self.m5, str(self._flash))
        self.work()

    def switch_off(self) -> None:
        self.m5 = M5(self.model)
        self._screen = None

    def _settle(self) -> None:
        while self.work():
            pass
        if self._screen and self._screen.error:
            raise self._screen.error


def _now_ms() -> int:
    return time.monotonic_ns() // 1_000_000


class PictureFile:
    """Runs a screen in real time, and keeps its picture in a file that is always whole."""

    def __init__(self, screen: SimulatedScreen, path: Path) -> None:
        self._screen = screen
        self._path = path
        self._then_ms = _now_ms()
        self._saved = ""
        self._save()

    def refresh(self) -> None:
        now_ms = _now_ms()
        self._screen.work(now_ms - self._then_ms)
        self._then_ms = now_ms
        with suppress(OSError):  # on Windows a viewer may hold the file; the next turn tries again
            self._save()

    def _save(self) -> None:
        if (svg := self._screen.snapshot()) != self._saved:
            temp = self._path.with_name(f".{self._path.name}.tmp")
            temp.write_bytes(svg.encode())
            temp.replace(self._path)
            self._saved = svg
