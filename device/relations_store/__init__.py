"""Keeps relations.json on a MicroPython board's flash and serves it over the serial line."""

# ruff: noqa: I001 - compiling takes more heap than running, so the largest module goes first
from .store import Store
from .console import Console, serve
from .errors import StoreError

__all__ = ["Console", "Store", "StoreError", "serve"]
