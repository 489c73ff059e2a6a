"""What each request does. It is a generator, so that it can span frames; END closes it."""

import gc
import json
import sys
from binascii import crc32

from .store import Store, characters, quote  # isort: skip  (the largest is compiled first)
from . import StoreError, flash, tidy
from .framing import END, MAX_MESSAGE, MORE, PROTOCOL, WAIT, WINDOW, fit
from .layout import Layout
from .patch import parse, take, tokens

if False:  # for type checkers; MicroPython compiles this to nothing
    from typing import Callable, Generator

    # Is sent the mark and data of each further frame, and yields those of each answer.
    Exchange = Generator[tuple[bytes, bytes], tuple[bytes, bytes], None]
    Report = Callable[[Store, list[str]], None]  # is told of a change, and its targets


def run(store: Store, mark: bytes, data: bytes, report: "Report") -> "Exchange":
    if data.startswith(b"for "):
        _, key, data = data.split(b" ", 2)
        store = store.sibling(_hexadecimal(key))
    if mark == MORE and (data.startswith(b"load ") or data.startswith(b"splice ")):
        yield from _receive(store, data, report)
    parts = [data]
    while mark == MORE:
        tidy()
        mark, data = yield MORE, b""
        parts.append(data)
        if sum(map(len, parts)) > MAX_MESSAGE:
            raise StoreError("limit", "a message holds at most 4096 bytes")
    words = tokens(parts)
    command, reply = next(words, b""), b""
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
        yield from _send(store, store.revision(), *span)
    elif command == b"slice":
        yield from _send(store, next(words, b""), *_span(store, *words))
    elif command == b"sums":
        yield WAIT, b""
        reply = _sums(store, *words)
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


def _hexadecimal(word: bytes) -> str:
    """A key or a revision, fit for a file name."""
    if len(word) != 16 or word.strip(b"0123456789abcdef"):
        raise ValueError
    return word.decode()


def _span(store: Store, start: bytes, size: bytes) -> "tuple[int, int]":
    if not (start + size).isdigit():
        raise ValueError
    return min(int(start), store.size()), min(int(start) + int(size), store.size())


def _sums(store: Store, revision: bytes, start: bytes, size: bytes, step: bytes) -> bytes:
    store.expect(revision)
    (first, end), reply = _span(store, start, size), b""
    if end - first > 26 * int(step):
        raise StoreError("limit", "a frame holds at most 26 sums")
    with flash.reader(store.path) as file:
        for at in range(first, end, int(step)):
            checksum = 0
            for block in flash.blocks(file, at, min(at + int(step), end)):
                checksum = crc32(block, checksum)
            reply += b"%08x" % checksum
    return reply


def _send(store: Store, revision: bytes, at: int, end: int) -> "Exchange":
    while True:
        store.expect(revision)
        data = flash.read(store.path, at, min(WINDOW, end - at))
        size = fit(data)
        at += size
        yield (MORE if size and at < end else END), data[:size]


def _receive(store: Store, header: bytes, report: "Report") -> "Exchange":
    command, before, after, size = header.split()
    is_load = command == b"load"
    name = "json.new" if is_load else "json." + _hexadecimal(after) + ".part"
    held, at = 0 if is_load else flash.size_of(store.stem + name), 0
    if held:
        yield WAIT, b""
    store.expect(before)
    if not is_load:
        before = store.revision()  # even with `-`, all copies come from one file
        store.discard(store.stem + name)
    with store.begin(int(size) - held, name) as draft:
        mark, answer = MORE, b"" if is_load else b"%d" % held
        while mark == MORE:
            (mark, data), answer = (yield MORE, answer), b""
            if is_load:
                draft.write(data)
            elif mark == MORE:
                words, text = data.split(b":", 1)
                if b"," in words:
                    yield WAIT, b""
                store.expect(before)
                at = _splice(store, draft, at, words, text)
        targets = [] if is_load else [json.loads(take(iter((word,)))) for word in tokens([data])]
        yield WAIT, b""
        store.expect(before, True)
        draft.write(b"")  # to learn if another write has broken this one off
        store.commit(draft, after)
        report(store, targets)
    yield END, b""


def _splice(store: Store, draft: flash.Draft, at: int, words: bytes, text: bytes) -> int:
    """`at` is where the last copy ended, and so is the result."""
    with flash.reader(store.path) as file:
        for word in words.split():
            if word.isdigit() and int(word) <= len(text):
                draft.write(text[: int(word)])
                text = text[int(word) :]
                continue
            skip, size = map(int, word.split(b","))
            start, at = at + skip, at + skip + size
            if not 0 <= start <= at <= store.size():
                raise StoreError("syntax", "a copy lies outside the file")
            for block in flash.blocks(file, start, at):
                draft.write(block)
    draft.write(text)
    return at
