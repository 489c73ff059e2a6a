"""The order of one call: lock, take in edits, reconcile with the board, act, send."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from typing import Generic, TypeVar

from filelock import BaseFileLock

from ..board.errors import BoardError
from ..board.sync import Driver
from ..model.errors import RelationsError
from ..model.notices import Notice
from ..storage.schema import is_damage
from ..storage.trouble import DISK_ERRORS, disk_error, set_aside_notice
from .workspace import Workspace

T = TypeVar("T")
U = TypeVar("U")

_AWAY = "Until then the host copy serves; changes are kept there and sent later."


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T
    notices: list[Notice]
    port: str = ""  # empty if no board is configured
    trouble: BoardError | None = None  # why the board is not in step; it is among the notices

    def with_value(self, value: U) -> "Outcome[U]":
        return Outcome(value, self.notices, self.port, self.trouble)


def run(workspace: Workspace, driver: Driver, act: Callable[[Workspace], T]) -> Outcome[T]:
    act_once = cache(partial(act, workspace))  # an attempt on a new ledger must not repeat it
    files = workspace.files
    try:
        with files.locked() as lock:
            try:
                value = _attempt(workspace, lock, driver, act_once)
            except DISK_ERRORS as error:
                if not is_damage(error, files):
                    raise
                workspace.notices.append(set_aside_notice(error, workspace.aside.move_ledger()))
                value = _attempt(workspace, lock, driver, act_once)
    except DISK_ERRORS as error:
        failure = disk_error(error, files.copy, workspace.has_saved_a_change)
        raise failure.with_notices(workspace.notices) from error
    except RelationsError as error:
        error.with_notices(workspace.notices)  # what they report has happened, and is said once
        raise
    away = [Notice(f"{driver.trouble} {_AWAY}", kind="board")] if driver.trouble else []
    return Outcome(value, workspace.notices + away, driver.port, driver.trouble)


def _attempt(workspace: Workspace, lock: BaseFileLock, driver: Driver, act: Callable[[], T]) -> T:
    with workspace.opened(lock), closing(driver):
        driver.reconcile()
        try:
            value = act()
        except RelationsError:
            driver.send()  # what was taken in before the refusal
            raise
        driver.send()
        return value
