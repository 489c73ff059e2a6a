"""Where a character's files are, and how one is written to last."""

import os
import stat
import sys
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ..content.parse import read_bounded

_WINDOWS_RENAME_TRIES = 20


class Files:
    """The host copy and what lies beside it."""

    def __init__(self, real_path: str) -> None:
        self.copy = Path(real_path)
        self.temp = self._beside("tmp")
        self.lock = self._beside("lock")
        self.ledger = self._beside("ledger")
        self.aside = self._beside("aside")
        self.sim_flash = self._beside("sim")

    def _beside(self, suffix: str) -> Path:
        return self.copy.with_name(f"{self.copy.name}.{suffix}")

    def read_copy(self) -> bytes | None:
        return read_if_there(self.copy)

    def write(self, path: Path, data: bytes, *, keep_writable: bool = False) -> None:
        """Write a new file, synced, and no more readable than the copy is."""
        model = _stat(self.copy) or _stat(self.ledger)  # a missing copy is rebuilt as it was
        path.unlink(missing_ok=True)
        mode = stat.S_IMODE(model.st_mode) | (0o600 if keep_writable else 0) if model else 0o666
        try:
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                if model:
                    _inherit(path, os.fstat(file.fileno()), model, mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):
                path.unlink()
            raise


_files_at = lru_cache(maxsize=8)(Files)


def files_of(copy_path: Path) -> Files:
    """Working on the real file keeps a symlink a symlink, and gives every path to it one lock."""
    return _files_at(os.path.realpath(copy_path))


def read_if_there(path: Path) -> bytes | None:
    try:
        return read_bounded(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def rename(source: Path, destination: Path) -> None:
    if sys.platform == "win32":
        # Windows refuses while a reader, such as the dashboard, has the file open.
        for _ in range(_WINDOWS_RENAME_TRIES):
            with suppress(PermissionError):
                source.replace(destination)
                return
            time.sleep(0.025)
    source.replace(destination)
    sync_folder(destination.parent)


def sync_folder(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            with suppress(OSError):  # some network file systems can't
                os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _inherit(path: Path, made: os.stat_result, model: os.stat_result, mode: int) -> None:
    with suppress(PermissionError):
        if stat.S_IMODE(made.st_mode) != mode:  # the umask has narrowed it
            path.chmod(mode)
        if sys.platform != "win32" and (made.st_uid, made.st_gid) != (model.st_uid, model.st_gid):
            os.chown(path, model.st_uid, model.st_gid)
