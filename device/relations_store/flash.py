"""Replaces files so that a power cut or Ctrl-C leaves them wholly old or wholly new."""

import io
import os
from binascii import hexlify
from hashlib import sha256

from . import StoreError

if False:  # for type checkers
    from hashlib import _Hash
    from typing import Iterator

BLOCK = 512
drafts: "dict[str, Draft]" = {}  # those that are open, by their temp file
_rename = getattr(os, "replace", os.rename)  # Windows, for the simulator, overwrites only so


def revision_of(checksum: "_Hash") -> bytes:
    return hexlify(checksum.digest()[:8])


def stamp(path: str) -> "tuple[int, float] | None":
    """Size and modification time, or None if there is no such file."""
    try:
        stat = os.stat(path)
    except OSError as error:
        if error.args[0] != 2:
            raise
        return None
    return stat[6], getattr(stat, "st_mtime_ns", stat[8])


def size_of(path: str) -> int:
    return (stamp(path) or (0,))[0]


def reader(path: str) -> "io.BufferedIOBase":
    return open(path, "rb") if stamp(path) else io.BytesIO()


def read(path: str, start: int = 0, size: int = -1) -> bytes:
    with reader(path) as file:
        file.seek(start)
        return file.read(size)


def blocks(file: "io.BufferedIOBase", start: int, end: int) -> "Iterator[memoryview]":
    buffer = memoryview(bytearray(BLOCK))
    file.seek(start)
    for left in range(end - start, 0, -BLOCK):
        block = buffer if left >= BLOCK else buffer[:left]
        if file.readinto(block) != len(block):
            raise OSError(5)
        yield block


def checksum_of(path: str) -> "_Hash":
    checksum = sha256()
    with reader(path) as file:
        for block in blocks(file, 0, size_of(path)):
            checksum.update(block)
    return checksum


def remove(path: str) -> None:
    if path in drafts:
        drafts[path].__exit__()  # littlefs frees no block of an open file
    if stamp(path):
        os.remove(path)


def recover(path: str, ending: bytes) -> None:
    """FAT deletes a file before it renames over it: finish that. Any other temp file is stale."""
    temp = path + ".tmp"
    size = size_of(temp)
    if size > 1 and not stamp(path) and read(temp, size - len(ending)) == ending:
        _rename(temp, path)
    remove(temp)


class Draft:
    """A temp file such as `json.tmp`, which replaces `json` on `commit`. A `.part` outlasts its
    `with` block, and the next draft of that name goes on from there."""

    def __init__(self, stem: str, name: str) -> None:
        self._path, self.temp = stem + name.split(".")[0], stem + name
        self._is_part = name.endswith(".part")
        self.checksum = checksum_of(self.temp) if self._is_part else sha256()
        self._file = open(self.temp, "ab" if self._is_part else "wb")

    def __enter__(self) -> "Draft":
        drafts[self.temp] = self
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self._file.close()
        except OSError:
            pass  # the write that filled the flash has been reported
        if drafts.pop(self.temp, None) and not self._is_part:
            remove(self.temp)

    def write(self, data: "bytes | memoryview") -> None:
        if self.temp not in drafts:
            raise StoreError("sequence", "another write needed the flash")
        if self._file.write(data) != len(data):
            raise OSError(28)  # FAT reports a full disk as a short write
        self.checksum.update(data)

    def commit(self) -> None:
        self._file.close()
        if not self.temp.endswith(".tmp"):
            _rename(self.temp, self._path + ".tmp")  # `recover` must never see an unchecked one
        _rename(self._path + ".tmp", self._path)
