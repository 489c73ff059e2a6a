"""Frames, for both ends of the line: `#>3fa2c1 0=payload$crc32`.

A frame holds one `#`, its first byte. So a reader can resynchronise on it, and a REPL takes the
line for a comment. The `$` is no Python token, so a frame that lost its head can't run either.
"""

import re
from binascii import crc32

PROTOCOL = 1
MAX_FRAME = 240  # a UART board's receive buffer holds 259 bytes
MAX_MESSAGE = 4096
ROOM = MAX_FRAME - 25  # what the longest header and the checksum leave
WINDOW = 264  # how many raw bytes `fit` wants to see

REQUEST, REPLY, TYPED = b"#>", b"#<", b"#:"
MORE, END, ERROR, WAIT = b"+", b"=", b"!", b"*"

_ITEM_INDENT = b"\n      "
_HEAD = re.compile(b"(......) ([0-9a-f]+)([+=!*])")
# Control bytes, then the invalid UTF-8 that MicroPython's decode() lets through.
_UNSAFE = re.compile(
    b"[^ -~\x80-\xbf\xc2-\xf4]|\xe0[\x80-\x9f]|\xed[\xa0-\xbf]|\xf0[\x80-\x8f]|\xf4[\x90-\xbf]"
)


def is_plain(text: bytes) -> bool:
    try:
        text.decode()
    except UnicodeError:
        return False
    return not _UNSAFE.search(text)


def escape(data: bytes) -> bytes:
    for byte in b"%#$|~":
        data = data.replace(bytes((byte,)), b"%%%02x" % byte)
    data = data.replace(_ITEM_INDENT, b"~").replace(b"\n", b"|")
    if is_plain(data):
        return data
    text = bytearray()
    for byte in data:
        text.extend(bytes((byte,)) if 32 <= byte < 127 else b"%%%02x" % byte)
    return bytes(text)


def unescape(text: bytes) -> bytes:
    data, at = text.replace(b"~", _ITEM_INDENT).replace(b"|", b"\n"), 0
    while at := data.find(b"%", at) + 1:
        data = data[: at - 1] + bytes((int(data[at : at + 2], 16),)) + data[at + 2 :]
    return data


def fit(data: bytes) -> int:
    """How many leading bytes of `data` one frame can carry without splitting a character."""
    size = min(len(data), WINDOW - 1)
    while True:
        earliest = size - 3
        while earliest < size < len(data) and data[size] & 0xC0 == 0x80:
            size -= 1
        needed = len(escape(data[:size]))
        if needed <= ROOM:
            return size
        size = size * ROOM // needed


def encode(direction: bytes, request: bytes, index: int, mark: bytes, data: bytes) -> bytes:
    body = direction + request + b" %x" % index + mark + escape(data)
    return body + b"$%08x\n" % crc32(body)


def decode(direction: bytes, line: bytes) -> "tuple[bytes, int, bytes, bytes] | None":
    """Request id, index, mark and data, or None if `line` is no intact frame in that direction."""
    body = line[:-9]
    head = _HEAD.match(body[2:16])
    if not head or line[:2] != direction or line[-9:] != b"$%08x" % crc32(body):
        return None
    try:
        data = unescape(body[2 + len(head.group(0)) :])
    except ValueError:
        return None
    return head.group(1), int(head.group(2), 16), head.group(3), data


class LineReader:
    """Picks the stretches from `#` to a line end out of a byte stream, in fixed memory."""

    def __init__(self) -> None:
        self._line, self._size = memoryview(bytearray(MAX_FRAME)), 0

    def push(self, byte: int) -> "bytes | None":
        size = self._size
        if byte == 10 or byte == 13:
            self._size = 0
            return bytes(self._line[:size]) if size else None
        if byte == 35:
            size = 0
        elif not 0 < size < MAX_FRAME:
            self._size = 0
            return None
        self._line[size] = byte
        self._size = size + 1
        return None
