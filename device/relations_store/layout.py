"""Finds things in a file that is laid out as by `json.dumps(indent=2)`, without parsing it.

    {
      "owner": {          a target, at depth 1
        "likes": [        a field, at depth 2
          "rain"          an item, at depth 3
        ]
      }
    }

A JSON string holds no raw newline, so a newline and an indent name a depth exactly. A place in the
file is a `range` of bytes, called a span. An empty span means that there is no such thing.
"""

from .flash import BLOCK, StoreError
from .words import string_end

if False:  # for type checkers
    from io import BufferedIOBase

# The depths, and how a line starts at each.
TARGET = 1
FIELD = 2
ITEM = 3
INDENT = (b"\n", b"\n  ", b"\n    ", b"\n      ")

OBJECT = b"{}"
LIST = b"[]"
NOWHERE = range(0)
_MAX_KEY = 770  # the longest id, with every character escaped, in its quotes


def require(holds: bool) -> None:
    if not holds:
        raise StoreError("layout", "another shape; sync the board")


class Layout:
    def __init__(self, file: "BufferedIOBase") -> None:
        self._file = file
        size = file.seek(0, 2)  # to the end
        self.root = range(size)
        if size > len(OBJECT):
            require(self.read(0, 5) == b'{\n  "')
            require(self.read(size - 2, 2) == b"\n}")

    def locate(self, keys: "list[bytes]") -> range:
        """The span of the value under a target, or under a target and a field."""
        span = self.root
        for depth, key in enumerate(keys, TARGET):
            span = self.value(span, depth, key)
        return span

    def value(self, within: range, depth: int, key: bytes) -> range:
        """The span of the first value in `within` that has this key at this depth."""
        head = INDENT[depth] + key + b": "
        start = self.find(head, within.start, within.stop)
        if start < 0:
            return NOWHERE
        start += len(head)
        opening = self.read(start, 2)
        for brackets in (OBJECT, LIST):
            if opening[:1] == brackets[:1] and opening != brackets:
                closing = INDENT[depth] + brackets[1:]
                end = self.find(closing, start, within.stop)
                require(opening.endswith(b"\n") and end > 0)
                return range(start, end + len(closing))
        # Any other value has the rest of its line to itself, but for a comma.
        end = self.find(b"\n", start, within.stop)
        require(end > 0)
        if self.read(end - 1, 1) == b",":
            end -= 1
        # A further member on the line would begin so. In a string, only its closing quote can.
        require(self.find(b', "', start, end - 1) < 0)
        return range(start, end)

    def text(self, keys: "list[bytes]", count: int = 0) -> bytes:
        """That value as JSON. Given a count, a list may start at the last so many strings."""
        span = self.locate(keys)
        if count and self.read(span.start, 1) == LIST[:1]:
            at = span.stop
            while count and at >= 0:
                at = self.rfind(INDENT[ITEM] + b'"', span.start, at)
                count -= 1
            if at >= 0:
                return LIST[:1] + self.read(at, span.stop - at)
        return self.read(span.start, len(span)) or b"null"

    def next_target(self, start: int) -> int:
        """Where the next target's line starts, or -1."""
        return self.find(INDENT[TARGET] + b'"', start, self.root.stop)

    def key(self, start: int) -> bytes:
        """The key of the target whose line starts there."""
        text = self.read(start + len(INDENT[TARGET]), _MAX_KEY)
        end = string_end(text)
        require(end > 0)
        return text[:end]

    def meanings(self, name: bytes) -> "list[bytes]":
        """The key of the target with this id, or else those of the targets with this alias."""
        if self.find(INDENT[TARGET] + name + b": ", 0, self.root.stop) >= 0:
            return [name]
        keys = []
        span = self.value(self.root, FIELD, b'"aliases"')
        while span:
            # A space precedes an item, and also a single value that stands in place of a list.
            if self.find(b" " + name, span.start - 1, span.stop) >= 0:
                start = self.rfind(INDENT[TARGET] + b'"', 0, span.start)
                keys.append(self.key(start))
            span = self.value(range(span.stop, self.root.stop), FIELD, b'"aliases"')
        return keys

    def find(self, needle: bytes, start: int, end: int) -> int:
        """As `bytes.find`. The blocks overlap, so that a needle across two is found."""
        while start < end:
            size = min(BLOCK + len(needle), end - start)
            found = self.read(start, size).find(needle)
            if found >= 0:
                return start + found
            start += BLOCK
        return -1

    def rfind(self, needle: bytes, start: int, end: int) -> int:
        """As `bytes.rfind`."""
        while start < end:
            at = max(start, end - BLOCK - len(needle))
            found = self.read(at, end - at).rfind(needle)
            if found >= 0:
                return at + found
            end -= BLOCK
        return -1

    def read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)
