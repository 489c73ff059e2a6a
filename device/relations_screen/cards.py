"""Reads from the store what a page says of each target."""

import json
from binascii import crc32
from collections import namedtuple

from relations_store import Store, StoreError

from . import const

if False:  # for type checkers
    from typing import Iterator

# A closeness and how far it has just moved are in hundredths. Each note is a field and a text.
Card = namedtuple("Card", ("target", "closeness", "move", "notes"))

# The only fields of text that are ever shown, and how many of the newest items of each.
FEELING = (("feeling", 1),)
DETAILS = FEELING + (("pinned", 8), ("likes", 3))

# How the lines start that `survey` wants. The file is laid out as by `json.dumps(indent=2)`.
_TARGET = const(b'  "')
_CLOSENESS = const(b'    "closeness": ')
_BLOCK = const(256)  # a crowded heap may have no larger gap
_MAX_TARGET_LINE = const(800)  # enough for the longest id
_MAX_OTHER_LINE = const(64)  # and for any closeness
_MAX_LETTERS = const(110)  # no page has room for more

# A record in `Moves` is four bytes of checksum and one of closeness. A dict would take far more.
_KEY_SIZE = const(4)
_RECORD_SIZE = const(5)
_RECORDS = const(128)
_UNKNOWN = const(255)


def survey(store: Store) -> "Iterator[tuple[str, int | None]]":
    """Each target, and its closeness in hundredths, from one pass over the file."""
    target = None
    closeness = None
    for line in _lines(store):
        if line.startswith(_CLOSENESS):
            is_whole = len(line) < _MAX_OTHER_LINE
            closeness = _hundredths(line[len(_CLOSENESS) :]) if is_whole else None
        else:
            if target is not None:
                yield target, closeness
            # With its escapes blanked out, the key ends at a quote and a colon.
            plain = line.replace(b"\\\\", b"..").replace(b'\\"', b"..")
            end = plain.find(b'": ', len(_TARGET))
            # Without that, the id is too long, or a hand has typed an item at this indent.
            target = json.loads(line[: end + 1]) if end > 0 else None
            closeness = None
    if target is not None:
        yield target, closeness


def _lines(store: Store) -> "Iterator[bytes]":
    """The starts of the lines that matter. The file is closed at each yield, for a write's sake."""
    offset = 0
    rest = b""  # the start of a line that goes on in the next block
    size = store.size()
    while offset < size:
        found: "list[bytes]" = []
        with open(store.path, "rb") as file:
            file.seek(offset)
            while offset < size and not found:
                lines = file.read(_BLOCK).split(b"\n")
                offset += _BLOCK
                lines[0] = _joined(rest, lines[0])
                rest = lines.pop()
                for line in lines:
                    if line.startswith(_TARGET) or line.startswith(_CLOSENESS):
                        found.append(line)
        del lines  # the heap may be needed before the next step
        yield from found


def _joined(start: bytes, end: bytes) -> bytes:
    """As much of a line as `survey` may need."""
    line = start + end
    return line[: _MAX_TARGET_LINE if line.startswith(_TARGET) else _MAX_OTHER_LINE]


def _hundredths(text: bytes) -> "int | None":
    try:
        value = float(text.decode().strip('",'))  # a hand may have quoted it
        return min(max(round(value * 100), 0), 100)
    except (ValueError, OverflowError):
        return None


def texts(store: Store, target: str, field: str, count: int) -> "list[str]":
    """Newest first."""
    try:
        found = []
        for text in reversed(store.newest(target, field, count)):
            if isinstance(text, str):
                ending = "..." if len(text) > _MAX_LETTERS else ""
                found.append(text[:_MAX_LETTERS] + ending)
        return found
    except MemoryError:
        if count == 1:
            return ["(too long to show)"]
        return texts(store, target, field, count // 2)
    except (StoreError, ValueError):  # a file copied there by hand, until the next sync
        return []


class Moves:
    """Remembers the closeness of 128 targets, to show how it moves."""

    def __init__(self) -> None:
        # The oldest comes first, and at the start all are zeros. It is edited in place, since a
        # small heap may have no room for a copy.
        self.records = bytearray(_RECORDS * _RECORD_SIZE)

    def note(self, character: str, target: str, closeness: "int | None") -> int:
        """Note a closeness. Returns how far it has moved, if that is known."""
        key = _key(character, target)
        at = self.records.find(key)
        if at >= 0:
            before = self.records[at + _KEY_SIZE]
        else:
            before = _UNKNOWN
            at = 0  # the oldest makes way
        self.records[at : at + _RECORD_SIZE] = b""
        self.records.extend(key + bytes([_UNKNOWN if closeness is None else closeness]))
        if closeness is None or before == _UNKNOWN:
            return 0
        return closeness - before

    def offer(self, character: str, target: str, closeness: "int | None") -> None:
        """Note a closeness, unless another would have to make way."""
        has_room = not any(self.records[:_RECORD_SIZE])
        if has_room or _key(character, target) in self.records:
            self.note(character, target, closeness)


def _key(character: str, target: str) -> bytes:
    return crc32((character + "/" + target).encode()).to_bytes(_KEY_SIZE, "big")
