"""Replaces files so that a power cut or Ctrl-C leaves them wholly old or wholly new.

A missing file reads as an empty one.
"""

import errno
import io
import os
from binascii import hexlify
from hashlib import sha256

if False:  # for type checkers; MicroPython compiles this to nothing
    from hashlib import _Hash
    from typing import Iterator

ENOSPC = 28  # MicroPython's errno module doesn't have it
BLOCK = 256  # bytes read at a time; a crowded heap may have no larger gap
drafts: "dict[str, Draft]" = {}  # those that are open, by their temp file
_rename = getattr(os, "replace", os.rename)  # Windows, for the simulator, overwrites only so


class StoreError(Exception):
    """A refusal that left the store unchanged. `args` is a stable code and a detail."""


def revision_of(checksum: "_Hash") -> bytes:
    return hexlify(checksum.digest()[:8])


def stat(path: str) -> "os.stat_result | None":
    """None if there is no such file."""
    try:
        return os.stat(path)
    except OSError as error:
        if error.errno != errno.ENOENT:
            raise
        return None


def size_of(path: str) -> int:
    status = stat(path)
    return status[6] if status else 0  # st_size, which has no name on MicroPython


def reader(path: str) -> "io.BufferedIOBase":
    return open(path, "rb") if stat(path) else io.BytesIO()


def read(path: str, start: int = 0, size: int = -1) -> bytes:
    with reader(path) as file:
        file.seek(start)
        return file.read(size)


def blocks(file: "io.BufferedIOBase", span: range) -> "Iterator[memoryview]":
    """Those bytes of the file. Each block takes the place of the last in one buffer."""
    block = memoryview(bytearray(BLOCK))
    file.seek(span.start)
    for left in range(len(span), 0, -BLOCK):
        if left < BLOCK:
            block = block[:left]
        if file.readinto(block) != len(block):
            raise OSError(errno.EIO, "short read")
        yield block


def checksum_of(path: str) -> "_Hash":
    checksum = sha256()
    with reader(path) as file:
        for block in blocks(file, range(size_of(path))):
            checksum.update(block)
    return checksum


def remove(path: str) -> None:
    if path in drafts:
        drafts[path].close()  # littlefs frees no block of an open file
    if stat(path):
        os.remove(path)


def recover(path: str, ending: bytes) -> None:
    """FAT deletes a file before it renames over it: finish that. Any other temp file is stale.

    `ending` is how a file of this kind ends when it is whole.
    """
    temp = path + ".tmp"
    size = size_of(temp)
    if size > 1 and not stat(path) and read(temp, size - len(ending)) == ending:
        _rename(temp, path)
    remove(temp)


class Draft:
    """A temp file that replaces the file at `path` on `commit`. Its suffix tells what it is for:

    .tmp   a write that is done in one go
    .part  a splice. It outlasts its `with` block, and the next draft of its name goes on from it.
    """

    def __init__(self, path: str, suffix: str) -> None:
        self.path = path
        self.temp = path + suffix
        if suffix.endswith(".part"):
            self.checksum = checksum_of(self.temp)
            self._file = open(self.temp, "ab")
        else:
            self.checksum = sha256()
            self._file = open(self.temp, "wb")

    def __enter__(self) -> "Draft":
        drafts[self.temp] = self
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            self._file.close()
        except OSError:
            pass  # the write that filled the flash has been reported
        was_open = drafts.pop(self.temp, None)
        if was_open and not self.temp.endswith(".part"):
            remove(self.temp)

    def write(self, data: "bytes | memoryview") -> None:
        if self.temp not in drafts:
            raise StoreError("sequence", "another write needed the flash")
        if self._file.write(data) != len(data):
            raise OSError(ENOSPC, "short write")  # that is how FAT reports a full disk
        self.checksum.update(data)

    def copy(self, file: "io.BufferedIOBase", span: range) -> None:
        for block in blocks(file, span):
            self.write(block)

    def commit(self) -> None:
        self._file.close()
        # Only now does a splice get the name that `recover` trusts.
        temp = self.path + ".tmp"
        if self.temp != temp:
            _rename(self.temp, temp)
        _rename(temp, self.path)
