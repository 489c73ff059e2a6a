"""Keeps relations.json on a MicroPython board's flash and serves it over the serial line."""

import gc
import sys


class StoreError(Exception):
    """A refusal that left the store unchanged. `args` is a stable code and a detail."""


def tidy() -> None:
    """MicroPython never moves objects. What is made amid garbage splits the free heap for good."""
    if sys.implementation.name == "micropython":
        gc.collect()


# Compiling takes more heap than running does: collect often, and take the largest modules first.
_threshold = getattr(gc, "threshold", lambda *size: -1)  # CPython has none
_usual, _ = _threshold(), _threshold(4096)
for _name in ("layout", "commands", "server", "console"):
    __import__(__name__ + "." + _name)
_threshold(2048 if getattr(gc, "mem_free", int)() < 24000 else _usual)  # a tight heap keeps at it

from .console import Console, serve  # noqa: E402
from .store import Store, characters  # noqa: E402

__all__ = ["Console", "Store", "StoreError", "characters", "serve"]
