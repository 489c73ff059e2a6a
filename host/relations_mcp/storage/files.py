"""Where a character's files are, and how one is written to last."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ..model.errors import RelationsError
from ..model.limits import MAX_STORE
from .queueing import Queue

LOCK_SECONDS = 45  # under the minute after which a client may give up on a call
_WINDOWS_RENAME_TRIES = 20
_OWNER_ONLY = 0o600
_ALL_READ_BITS = 0o444


class Files:
    """The host copy and what lies beside it."""

    def __init__(self, copy_path: Path) -> None:
        # Working on the real file keeps a symlink a symlink, and gives every path to it one lock.
        self.copy = Path(os.path.realpath(copy_path))
        self.temp = self._beside("tmp")
        self.lock = self._beside("lock")
        self.queue = Queue(self._beside("queue"))  # of those who wait for the lock
        self.ledger = self._beside("ledger")
        self.journal = self._beside("ledger-journal")
        self.heard = self._beside("heard")
        self.aside = self._beside("aside")
        self.sim_flash = self._beside("sim")

    def _beside(self, suffix: str) -> Path:
        return self.copy.with_name(f"{self.copy.name}.{suffix}")

    @contextmanager
    def locked(self) -> Iterator[BaseFileLock]:
        """One call at a time, in the order of their arrival. A holder that dies lets go."""
        lock = FileLock(self.lock, LOCK_SECONDS, poll_interval=0.005, fallback_to_soft=False)
        give_up_at = time.monotonic() + LOCK_SECONDS
        if not self.queue.acquire(lock, lambda: time.monotonic() > give_up_at):
            raise self._stuck()
        try:
            yield lock
        except Timeout:  # in taking it back after a long transfer
            raise self._stuck() from None
        finally:
            lock.release()

    def _stuck(self) -> RelationsError:
        return RelationsError(
            f"Another call has held {self.lock} for {LOCK_SECONDS} s. Try again, or end the "
            "process that is stuck."
        )

    def read_copy(self) -> bytes | None:
        return read_if_there(self.copy)

    def age_of_copy(self) -> float:
        """In seconds, by the disk's own clock: a share's may differ from ours. Under the lock."""
        try:
            self.lock.touch()
            return self.lock.stat().st_mtime - self.copy.stat().st_mtime
        except OSError:
            return 0

    def follow_the_copys_mode(self) -> None:
        """What lies beside the copy holds the same secrets, so a `chmod` of it reaches them all."""
        copy, ledger = _stat(self.copy), _stat(self.ledger)
        if not copy or not ledger:
            return
        mode = stat.S_IMODE(copy.st_mode) | _OWNER_ONLY
        if stat.S_IMODE(ledger.st_mode) == mode:
            return
        inside = [*self.aside.glob("*"), *self.sim_flash.rglob("*")]
        for path in [*inside, self.aside, self.sim_flash, self.journal, self.ledger]:
            with suppress(OSError):  # it may be missing, another user's, or on a disk without modes
                path.chmod(_as_folder(mode) if path.is_dir() else mode)

    def write(self, path: Path, data: bytes, *, keep_writable: bool = False) -> None:
        """Write a new file, synced, and no more readable than the copy is."""
        model = _stat(self.copy) or _stat(self.ledger)  # a missing copy is rebuilt as it was
        path.unlink(missing_ok=True)
        mode = stat.S_IMODE(model.st_mode) if model else 0o666
        if keep_writable:
            mode |= _OWNER_ONLY
        try:
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                if model:
                    _inherit(path, os.fstat(file.fileno()), model, mode)
                file.write(data)
                file.flush()
                _flush_to_drive(file.fileno())
        except OSError:
            with suppress(OSError):
                path.unlink()
            raise


def write_for_the_owner(path: Path, data: bytes) -> None:
    """For a file that holds secrets. Nobody else can read it, even if it was there before."""
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, _OWNER_ONLY)) as file:
        if path.is_file():  # and not a pipe or a terminal
            with suppress(PermissionError):  # a disk without modes
                path.chmod(_OWNER_ONLY)
        file.write(data)


def replace_for_the_owner(path: Path, data: bytes) -> None:
    """The same, but what was there stays until all of the new file is on the disk."""
    temp = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        write_for_the_owner(temp, data)
        with temp.open("r+b") as file:
            _flush_to_drive(file.fileno())
        rename(temp, path)
    finally:
        temp.unlink(missing_ok=True)


def _as_folder(mode: int) -> int:
    """Whoever may read may also enter."""
    return mode | (mode & _ALL_READ_BITS) >> 2


def read_bounded(path: Path) -> bytes:
    """The file, or just enough of it for `parse` to refuse it."""
    with path.open("rb") as file:
        size = path.stat().st_size if path.is_file() else MAX_STORE
        data = file.read(min(size, MAX_STORE) + 1)
        if len(data) > size:  # it has grown meanwhile
            data += file.read(MAX_STORE + 1 - len(data))
        return data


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
                _flush_to_drive(descriptor)
        finally:
            os.close(descriptor)


def _flush_to_drive(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where that stops at the drive's cache
        import fcntl

        with suppress(OSError):  # a share has no such cache, and refuses
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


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
