"""Looks after a small heap. Under CPython, in the simulator, none of this does anything.

MicroPython never moves an object. One that is made amid garbage splits the free heap for good, and
a buffer may then find no room although plenty is free. Collecting early prevents that.
"""

import gc
import sys

IS_MICROPYTHON = sys.implementation.name == "micropython"
OFTEN = 2048  # bytes allocated between two collections
AMPLE = 24000  # bytes free, beyond which it need not be collected so often


def tidy() -> None:
    if IS_MICROPYTHON:
        gc.collect()


def free() -> int:
    tidy()
    return gc.mem_free() if IS_MICROPYTHON else 0  # type: ignore[attr-defined]


def collect_every(size: int) -> int:
    """Collect whenever so many bytes have been allocated. Returns the setting that it replaces."""
    if not IS_MICROPYTHON:
        return size
    before: int = gc.threshold()  # type: ignore[attr-defined]
    gc.threshold(size)  # type: ignore[attr-defined]
    return before
