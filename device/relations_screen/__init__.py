"""Serves as relations_store does, and shows what the board remembers. It needs UIFlow2's M5.

The modules, from the loop down to the pixels:

- screen, tasks: which page is due
- cards: what a page says
- wide, narrow, pages, parts: where things go on it
- canvas, text: writing
"""

# mypy: disable-error-code="attr-defined, import-not-found"

import gc
import os
import select
import sys
import time

if False:  # for type checkers; MicroPython compiles this to nothing
    from typing import Any, TypeVar

    Value = TypeVar("Value")


def const(value: "Value") -> "Value":
    """For CPython. MicroPython's compiler knows this name, and keeps no variable for the value."""
    return value


# Bytes of heap: before anything is loaded, and left for the store's longest request afterwards.
# Objects are larger on a 64-bit PC than on a board.
_NEEDED = 76000 if sys.maxsize > 0x7FFFFFFF else 48000
_RESERVE = 12500

_QUIET_MS = 100  # longer than the gaps between a transfer's frames
_IDLE_MS = 20


def serve() -> None:
    """Serve until Ctrl-C: with the screen if that works, and else without."""
    try:
        import M5

        gc.collect()
        # Without a display M5.Lcd exists all the same. In too small a heap even trying does harm.
        if M5.getDisplayCount() and gc.mem_free() >= _NEEDED:
            try:
                _run(M5)
            finally:
                M5.Lcd.fillScreen(0)
    except Exception as error:
        print("relations_screen:", type(error), error)
        for name in list(sys.modules):  # give the heap of the screen's code back
            if name.startswith("relations_screen."):
                sys.modules.pop(name).__dict__.clear()

    import relations_store

    relations_store.serve()


def _load(m5: "Any") -> "tuple[Any, Any]":
    """Returns the console and the screen. The imports wait until now, so that they may fail."""
    import micropython

    gc.threshold(1024)  # collecting early keeps a small heap in one piece
    micropython.opt_level(3)  # no line numbers
    try:
        from relations_store import Console, Store

        # Compiling takes several times the heap that running does, so the largest go first.
        from . import parts, tasks, text, pages  # noqa: F401  # isort: skip
        from .screen import Screen

        console = Console(Store())
        screen = Screen(m5, os.getcwd())
    finally:
        micropython.opt_level(0)
        gc.collect()
        if gc.mem_free() > 2 * _RESERVE:
            gc.threshold(-1)  # there is room to collect only when it is full
    if gc.mem_free() < _RESERVE:
        raise MemoryError("the store needs this heap")
    return console, screen


def _run(m5: "Any") -> None:
    """The screen gets its turn only while the serial line is quiet."""
    console, screen = _load(m5)
    line = select.poll()
    line.register(sys.stdin, select.POLLIN)
    wait_ms = 0
    before = time.ticks_ms()
    while True:
        if line.poll(wait_ms):
            console.poll(_IDLE_MS)
            screen.hear(console.changed)
            wait_ms = _QUIET_MS
        else:
            now = time.ticks_ms()
            is_busy = screen.turn(time.ticks_diff(now, before))
            before = now
            wait_ms = 0 if is_busy else _IDLE_MS
