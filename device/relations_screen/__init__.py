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


# Compiling on the board takes several times the heap that running does, and much time. So only
# the bytecode that `relations install` brings can be unloaded and loaded again as it is needed.
_IS_COMPILED = __file__.endswith(".mpy")

# Free bytes of heap, as measured on 32-bit MicroPython. A test holds `_NEEDED` to that.
_NEEDED = 45700 if _IS_COMPILED else 54700  # before anything is loaded
_AMPLE = const(80000)  # then, to have no need of sparing it
_RESERVE = const(6500)  # for the store's requests, once everything is

DRAWING_CODE = ("wide", "narrow", "pages", "parts", "canvas", "text")

_QUIET_MS = const(100)  # longer than the gaps between a transfer's frames
_IDLE_MS = const(20)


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
        unload("screen", "tasks", "cards", *DRAWING_CODE)

    import relations_store

    relations_store.serve()


def unload(*names: str) -> None:
    """Give the heap of these modules back."""
    for name in names:
        module = sys.modules.pop("relations_screen." + name, None)
        if module:
            module.__dict__.clear()


def _load(m5: "Any", is_short: bool) -> "tuple[Any, Any]":
    """Returns the console and the screen. The imports wait until now, so that they may fail."""
    import micropython

    gc.threshold(1024)  # collecting early keeps a small heap in one piece
    micropython.opt_level(3)  # no line numbers
    try:
        from relations_store import Console, Store

        console = Console(Store())
        if is_short and _IS_COMPILED:
            console.unload_when_idle()
        # Compiling takes several times the heap that running does, so the largest go first.
        from . import parts, tasks, text, pages  # noqa: F401  # isort: skip
        from .screen import Screen

        screen = Screen(m5, os.getcwd())
    finally:
        micropython.opt_level(0)
        if not is_short:
            gc.threshold(-1)  # there is room to collect only when it is full
    gc.collect()
    if gc.mem_free() < _RESERVE:
        raise MemoryError("the store needs this heap")
    return console, screen


def _run(m5: "Any") -> None:
    """The screen gets its turn only while the serial line is quiet."""
    is_short = gc.mem_free() < _AMPLE
    console, screen = _load(m5, is_short)
    line = select.poll()
    line.register(sys.stdin, select.POLLIN)
    wait_ms = 0
    before = time.ticks_ms()
    while True:
        if line.poll(wait_ms):
            if is_short and _IS_COMPILED:  # the store's code and the screen's take turns
                screen.unload_pages()
            console.poll(_IDLE_MS)
            screen.hear(console.changed)
            wait_ms = _QUIET_MS
        else:
            now = time.ticks_ms()
            is_busy = screen.turn(time.ticks_diff(now, before))
            before = now
            wait_ms = 0 if is_busy else _IDLE_MS
