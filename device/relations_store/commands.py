"""What each request does. It is a generator, so that it can span frames; END closes it."""

import gc
import json
import sys

from . import transfers
from .errors import StoreError
from .framing import END, MAX_MESSAGE, MORE, PROTOCOL, WAIT, fit
from .heap import tidy
from .layout import Layout
from .patch import parse, take, tokens
from .store import Store, characters, quote


def run(store: Store, mark: bytes, data: bytes, report: "transfers.Report") -> "transfers.Exchange":
    if data.startswith(b"for "):
        _, key, data = data.split(b" ", 2)
        store = store.sibling(transfers.hexadecimal(key))
    if mark == MORE and (data.startswith(b"load ") or data.startswith(b"splice ")):
        yield from transfers.receive(store, data, report)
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
    elif command == b"characters":
        reply = b"\n".join(map(quote, characters(store.folder)))
    elif command == b"read":
        keys = [take(iter((word,))) for word in words]
        span = store.look(Layout.locate, keys) if keys else (0, store.size())
        if not span:
            raise StoreError("missing", "no such target or field")
        yield from transfers.send(store, store.revision(), *span)
    elif command == b"slice":
        yield from transfers.send(store, next(words, b""), *transfers.span(store, *words))
    elif command == b"sums":
        yield WAIT, b""
        reply = transfers.sums(store, *words)
    elif command == b"claim":
        character = json.loads(take(words)).encode()
        yield WAIT, b""
        store.claim(character)
        report(store, [])
    elif command == b"owner":
        owner = quote(json.loads(take(words)))
        if owner != store.owner():
            yield WAIT, b""
            store.write_line("owner", owner)
    elif command == b"discard":
        yield WAIT, b""
        store.discard()
    elif command == b"patch":
        before, after, patch = next(words, b""), next(words, b""), parse(words)
        targets = [json.loads(key) for key in patch]
        yield WAIT, b""
        tidy()
        store.apply(patch, before, after)
        report(store, targets)
    else:
        raise StoreError("command", "no such command")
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
