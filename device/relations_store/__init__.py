"""Keeps relations.json on a MicroPython board's flash and serves it over the serial line."""

from .heap import tidy

# Compiling takes more heap than running does, so the largest modules go first.
for _name in ("layout", "files", "store", "transfers", "commands", "server", "console"):
    __import__(__name__ + "." + _name)
    tidy()

from .console import Console, serve  # noqa: E402
from .errors import StoreError  # noqa: E402
from .store import Store, characters  # noqa: E402

__all__ = ["Console", "Store", "StoreError", "characters", "serve"]
