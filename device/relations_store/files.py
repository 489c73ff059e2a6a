"""One character's files. Any number of these objects may be open on them at once."""

import os
from binascii import hexlify
from hashlib import sha256

from . import StoreError, flash

ANY = b"-"  # in place of a revision: don't check
_SPARE = 8192  # littlefs may want two more blocks for its directory
revisions: "dict[str, tuple[object, bytes]]" = {}  # by key, with the file that each is true of


class Files:
    def __init__(self, folder: "str | None" = None, character: "str | None" = None) -> None:
        self.folder, self.commits = folder or os.getcwd(), 0
        self._open("")
        if character and character != self.character():
            self._open(_key_of(character.encode()))
            if character != self.character():
                raise StoreError("missing", "no such character")

    def _open(self, key: str) -> None:
        self.key, self._name = key, "relations." + key + "." if key else "relations."
        self.stem = self.folder.rstrip("/") + "/" + self._name
        self.path = self.stem + "json"
        for kind, ending in (("json", b"\n}"), ("id", b"\n"), ("owner", b"\n")):
            flash.recover(self.stem + kind, ending)
        if self.path + ".new" not in flash.drafts:  # a load that a reset broke off
            flash.remove(self.path + ".new")

    def character(self) -> str:
        """Empty if it is unclaimed, or if the name doesn't lead to these files."""
        name = self.identity()[1]
        return name.decode() if self.key in ("", _key_of(name)) else ""

    def identity(self) -> "list[bytes]":
        """The board's id and character: `-` and nothing until it is claimed."""
        words = flash.read(self.stem + "id").rstrip(b"\r\n").split(b" ", 1)
        return words if len(words) == 2 else [b"-", b""]

    def claim(self, character: bytes, board: bytes = b"") -> None:
        if character != self.identity()[1]:
            flash.remove(self.stem + "owner")  # it was the last character's
        if self.key and not character:
            self.discard()
            for kind in ("json", "owner", "id"):  # it stays listed until its text is gone
                flash.remove(self.stem + kind)
        else:
            self.write_line("id", (board or hexlify(os.urandom(4))) + b" " + character)

    def owner(self) -> bytes:
        return flash.read(self.stem + "owner")[:-1] or b'"owner"'

    def write_line(self, kind: str, line: bytes) -> None:
        with self.begin(len(line), kind + ".tmp") as draft:
            draft.write(line + b"\n")
            draft.commit()

    def size(self) -> int:
        return flash.size_of(self.path)

    def free(self) -> int:
        stat = os.statvfs(self.folder)
        return stat[1] * stat[4]

    def revision(self) -> bytes:
        now, known = (self.path, flash.stamp(self.path)), revisions.get(self.key)
        if not known or known[0] != now:
            known = (now, flash.revision_of(flash.checksum_of(self.path)))
            if now[1]:
                revisions[self.key] = known
        return known[1]

    def expect(self, revision: bytes, reread: bool = False) -> None:
        if reread:
            revisions.pop(self.key, None)
        if revision != ANY and revision != self.revision():
            raise StoreError("stale", "the store is at another revision")

    def begin(self, size: int, name: str) -> flash.Draft:
        size += size // 256  # littlefs keeps pointers in each block
        if size + _SPARE > self.free():
            self.discard(self.stem + name, True)
        if size > self.free():  # refusing now spares the flash a write that can't succeed
            raise StoreError("full", "%d bytes needed, %d free" % (size, self.free()))
        return flash.Draft(self.stem, name)

    def commit(self, draft: flash.Draft, after: bytes) -> None:
        revisions.pop(self.key, None)
        revision = flash.revision_of(draft.checksum)
        if after != ANY and after != revision:
            flash.remove(draft.temp)
            raise StoreError("mismatch", "the result is not the promised revision")
        if after != ANY or draft.temp.endswith(".new"):
            self.discard(draft.temp)  # first, for it may hold what this write forgets
        draft.commit()
        self.commits += 1
        revisions[self.key] = ((self.path, flash.stamp(self.path)), revision)

    def discard(self, keep: str = "", everyones: bool = False) -> None:
        """Delete what unfinished loads and splices have written."""
        for name in os.listdir(self.folder):
            path = self.folder.rstrip("/") + "/" + name
            is_ours = name.startswith("relations." if everyones else self._name + "json.")
            if is_ours and path != keep and (name.endswith(".part") or name.endswith(".json.new")):
                flash.remove(path)


def _key_of(character: bytes) -> str:
    return flash.revision_of(sha256(character)).decode()
