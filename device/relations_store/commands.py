"""What each request does. A command is a generator, so that it can span frames."""

import gc
import sys

from .errors import StoreError
from .framing import END, MAX_MESSAGE, MORE, PROTOCOL, WAIT, WINDOW, fit
from .patch import parse, take, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Generator

    from .store import Store

    # Is sent the mark and data of each further frame, and yields those of each answer.
    Exchange = Generator[tuple[bytes, bytes], tuple[bytes, bytes], None]


def run(store: "Store", mark: bytes, message: bytes) -> "Exchange":
    if mark == MORE and message.startswith(b"load "):
        yield from _load(store, message)
        message = b""
    else:
        while mark == MORE:
            mark, data = yield MORE, b""
            message += data
            if len(message) > MAX_MESSAGE:
                raise StoreError("limit", "a message holds at most 4096 bytes")
        words = tokens(message)
        command = next(words, b"")
        if command == b"info":
            board, character = store.identity()
            numbers = b" %d %d " % (store.size(), store.free())
            message = b"%d " % PROTOCOL + board + b" " + store.revision() + numbers + character
        elif command == b"about":
            message = _about()
        elif command == b"read":
            yield from _read(store, [take(iter((word,))) for word in words])
        elif command == b"claim" and 6 < len(message) <= 6 + 512:
            yield WAIT, b""
            store.claim(message[6:])
            message = store.identity()[0]
        elif command == b"patch":
            before, after, patch = next(words, b""), next(words, b""), parse(words)
            message = b""
            yield WAIT, b""
            store.apply(patch, before, after)
        else:
            raise StoreError("command", "expected info, about, read, claim, patch or load")
    while True:
        size = fit(message)
        yield (MORE if size < len(message) else END), message[:size]
        message = message[size:]


def _about() -> bytes:
    gc.collect()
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
