"""Frames, for both ends of the line: `#>3fa2c1 0=payload$crc32`.

A frame holds one `#`, its first byte. So a reader can resynchronise on it, and a REPL takes the
line for a comment. The `$` is no Python token, so a frame that lost its head can't run either.
"""

import re
from binascii import crc32

PROTOCOL = 1
MAX_FRAME = 240  # a UART board's receive buffer holds 259 bytes
MAX_MESSAGE = 4096
WINDOW = 264  # how many raw bytes `fit` wants to see
_HEAD_SIZE = 15  # at most: direction, request id, space, index and mark
_TAIL_SIZE = 9  # `$` and the checksum
ROOM = MAX_FRAME - _HEAD_SIZE - _TAIL_SIZE - len("\n")  # for the escaped payload

# How a line starts.
REQUEST = b"#>"
REPLY = b"#<"
TYPED = b"#:"

# A frame's mark.
MORE = b"+"
END = b"="
ERROR = b"!"
WAIT = b"*"

_ITEM_INDENT = b"\n      "
_HEAD = re.compile(b"#.(......) ([0-9a-f]+)([+=!*])")
# Control bytes, then the invalid UTF-8 that MicroPython's decode() lets through.
_UNSAFE = re.compile(
    b"[^ -~\x80-\xbf\xc2-\xf4]|\xe0[\x80-\x9f]|\xed[\xa0-\xbf]|\xf0[\x80-\x8f]|\xf4[\x90-\xbf]"
)


def is_plain(text: bytes) -> bool:
    """Whether it is valid UTF-8 without control bytes."""
    try:
        text.decode()
    except UnicodeError:
        return False
    return not _UNSAFE.search(text)


def escape(data: bytes) -> bytes:
    for byte in b"%#$|~":
        data = data.replace(bytes([byte]), b"%%%02x" % byte)
    data = data.replace(_ITEM_INDENT, b"~").replace(b"\n", b"|")
    if is_plain(data):
        return data
    text = bytearray()
    for byte in data:
        if 0x20 <= byte < 0x7F:  # printable ASCII
            text.append(byte)
        else:
            text.extend(b"%%%02x" % byte)
    return bytes(text)


def unescape(text: bytes) -> bytes:
    data = text.replace(b"~", _ITEM_INDENT).replace(b"|", b"\n")
    at = data.find(b"%")
    while at >= 0:
        byte = int(data[at + 1 : at + 3], 16)
        data = data[:at] + bytes([byte]) + data[at + 3 :]
        at = data.find(b"%", at + 1)
    return data


def fit(data: bytes) -> int:
    """How many leading bytes of `data` one frame can carry without splitting a character."""
    size = min(len(data), WINDOW - 1)
    while True:
        # In UTF-8, up to three bytes of the form 10xxxxxx continue a character.
        for _ in range(3):
            if size < len(data) and data[size] >> 6 == 0b10:
                size = max(size - 1, 0)
        needed = len(escape(data[:size]))
        if needed <= ROOM:
            return size
        size = size * ROOM // needed


def encode(direction: bytes, request: bytes, index: int, mark: bytes, data: bytes) -> bytes:
    body = direction + request + b" %x" % index + mark + escape(data)
    return body + b"$%08x" % crc32(body) + b"\n"


def decode(direction: bytes, line: bytes) -> "tuple[bytes, int, bytes, bytes] | None":
    """Request id, index, mark and data, or None if `line` is no intact frame in that direction."""
    if not line.startswith(direction):
        return None
    body = line[:-_TAIL_SIZE]
    if line[-_TAIL_SIZE:] != b"$%08x" % crc32(body):
        return None
    head = _HEAD.match(body[:_HEAD_SIZE])
    if not head:
        return None
    try:
        data = unescape(body[len(head.group(0)) :])
    except ValueError:
        return None
    request = head.group(1)
    index = int(head.group(2), 16)
    mark = head.group(3)
    return request, index, mark, data


class LineReader:
    """Picks the stretches from `#` to a line end out of a byte stream, in fixed memory."""

    def __init__(self) -> None:
        self._buffer = memoryview(bytearray(MAX_FRAME))
        self._size = 0  # it stays 0 outside a stretch

    def push(self, byte: int) -> "bytes | None":
        """Returns the line that this byte ends, if it ends one."""
        size = self._size
        if byte == 0x0A or byte == 0x0D:  # LF or CR
            self._size = 0
            return bytes(self._buffer[:size]) if size else None
        if byte == 0x23:  # `#` starts afresh
            size = 0
        elif size == 0 or size == MAX_FRAME:  # junk, or too long for a frame
            self._size = 0
            return None
        self._buffer[size] = byte
        self._size = size + 1
        return None
