"""relations.json and the board's identity. `get` and `update` are for other programs."""

import io
import json
import os
import sys
from binascii import hexlify
from hashlib import sha256

from .errors import StoreError
from .flash import Draft, recover, revision_of, stamp
from .layout import BLOCK, Layout, flatten
from .patch import list_edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, Sequence

    from .patch import Fields, Patch

ANY = b"-"  # in place of a revision: don't check
LISTS = ("likes", "dislikes", "important")
MAX_ID, MAX_STRING = 128, 16384

_UNESCAPED: "Any" = {} if sys.implementation.name == "micropython" else {"ensure_ascii": False}


def _quote(text: str) -> bytes:
    if not isinstance(text, str) or len(text.encode()) > MAX_STRING:
        raise ValueError("expected a string of at most 16 KiB")
    return json.dumps(text, **_UNESCAPED).encode()


class Store:
    def __init__(self, folder: "str | None" = None) -> None:
        self._folder = folder or os.getcwd()
        stem = self._folder.rstrip("/") + "/relations"
        self._path, self._identity_path = stem + ".json", stem + ".id"
        self.commits = 0
        self._known: "tuple[object, bytes] | None" = None  # the file's stamp and revision
        # A load has a temp file of its own, as `update` may run between its frames.
        recover(self._path, ".tmp", b"\n}")
        recover(self._path, ".new", b"\n}")
        recover(self._identity_path, ".tmp", b"\n")

    def get(self, target: str, field: "str | None" = None) -> "Any":
        """A target's entry, or one field of it. None if it isn't there."""
        span = self.locate([_quote(key) for key in (target, field) if key is not None])
        return span and json.loads(self.read(span[0], span[1] - span[0]))

    def update(self, target: str, remove: "Sequence[str]" = (), **values: "Any") -> None:
        """Take `remove` out of the lists, append to the lists named, and set the other fields."""
        key = _quote(target)
        if not target.strip() or len(target) > MAX_ID:
            raise ValueError("a target has 1 to 128 characters")
        fields: Fields = {}
        for name in LISTS:
            for side, items in enumerate((remove, values.pop(name, ()))):
                for item in (items,) if isinstance(items, str) else items:
                    list_edit(fields, _quote(name))[side].append(_quote(item))
        for name, value in values.items():
            if name == "closeness" and type(value) in (int, float) and 0 <= value <= 1:
                fields[b'"closeness"'] = repr(float(value)).encode()
            elif name in ("feeling", "notes"):
                fields[_quote(name)] = _quote(value)
            else:
                raise ValueError("unknown field, or closeness outside 0 to 1: " + name)
        self.apply({key: (0, fields)}, ANY, ANY)

    def identity(self) -> "list[bytes]":
        """The board's id and character: `-` and nothing until it is claimed."""
        if stamp(self._identity_path):
            with open(self._identity_path, "rb") as file:
                words = file.read().rstrip(b"\r\n").split(b" ", 1)
            if len(words) == 2:
                return words
        return [b"-", b""]

    def claim(self, character: bytes) -> None:
        draft = Draft(self._identity_path, ".tmp")
        try:
            draft.write(hexlify(os.urandom(4)) + b" " + character + b"\n")
            draft.commit()
        finally:
            draft.close()

    def size(self) -> int:
        return (stamp(self._path) or (0,))[0]

    def free(self) -> int:
        stat = os.statvfs(self._folder)
        return stat[1] * stat[4]

    def revision(self) -> bytes:
        now = stamp(self._path)
        if not self._known or self._known[0] != now:
            checksum = sha256()
            with self._open() as file:
                for _ in range(0, self.size(), BLOCK):
                    checksum.update(file.read(BLOCK))
            self._known = (now, revision_of(checksum))
        return self._known[1]

    def expect(self, revision: bytes, reread: bool = False) -> None:
        if reread:
            self._known = None
        if revision != ANY and revision != self.revision():
            raise StoreError("stale", "the store is at another revision")

    def locate(self, keys: "list[bytes]") -> "tuple[int, int] | None":
        with self._open() as file:
            return Layout(file, self.size()).locate(keys)

    def read(self, start: int, size: int) -> bytes:
        with self._open() as file:
            file.seek(start)
            return file.read(size)

    def apply(self, patch: "Patch", before: bytes, after: bytes) -> None:
        self.expect(before)
        size = self.size()
        if after == ANY and size <= 2 and self.identity()[1]:
            # A file begun from nothing, or from `{}`, isn't the one that the host saw here.
            self.claim(self.identity()[1])
        draft = None
        try:
            with self._open() as file:
                pieces = Layout(file, size, after != ANY).plan(patch)
                size = sum(len(p) if isinstance(p, bytes) else p[1] - p[0] for p in flatten(pieces))
                draft = self.begin(size, ".tmp")
                block = memoryview(bytearray(BLOCK))
                for piece in flatten(pieces):
                    if isinstance(piece, bytes):
                        draft.write(piece)
                        continue
                    file.seek(piece[0])
                    for left in range(piece[1] - piece[0], 0, -BLOCK):
                        part = block if left >= BLOCK else block[:left]
                        if file.readinto(part) != len(part):  # type: ignore[attr-defined]
                            raise OSError(5)
                        draft.write(part)
            self.commit(draft, after)
        finally:
            if draft:
                draft.close()

    def begin(self, size: int, suffix: str) -> Draft:
        size += size // 256  # littlefs keeps pointers in each block
        if size > self.free():  # refusing now spares the flash a write that can't succeed
            raise StoreError("full", "%d bytes needed, %d free" % (size, self.free()))
        return Draft(self._path, suffix)

    def commit(self, draft: Draft, after: bytes) -> None:
        self._known = None
        revision = revision_of(draft.checksum)
        if after != ANY and after != revision:
            raise StoreError("mismatch", "the result is not the promised revision")
        draft.commit()
        self.commits += 1
        self._known = (stamp(self._path), revision)

    def _open(self) -> "BinaryIO":
        return open(self._path, "rb") if stamp(self._path) else io.BytesIO()
