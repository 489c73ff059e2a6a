"""One character's files. Any number of these objects may be open on them at once.

    relations.json   the store
    relations.id     the board's id and the character's name
    relations.owner  the id that `owner` stands for

A further character's are `relations.KEY.json` and so on, where KEY is a checksum of its name.
"""

import os
from binascii import hexlify
from hashlib import sha256

from . import flash
from .flash import StoreError

ANY = b"-"  # in place of a revision: don't check
_SPARE = 8192  # littlefs may want two more blocks for its directory

# A checksum takes long. So by key, this keeps a file's stamp and the revision that it had then.
revisions: "dict[str, tuple[object, bytes]]" = {}


class Files:
    def __init__(self, folder: "str | None" = None, character: "str | None" = None) -> None:
        self.folder = folder or os.getcwd()
        self.open("")
        if character and character != self.character():
            self.open(_key_of(character.encode()))
            if character != self.character():
                raise StoreError("missing", "no such character")

    def open(self, key: str) -> None:
        """Turn to the files with that key, and clear up after a reset. The first key is empty."""
        self.key = key
        self.stem = self.folder.rstrip("/") + "/relations."
        if key:
            self.stem += key + "."
        self.path = self.stem + "json"
        flash.recover(self.path, b"\n}")
        flash.recover(self.stem + "id", b"\n")
        flash.recover(self.stem + "owner", b"\n")

    def identity(self) -> "list[bytes]":
        """The board's id and character: `-` and nothing until it is claimed."""
        words = flash.read(self.stem + "id").rstrip(b"\r\n").split(b" ", 1)
        return words if len(words) == 2 else [b"-", b""]

    def character(self) -> str:
        """Empty if it is unclaimed, or if the name doesn't lead to these files."""
        _, name = self.identity()
        if self.key and self.key != _key_of(name):
            return ""
        return name.decode()

    def claim(self, character: bytes) -> None:
        """Give the store to that character. A further store that is given to nobody is deleted."""
        _, name = self.identity()
        if character != name:
            flash.remove(self.stem + "owner")  # it was the last character's
        if self.key and not character:
            self.discard()
            for kind in ("json", "owner", "id"):  # it stays listed until its text is gone
                flash.remove(self.stem + kind)
        else:
            board = hexlify(os.urandom(4))
            self.write_line("id", board + b" " + character)

    def advance_id(self) -> None:
        """Count up the last two digits of the board's id. The host knows its board by the rest."""
        board, character = self.identity()
        if character:
            count = (int(board[-2:], 16) + 1) % 0x100
            self.write_line("id", board[:-2] + b"%02x " % count + character)

    def owner(self) -> bytes:
        """The owner's id, as a JSON string."""
        return flash.read(self.stem + "owner").rstrip() or b'"owner"'

    def write_line(self, name: str, line: bytes) -> None:
        with self.begin(self.stem + name, ".tmp", len(line)) as draft:
            draft.write(line + b"\n")
            draft.commit()

    def size(self) -> int:
        return flash.size_of(self.path)

    def free(self) -> int:
        status = os.statvfs(self.folder)
        return status[1] * status[4]  # the size of a block, times the free ones

    def revision(self) -> bytes:
        stamp = self._stamp()
        before, revision = revisions.get(self.key, (None, b""))
        if not stamp or stamp != before:
            revision = flash.revision_of(flash.checksum_of(self.path))
        if stamp:
            revisions[self.key] = (stamp, revision)
        return revision

    def forget_revision(self) -> None:
        """A direct write within the same second may leave the stamp as it was."""
        revisions.pop(self.key, None)

    def expect(self, revision: bytes) -> None:
        if revision != ANY and revision != self.revision():
            raise StoreError("stale", "the store is at another revision")

    def begin(self, path: str, suffix: str, size: int) -> flash.Draft:
        """A draft for `path`, once there is room for `size` more bytes."""
        size += size // 256  # littlefs keeps pointers in each block
        if size + _SPARE > self.free():
            everyone = self.folder.rstrip("/") + "/relations."
            self._discard(everyone, keep=path + suffix)
        if size > self.free():  # refusing now spares the flash a write that can't succeed
            raise StoreError("full", "%d bytes needed, %d free" % (size, self.free()))
        return flash.Draft(path, suffix)

    def commit(self, draft: flash.Draft, after: bytes) -> None:
        """Make the draft the store, if it has the revision that was promised."""
        revisions.pop(self.key, None)
        revision = flash.revision_of(draft.checksum)
        if after != ANY and after != revision:
            flash.remove(draft.temp)
            raise StoreError("mismatch", "the result is not the promised revision")
        # An unfinished splice may hold text that the host is now forgetting. But a program's
        # update leaves it alone, so that the host can go on with it.
        if after != ANY:
            self.discard(keep=draft.temp)
        draft.commit()
        revisions[self.key] = (self._stamp(), revision)

    def discard(self, keep: str = "") -> None:
        """Delete what unfinished splices have written to this store."""
        self._discard(self.path, keep)

    def _discard(self, stem: str, keep: str) -> None:
        for name in os.listdir(self.folder):
            path = self.folder.rstrip("/") + "/" + name
            if path.startswith(stem) and path.endswith(".part") and path != keep:
                flash.remove(path)

    def _stamp(self) -> object:
        """Changes when the file does. None if there is no file."""
        status = flash.stat(self.path)
        if not status:
            return None
        time = getattr(status, "st_mtime_ns", status[8])  # MicroPython has only seconds
        return self.path, status[6], time


def _key_of(character: bytes) -> str:
    return flash.revision_of(sha256(character)).decode()
