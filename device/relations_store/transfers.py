"""The requests that move a file, or parts of one, in any number of frames."""

import json
from binascii import crc32

from . import flash
from .errors import StoreError
from .framing import END, MORE, WAIT, WINDOW, fit
from .patch import take, tokens
from .store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Generator

    # Is sent the mark and data of each further frame, and yields those of each answer.
    Exchange = Generator[tuple[bytes, bytes], tuple[bytes, bytes], None]
    Report = Callable[[Store, list[str]], None]  # is told of a change, and its targets


def hexadecimal(word: bytes) -> str:
    """A key or a revision, fit for a file name."""
    if len(word) != 16 or word.strip(b"0123456789abcdef"):
        raise ValueError
    return word.decode()


def span(store: Store, start: bytes, size: bytes) -> "tuple[int, int]":
    if not (start + size).isdigit():
        raise ValueError
    return min(int(start), store.size()), min(int(start) + int(size), store.size())


def sums(store: Store, revision: bytes, start: bytes, size: bytes, step: bytes) -> bytes:
    store.expect(revision)
    (first, end), reply = span(store, start, size), b""
    if end - first > 26 * int(step):
        raise StoreError("limit", "a frame holds at most 26 sums")
    with flash.reader(store.path) as file:
        for at in range(first, end, int(step)):
            checksum = 0
            for block in flash.blocks(file, at, min(at + int(step), end)):
                checksum = crc32(block, checksum)
            reply += b"%08x" % checksum
    return reply


def send(store: Store, revision: bytes, at: int, end: int) -> "Exchange":
    while True:
        store.expect(revision)
        data = flash.read(store.path, at, min(WINDOW, end - at))
        size = fit(data)
        at += size
        yield (MORE if size and at < end else END), data[:size]


def receive(store: Store, header: bytes, report: "Report") -> "Exchange":
    command, before, after, size = header.split()
    is_load = command == b"load"
    name = "json.new" if is_load else "json." + hexadecimal(after) + ".part"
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
