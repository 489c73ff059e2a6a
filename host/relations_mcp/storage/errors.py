"""Tells the ways in which a disk can fail apart, and says what to do about each."""

import errno
import sqlite3
from pathlib import Path

from ..model.errors import RelationsError
from ..model.notices import Command, Notice

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP)
_LOCKED = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_LOCK_FAILED = (
    sqlite3.SQLITE_IOERR_LOCK,
    sqlite3.SQLITE_IOERR_RDLOCK,
    sqlite3.SQLITE_IOERR_UNLOCK,
    sqlite3.SQLITE_IOERR_CHECKRESERVEDLOCK,
)
_OF_THE_DISK = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_PERM,
)


class DiskError(RelationsError):
    """The files can't be written just now. They may still be read."""


class DamagedLedgerError(Exception):
    pass


DISK_ERRORS = (OSError, sqlite3.Error, DamagedLedgerError)


def is_locking(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0)
    return getattr(error, "errno", 0) in _NO_LOCKS or code in _LOCK_FAILED or code & 0xFF in _LOCKED


def may_be_damage(error: Exception) -> bool:
    """False for a disk that is full, locked or read-only."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return not (isinstance(error, OSError) or is_locking(error) or code in _OF_THE_DISK)


def disk_error(error: Exception, copy: Path, has_the_change: bool) -> DiskError:
    return DiskError(
        f"Can't keep {copy} or its ledger: {error}. The host copy "
        f"{'has the change' if has_the_change else 'is as it was'}. {cure_for(error)}"
    )


def mounted_alone(copy: Path) -> str:
    return (
        f"{copy} is mounted as a single file, so it can't be replaced, and no change can be kept. "
        f"Mount its folder, {copy.parent}, instead."
    )


def set_aside_notice(error: Exception, path: Path) -> Notice:
    return Notice(
        f"The ledger was damaged ({error}) and is set aside at ",
        path,
        ". A new one starts from the host copy, without the history. If a board was paired, run ",
        Command("relations install"),
        ".",
    )


def cure_for(error: Exception) -> str:
    if is_locking(error):
        return (
            "Locking failed. Close any program that has the ledger open; if the folder is on a "
            "share without file locks, turn them on or move it to a local disk."
        )
    if may_be_damage(error):
        return "The ledger is whole and was left alone, so this is our fault. Please report it."
    return "Check the disk's free space and the permissions, and try again."
