"""Serves as relations_store does, and shows what the board remembers. It needs UIFlow2's M5."""

import sys


def serve() -> None:
    """Serve until Ctrl-C: with the screen if that works, and else without."""
    try:
        _serve_with_screen()
    except Exception as error:
        print("relations_screen:", type(error), error)
        # Free the screen's heap, and that of a store which is only half imported.
        stem = "relations_screen" if "relations_store" in sys.modules else "relations_s"
        for name in [name for name in sys.modules if name.startswith(stem) and "." in name]:
            sys.modules.pop(name).__dict__.clear()
    __import__("relations_store").serve()


def _serve_with_screen() -> None:
    m5, gc, micropython, select, time = map(__import__, "M5 gc micropython select time".split())
    gc.collect()
    # Without a display M5.Lcd exists all the same. In too small a heap even trying leaves scars.
    if not m5.getDisplayCount() or gc.mem_free() < (68000 if sys.maxsize >> 32 else 42000):
        return
    try:
        gc.threshold(1024)  # collecting early keeps a small heap in one piece
        micropython.opt_level(3)  # no line numbers
        from . import pages, screen  # noqa: F401  (the largest is compiled first)

        package = __import__("relations_store")
        console, shown, line = package.Console(package.Store()), screen.Screen(m5), select.poll()
        line.register(sys.stdin, select.POLLIN)
        if gc.mem_free() < 14000:
            raise MemoryError("the store needs this heap")
        gc.threshold(1024 if gc.mem_free() < 24000 else -1)
        wait, now = 0, time.ticks_ms()
        while True:
            if line.poll(wait):
                shown.hear(console.changed if console.poll(20) else None)
                wait = 100  # ms: longer than the gaps between a transfer's frames
            else:
                then, now = now, time.ticks_ms()
                wait = 0 if shown.turn(time.ticks_diff(now, then)) else 20
    finally:
        gc.threshold(-1)
        micropython.opt_level(0)
        m5.Lcd.fillScreen(0)
