"""What each request does. It is a generator, so that it can span frames; END closes it."""

import gc
import json
import sys

from .errors import StoreError
from .framing import END, MAX_MESSAGE, MORE, PROTOCOL, WAIT, WINDOW, fit
from .heap import tidy
from .patch import parse, take, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Generator

    from .store import Store

    # Is sent the mark and data of each further frame, and yields those of each answer.
    Exchange = Generator[tuple[bytes, bytes], tuple[bytes, bytes], None]


def run(store: "Store", mark: bytes, data: bytes) -> "Exchange":
    if mark == MORE and data.startswith(b"load "):
        yield from _load(store, data)
    parts = [data]
    while mark == MORE:
        tidy()
        mark, data = yield MORE, b""
        parts.append(data)
        if sum(map(len, parts)) > MAX_MESSAGE:
            raise StoreError("limit", "a message holds at most 4096 bytes")
    words = tokens(parts)
    command = next(words, b"")
    reply = b""
    if command == b"info":
        board, character = store.identity()
        numbers = b" %d %d " % (store.size(), store.free())
        reply = b"%d " % PROTOCOL + board + b" " + store.revision() + numbers + character
    elif command == b"about":
        reply = _about()
    elif command == b"read":
        yield from _read(store, [take(iter((word,))) for word in words])
    elif command == b"claim":
        character = json.loads(take(words)).encode()
        yield WAIT, b""
        store.claim(character)
    elif command == b"patch":
        before, after, patch = next(words, b""), next(words, b""), parse(words)
        yield WAIT, b""
        tidy()
        store.apply(patch, before, after)
    else:
        raise StoreError("command", "expected info, about, read, claim, patch or load")
    while True:
        size = fit(reply)
        yield (MORE if size < len(reply) else END), reply[:size]
        reply = reply[size:]


def _about() -> bytes:
    tidy()
    python = sys.implementation
    name = "uiflow2" if "/flash/libs" in sys.path else python.name
    version = "{}.{}.{}".format(*python.version)
    machine = getattr(python, "_machine", "simulator")
    return "{} {} {} {}".format(getattr(gc, "mem_free", int)(), name, version, machine).encode()


def _read(store: "Store", keys: "list[bytes]") -> "Exchange":
    revision = store.revision()
    span = store.locate(keys) if keys else (0, store.size())
    if not span:
        raise StoreError("missing", "no such target or field")
    at, end = span
    while True:
        store.expect(revision)
        data = store.read(at, min(WINDOW, end - at))
        size = fit(data)
        at += size
        yield (MORE if size and at < end else END), data[:size]


def _load(store: "Store", header: bytes) -> "Exchange":
    _, before, after, size = header.split()
    store.expect(before)
    draft = store.begin(int(size), ".new")
    try:
        mark = MORE
        while mark == MORE:
            mark, data = yield MORE, b""
            draft.write(data)
        yield WAIT, b""
        store.expect(before, True)
        store.commit(draft, after)
    finally:
        draft.close()
    yield END, b""
