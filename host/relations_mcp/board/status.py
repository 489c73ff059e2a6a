"""Looks at the files and the board, changing neither, and says what needs doing."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass, field

from relations_store.framing import PROTOCOL

from ..content.parse import UnreadableError, parse
from ..content.version import revision_of
from ..disk.files import Files
from ..disk.ledger import DamagedLedgerError, Ledger, State
from ..disk.lock import Lock
from ..errors import RelationsError
from ..settings import Settings
from .client import Board, check_character
from .link import Link
from .port import Port
from .trouble import BoardError
from .usb import locate


@dataclass(frozen=True)
class Problem:
    kind: str
    message: str


@dataclass
class Status:
    character: str
    host_copy: str
    ledger: str
    store_size: int | None = None
    revision: str | None = None
    port: str | None = None
    firmware: str | None = None
    protocol: int | None = None
    board_id: str | None = None
    board_character: str | None = None
    board_size: int | None = None
    board_revision: str | None = None
    free_flash: int | None = None
    free_heap: int | None = None
    in_sync: bool | None = None
    problems: list[Problem] = field(default_factory=list)


def examine(settings: Settings, files: Files, connect: Callable[[str], Port]) -> Status:
    status = Status(settings.character, str(settings.copy_path), str(files.ledger))
    sync = f"`{settings.command('sync')}`"
    # The lock keeps a call in progress from showing up as a busy port.
    with Lock(files.lock) if files.lock.exists() else nullcontext():
        state = _examine_ledger(files, status, sync)
        _examine_copy(files, state, status, sync)
        try:
            status.port = settings.port or (locate(state.pairing) if state.pairing else None)
            if status.port:
                with closing(connect(status.port)) as port:
                    _examine_board(Board(Link(port)), status, sync)
        except BoardError as error:
            status.problems.append(Problem(error.kind, str(error)))
    return status


def _examine_ledger(files: Files, status: Status, sync: str) -> State:
    if files.ledger.exists():
        try:
            with closing(Ledger(files, read_only=True)) as ledger:
                if ledger.state.current:
                    ledger.content(ledger.state.current)
                return ledger.state
        except (sqlite3.Error, DamagedLedgerError) as error:
            message = f"{files.ledger} can't be read ({error}). {sync} repairs or restarts it."
            status.problems.append(Problem("ledger", message))
        except RelationsError as error:
            status.problems.append(Problem("ledger", str(error)))
    return State()


def _examine_copy(files: Files, state: State, status: Status, sync: str) -> None:
    cure = f"{sync} rebuilds it from the ledger" if state.current else "Mend it or move it away"
    try:
        data = files.read_copy()
        if data is not None:
            status.store_size, status.revision = len(data), revision_of(data)
            parse(data)
        elif state.current:
            status.problems.append(Problem("host-copy", f"{files.copy} is missing. {cure}."))
    except (UnreadableError, OSError) as error:
        message = f"{files.copy} can't be read: {error}. {cure}."
        status.problems.append(Problem("host-copy", message))


def _examine_board(board: Board, status: Status, sync: str) -> None:
    info, about = board.info(), board.about()
    status.firmware, status.protocol = about.firmware, PROTOCOL
    status.board_id, status.board_character = info.board_id, info.character or None
    status.board_size, status.board_revision = info.size, info.revision
    status.free_flash, status.free_heap = info.free_flash, about.free_heap or None
    check_character(info.character, status.character, board.name)
    status.in_sync = info.revision == status.revision
    if (status.store_size or 0) > info.free_flash:
        message = (
            f"The board has {info.free_flash:,} bytes of flash free, too few to rewrite the store. "
            "Shrink the store, or delete other files on the board."
        )
        status.problems.append(Problem("full", message))
    elif not status.in_sync:
        status.problems.append(Problem("differs", f"The board and the host differ. Run {sync}."))
