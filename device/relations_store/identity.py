"""The commands about the board itself: what it runs, and whose memories it holds."""

import json
import sys

from . import heap
from .commands import reply
from .framing import WAIT
from .store import Store, characters, quote
from .words import next_string

if False:  # for type checkers
    from typing import Iterator

    from .commands import Exchange, Report


def run(command: str, store: Store, words: "Iterator[bytes]", report: "Report") -> "Exchange":
    if command == "about":
        return reply(_about())
    if command == "characters":
        return reply(b"\n".join(map(quote, characters(store.folder))))
    if command == "claim":
        return _claim(store, words, report)
    return _owner(store, words)


def _about() -> bytes:
    python = sys.implementation
    name = "uiflow2" if "/flash/libs" in sys.path else python.name
    version = "%d.%d.%d" % python.version[:3]
    machine = getattr(python, "_machine", "simulator")
    return " ".join([str(heap.free()), name, version, machine]).encode()


def _claim(store: Store, words: "Iterator[bytes]", report: "Report") -> "Exchange":
    character = json.loads(next_string(words)).encode()
    yield WAIT, b""
    store.claim(character)
    report(store, [])


def _owner(store: Store, words: "Iterator[bytes]") -> "Exchange":
    owner = quote(json.loads(next_string(words)))  # spelt as a key in the file would be
    if owner != store.owner():
        yield WAIT, b""
        store.write_line("owner", owner)
