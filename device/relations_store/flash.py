"""Replaces files so that a power cut or Ctrl-C leaves them wholly old or wholly new."""

import os
from binascii import hexlify
from hashlib import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import _Hash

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


def recover(path: str, suffix: str, ending: bytes) -> None:
    """FAT deletes a file before it renames over it: finish that. Any other draft is stale."""
    draft = stamp(path + suffix)
    if not draft:
        return
    with open(path + suffix, "rb") as file:
        file.seek(max(0, draft[0] - len(ending)))
        is_whole = file.read() == ending
    if is_whole and not stamp(path):
        _rename(path + suffix, path)
    else:
        os.remove(path + suffix)


class Draft:
    """A temp file that replaces `path` on `commit`. Always `close` it."""

    def __init__(self, path: str, suffix: str) -> None:
        self._path = path
        self._temp = path + suffix
        self.checksum = sha256()
        self._file = open(self._temp, "wb")

    def write(self, data: "bytes | memoryview") -> None:
        if self._file.write(data) != len(data):
            raise OSError(28)  # FAT reports a full disk as a short write
        self.checksum.update(data)

    def commit(self) -> None:
        self._file.close()
        _rename(self._temp, self._path)

    def close(self) -> None:
        try:
            self._file.close()
        except OSError:
            pass  # the write that filled the flash has been reported
        if stamp(self._temp):
            os.remove(self._temp)
