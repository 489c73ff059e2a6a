"""Set-aside files: versions that were not applied or could not be read, kept for the owner."""

import shutil
from collections.abc import Callable, Iterator
from json.encoder import encode_basestring as quote
from pathlib import Path
from typing import Literal

from ..intake.parse import UnreadableError, parse
from ..model.limits import MAX_STORE
from ..model.store import Entries, Version, revision_of
from .archive import pasts_in
from .files import Files, read_bounded, rename, sync_folder

# Counted by kind, so that a frequent kind can't push out a rare one.
KEPT_OF_EACH_KIND = 5

_LIKELY_ENCODINGS = ("utf-8", "utf-16-le", "cp932", "euc_jp")

Kind = Literal["unreadable", "original", "unapplied", "before", "ledger", "replaced"]
_SUFFIXES = {"ledger": ".db", "replaced": ".zip"}  # the last is a backup of what a restore replaced


class Aside:
    def __init__(self, files: Files) -> None:
        self._files = files

    def keep(self, kind: Kind, data: bytes) -> Path:
        path = self._name(kind, revision_of(data))
        self._write(path, data)
        self._prune(path, kind)
        return path

    def keep_file(self, kind: Kind, source: Path, data: bytes) -> Path:
        """`data` is what was read of `source`, which is not all of an oversized file."""
        path = self.keep(kind, data)
        if len(data) > MAX_STORE:
            shutil.copyfile(source, path)
        return path

    def move_ledger(self) -> Path:
        ledger = self._files.ledger
        path = self.keep_file("ledger", ledger, read_bounded(ledger))
        ledger.unlink()
        self._files.journal.unlink(missing_ok=True)
        return path

    def holds(self, target: str, also: Path) -> bool:
        spellings = {quote(target).encode(encoding, "replace") for encoding in _LIKELY_ENCODINGS}
        for path in self._paths(also):
            if version := _readable(path):
                if target in version.store:
                    return True
            elif any(spelling in read_bounded(path) for spelling in spellings):
                return True
        return any(target in past for past in self._pasts())

    def stores(self, also: Path) -> Iterator[Entries]:
        """Of the files that can be read."""
        yield from (version.store for path in self._paths(also) if (version := _readable(path)))
        yield from self._pasts()

    def scrub(self, left_of: Callable[[Entries], Entries], also: Path) -> list[Path]:
        """Cut every file down to what is left of it, and those in the folder `also`.

        Returns those that had to go whole, since they are no store that can be read.
        """
        deleted = []
        for path in self._paths(also):
            # Even a file that loses nothing is rewritten: a comment in it could hold the text.
            if version := _readable(path):
                self._write(path, Version.of(left_of(version.store)).data)
            else:
                path.unlink(missing_ok=True)
                deleted.append(path)
        return deleted

    def _paths(self, also: Path) -> list[Path]:
        return [*self._files.aside.glob("*"), *also.glob("*")]

    def _pasts(self) -> Iterator[Entries]:
        """A replaced history may know of more than any store does. `scrub` deletes it whole."""
        for path in self._files.aside.glob("replaced-*"):
            yield from pasts_in(path)

    def _name(self, kind: Kind, revision: str) -> Path:
        self._files.aside.mkdir(exist_ok=True)
        return self._files.aside / f"{kind}-{revision[:8]}{_SUFFIXES.get(kind, '.json')}"

    def _write(self, path: Path, data: bytes) -> None:
        temp = path.with_suffix(".tmp")
        self._files.write(temp, data, keep_writable=True)
        rename(temp, path)
        sync_folder(path.parent.parent)

    def _prune(self, newest: Path, kind: Kind) -> None:
        others = [path for path in newest.parent.glob(f"{kind}-*") if path != newest]
        others.sort(key=lambda path: path.stat().st_mtime_ns, reverse=True)
        for path in others[KEPT_OF_EACH_KIND - 1 :]:
            path.unlink()


def _readable(path: Path) -> Version | None:
    try:
        return parse(read_bounded(path)).version
    except (UnreadableError, FileNotFoundError):
        return None
