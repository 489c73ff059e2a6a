"""The frame around every call.

It takes the lock, takes in any outside edit, reconciles with the board, runs the call's own
action, sends the difference, and closes the port.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from time import monotonic
from typing import Generic, TypeVar

from .board.policy import BoardPolicy
from .board.port import Port
from .board.sync import Sync
from .board.trouble import BoardError
from .content.parse import read_bounded
from .disk.aside import Aside
from .disk.disk import Disk
from .disk.files import Files
from .disk.ledger import DamagedLedgerError, is_damage
from .disk.lock import Lock
from .errors import RelationsError
from .settings import Settings

T = TypeVar("T")

_AWAY = "Until then the host copy serves; changes are kept there and sent later."


class DiskError(RelationsError):
    pass


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T
    notices: list[str]
    port: str = ""  # empty if no board is configured
    trouble: BoardError | None = None  # why the board is not in step; it is among the notices


class Call(Generic[T]):
    """Without `terms` it leaves the board alone. `prepare` runs first, under the lock."""

    def __init__(
        self,
        settings: Settings,
        files: Files,
        connect: Callable[[str], Port],
        terms: BoardPolicy | None,
        action: Callable[[Disk], T],
        prepare: Callable[[Disk], None],
    ) -> None:
        self._settings = settings
        self._files = files
        self._connect = connect
        self._terms = terms
        self._action = action
        self._prepare = prepare
        self._started = monotonic()
        self._notices: list[str] = []
        self._results: list[T] = []

    def run(self) -> Outcome[T]:
        try:
            return self._under_lock()
        except RelationsError as error:
            for notice in self._notices:  # what they report has happened, and is said only once
                error.add_note(notice)
            raise

    def _under_lock(self) -> Outcome[T]:
        files = self._files
        try:
            with Lock(files.lock) as lock:
                try:
                    return self._attempt(lock)
                except (sqlite3.Error, DamagedLedgerError) as error:
                    if not is_damage(error):
                        raise
                    self._discard_ledger(error)
                    return self._attempt(lock)
        except (OSError, sqlite3.Error) as error:
            raise DiskError(
                f"Can't keep {files.copy} or its ledger: {error}. The host copy is as it was. "
                "Check the disk's free space and the permissions."
            ) from error

    def _attempt(self, lock: Lock) -> Outcome[T]:
        with closing(Disk(self._settings, self._files, lock, self._notices)) as disk:
            self._prepare(disk)
            disk.open()
            if not self._terms:
                return Outcome(self._act(disk), self._notices)
            seconds_left = self._terms.seconds - (monotonic() - self._started)
            with closing(Sync(disk, self._connect, self._terms, seconds_left)) as sync:
                sync.reconcile()
                try:
                    result = self._act(disk)
                except RelationsError:
                    self._send(sync)
                    raise
                self._send(sync)
        if sync.trouble:
            self._notices.append(f"{sync.trouble} {_AWAY}")
        return Outcome(result, self._notices, sync.port_name, sync.trouble)

    def _act(self, disk: Disk) -> T:
        if not self._results:  # a second attempt, with a new ledger, must not act twice
            self._results.append(self._action(disk))
        return self._results[0]

    def _send(self, sync: Sync) -> None:
        """The call's change is saved by now, so a full disk must not report it as failed."""
        try:
            sync.send()
        except (OSError, sqlite3.Error) as error:
            if is_damage(error):
                raise
            sync.trouble = BoardError("refused", f"Can't note the sync in the ledger: {error}.")

    def _discard_ledger(self, error: Exception) -> None:
        ledger = self._files.ledger
        path = Aside(self._files).keep_file("ledger", ledger, read_bounded(ledger))
        ledger.unlink()
        ledger.with_name(ledger.name + "-journal").unlink(missing_ok=True)
        self._notices.append(
            f"The ledger was damaged ({error}) and is set aside at {path}. A new one starts from "
            "the host copy, without the history. If a board was paired, run `relations install`."
        )
