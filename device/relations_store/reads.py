"""The commands that send the file, a part of it, or checksums of it."""

from binascii import crc32

from . import flash
from .flash import StoreError
from .framing import END, MORE, WAIT, WINDOW, fit
from .layout import Layout
from .words import string

if False:  # for type checkers
    from typing import Iterator

    from .commands import Exchange
    from .store import Store

_MAX_SUMS = 26  # of 8 digits each, in one frame


def run(command: str, store: "Store", words: "Iterator[bytes]") -> "Exchange":
    if command == "read":
        return _read(store, words)
    if command == "slice":
        return _slice(store, *words)
    return _sums(store, *words)


def _read(store: "Store", words: "Iterator[bytes]") -> "Exchange":
    keys = list(map(string, words))
    if keys:
        span = store.look(Layout.locate, keys)
        if not span:
            raise StoreError("missing", "no such target or field")
    else:
        span = range(store.size())
    return _send(store, store.revision(), span)


def _slice(store: "Store", revision: bytes, start: bytes, size: bytes) -> "Exchange":
    return _send(store, revision, _span(store, start, size))


def _sums(store: "Store", revision: bytes, start: bytes, size: bytes, step: bytes) -> "Exchange":
    yield WAIT, b""
    store.expect(revision)
    span = _span(store, start, size)
    stride = int(step)
    if len(span) > _MAX_SUMS * stride:
        raise StoreError("limit", "a frame holds at most 26 sums")
    reply = b""
    with flash.reader(store.path) as file:
        for at in range(span.start, span.stop, stride):
            checksum = 0
            for block in flash.blocks(file, range(at, min(at + stride, span.stop))):
                checksum = crc32(block, checksum)
            reply += b"%08x" % checksum
    yield END, reply


def _span(store: "Store", start: bytes, size: bytes) -> range:
    """As much of that stretch as the file has."""
    if not start.isdigit() or not size.isdigit():
        raise ValueError
    end = min(int(start) + int(size), store.size())
    return range(min(int(start), end), end)


def _send(store: "Store", revision: bytes, span: range) -> "Exchange":
    at = span.start
    while True:
        store.expect(revision)  # a program may write between two frames
        data = flash.read(store.path, at, min(WINDOW, span.stop - at))
        size = fit(data)
        at += size
        mark = MORE if size and at < span.stop else END
        yield mark, data[:size]
