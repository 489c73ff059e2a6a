"""What each request does.

A request may take many frames, so it runs as a generator, called an exchange:

    mark, data = yield MORE, b""    answers a frame, and gets the next one
    yield WAIT, b""                 warns the host that slow work follows
    yield END, b""                  gives the last answer; the generator is then closed

The code of most commands is imported where it is needed, so that `unload` can give its heap back.
"""

import sys

from . import heap
from .flash import StoreError
from .framing import END, MAX_MESSAGE, MORE, PROTOCOL, WAIT, fit
from .words import hexadecimal, tokens

if False:  # for type checkers
    from typing import Callable, Generator, Iterator

    from .store import Store

    Exchange = Generator[tuple[bytes, bytes], tuple[bytes, bytes], None]
    Report = Callable[[Store, list[str]], None]  # is told of a change, and of its targets


def run(store: "Store", mark: bytes, data: bytes, report: "Report") -> "Exchange":
    """The exchange that starts with this frame."""
    if data.startswith(b"for "):
        _, key, data = data.split(b" ", 2)
        store = store.sibling(hexadecimal(key))
    if mark == MORE and data.startswith(b"splice "):
        from . import splice

        yield from splice.run(store, data, report)
    else:  # any other request is collected first
        parts = [data]
        while mark == MORE:
            heap.tidy()
            mark, data = yield MORE, b""
            parts.append(data)
            if sum(map(len, parts)) > MAX_MESSAGE:
                raise StoreError("limit", "a message holds at most 4096 bytes")
        yield from _command(store, tokens(parts), report)
    yield END, b""


def unload() -> None:
    """Drop the code that only some commands need."""
    for name in ("patch", "plan", "splice", "reads", "identity"):
        if sys.modules.pop("relations_store." + name, None):
            delattr(sys.modules["relations_store"], name)


def _command(store: "Store", words: "Iterator[bytes]", report: "Report") -> "Exchange":
    command = next(words, b"").decode()  # a short str constant takes less heap than bytes do
    if command == "info":
        return reply(_info(store))
    if command == "whose":
        return reply(store.owner())
    if command == "discard":
        return _discard(store)
    if command == "patch":
        from . import patch

        return patch.run(store, words, report)
    if command in ("read", "slice", "sums"):
        from . import reads

        return reads.run(command, store, words)
    if command in ("about", "characters", "claim", "owner"):
        from . import identity

        return identity.run(command, store, words, report)
    raise StoreError("command", "no such command")


def reply(data: bytes) -> "Exchange":
    size = fit(data)
    while size < len(data):
        yield MORE, data[:size]
        data = data[size:]
        size = fit(data)
    yield END, data


def _info(store: "Store") -> bytes:
    board, character = store.identity()
    sizes = b"%d %d" % (store.size(), store.free())
    return b" ".join([str(PROTOCOL).encode(), board, store.revision(), sizes, character])


def _discard(store: "Store") -> "Exchange":
    yield WAIT, b""
    store.discard()
