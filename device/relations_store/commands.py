"""What each request does.

A request may take many frames, so it runs as a generator, called an exchange:

    mark, data = yield MORE, b""    answers a frame, and gets the next one
    yield WAIT, b""                 warns the host that slow work follows
    yield END, b""                  gives the last answer; the generator is then closed
"""

import json
import sys

from . import heap, reads, transfers
from .errors import StoreError
from .framing import END, MAX_MESSAGE, MORE, PROTOCOL, WAIT, fit
from .patch import next_string, parse, tokens
from .store import Store, characters, quote

if False:  # for type checkers
    from typing import Callable, Generator, Iterator

    Exchange = Generator[tuple[bytes, bytes], tuple[bytes, bytes], None]
    Report = Callable[[Store, list[str]], None]  # is told of a change, and of its targets


def run(store: Store, mark: bytes, data: bytes, report: "Report") -> "Exchange":
    """The exchange that starts with this frame."""
    if data.startswith(b"for "):
        _, key, data = data.split(b" ", 2)
        store = store.sibling(transfers.hexadecimal(key))
    if mark == MORE and data.startswith(b"splice "):
        yield from transfers.splice(store, data, report)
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


def _command(store: Store, words: "Iterator[bytes]", report: "Report") -> "Exchange":
    command = next(words, b"").decode()  # a short str constant takes less heap than bytes do
    if command == "info":
        return _reply(_info(store))
    if command == "about":
        return _reply(_about())
    if command == "characters":
        return _reply(b"\n".join(map(quote, characters(store.folder))))
    if command == "whose":
        return _reply(store.owner())
    if command == "read":
        return reads.read(store, words)
    if command == "slice":
        return reads.slice(store, *words)
    if command == "sums":
        return reads.sums(store, *words)
    if command == "claim":
        return _claim(store, words, report)
    if command == "owner":
        return _owner(store, words)
    if command == "discard":
        return transfers.discard(store)
    if command == "patch":
        return _patch(store, words, report)
    raise StoreError("command", "no such command")


def _reply(data: bytes) -> "Exchange":
    size = fit(data)
    while size < len(data):
        yield MORE, data[:size]
        data = data[size:]
        size = fit(data)
    yield END, data


def _info(store: Store) -> bytes:
    board, character = store.identity()
    sizes = b"%d %d" % (store.size(), store.free())
    return b" ".join([str(PROTOCOL).encode(), board, store.revision(), sizes, character])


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


def _patch(store: Store, words: "Iterator[bytes]", report: "Report") -> "Exchange":
    before = next(words, b"")
    after = next(words, b"")
    patch = parse(words)
    targets = [json.loads(key) for key in patch]
    yield WAIT, b""
    heap.tidy()
    store.apply(patch, before, after)
    report(store, targets)
