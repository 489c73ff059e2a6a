"""Looks at the files and the board, changing neither, and says what needs doing."""

import math
import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from relations_store.framing import PROTOCOL

from ..board.claims import find_place
from ..board.client import Board, Info
from ..board.errors import (
    BoardError,
    flash_warning,
    has_room_to_rewrite,
    menu_cure,
    stranger_error,
)
from ..board.link import Link
from ..board.policy import Allowance
from ..board.port import Port
from ..board.reconcile import Verdict, decide
from ..board.turns import turn_at
from ..board.usb import locate
from ..intake.parse import UnreadableError, parse
from ..model.errors import RelationsError
from ..model.store import Entries, revision_of
from ..settings import Settings
from ..storage import strays
from ..storage.errors import DISK_ERRORS, cure_for, mounted_alone
from ..storage.files import Files
from ..storage.ledger import Ledger
from ..storage.schema import is_damage
from ..storage.state import State

_LEDGER_SECONDS = 5.0  # for another program that has it locked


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
    board_characters: list[str] = field(default_factory=list)
    board_size: int | None = None
    board_revision: str | None = None
    free_flash: int | None = None
    free_heap: int | None = None
    in_sync: bool | None = None
    mismatches: int = 0
    problems: list[Problem] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)


def examine(settings: Settings, connect: Callable[[str], Port]) -> Status:
    with ExitStack() as stack:
        return _Examination(settings, stack).of_everything(connect)


class _Examination:
    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self._settings = settings
        self._stack = stack
        self._files = Files(settings.copy_path)
        self._status = Status(settings.character, str(settings.copy_path), str(self._files.ledger))
        self._sync = settings.board_command("sync")
        self._state = State()
        self._has_held: Callable[[str], bool] = lambda revision: False

    def of_everything(self, connect: Callable[[str], Port]) -> Status:
        settings = self._settings
        allowance = Allowance(math.inf, self._files.queue.length)
        self._ledger()
        likely_stores = strays.likely_stores(settings, self._copy(), until_imported=True)
        self._report("likely-store", *map(str, likely_stores))
        self._report("conflict-copy", *strays.conflict_copies(settings, self._files))
        try:
            self._status.port = self._port()
            if name := self._status.port:
                with turn_at(name, allowance), closing(connect(name)) as port:
                    self._board(Board(Link(port)))
        except BoardError as error:
            message = str(error)
            if error.kind == "silent" or error.is_at_repl:  # main.py isn't running
                message += f" {menu_cure(settings.board_command('install'))}"
            self._report(error.kind, message)
        return self._status

    def _port(self) -> str | None:
        if self._settings.port or not self._state.pairing:
            return self._settings.port
        return locate(self._state.pairing)

    def _report(self, kind: str, *messages: str) -> None:
        self._status.problems += [Problem(kind, message) for message in messages]

    def _ledger(self) -> None:
        files = self._files
        try:
            if files.lock.exists():
                self._stack.enter_context(files.locked())
            if files.ledger.exists():
                ledger = self._stack.enter_context(closing(Ledger.copy_of(files, _LEDGER_SECONDS)))
                ledger.verify()
                self._state = ledger.state
                self._has_held = ledger.has_held
        except DISK_ERRORS as error:
            cure = cure_for(error)
            if is_damage(error, files):
                cure = f"`{self._sync}` sets it aside, and starts anew."
            self._report("ledger", f"{files.ledger} can't be read ({error}). {cure}")
        except RelationsError as error:
            self._report("ledger", str(error))
        if self._state.is_forget_unfinished:
            self._report("ledger", "A forget was cut short, and left its text here. Run it again.")
        if count := self._state.mismatches:
            self._status.mismatches = count
            self._status.advice.append(
                f"The board's result was not the promised one {count} time(s), and the change was "
                "sent again another way. `relations check-board` looks for the cause, and "
                "`relations install` renews the library and this count."
            )

    def _copy(self) -> Entries:
        path = self._files.copy
        is_kept = bool(self._state.current)
        cure = (
            f"`{self._sync}` rebuilds it from the ledger" if is_kept else "Mend it or move it away"
        )
        try:
            data = self._files.read_copy()
            if os.path.ismount(path):
                self._report("host-copy", mounted_alone(path))
            if data is not None:
                self._status.store_size = len(data)
                self._status.revision = revision_of(data)
                return parse(data).version.store
            if is_kept:
                self._report("host-copy", f"{path} is missing. {cure}.")
        except (UnreadableError, OSError) as error:
            self._report("host-copy", f"{path} can't be read: {error}. {cure}.")
        return {}

    def _board(self, first: Board) -> None:
        status = self._status
        place = find_place(first, self._settings, may_restart=False)
        info = place.info
        about = first.about()
        status.firmware = about.firmware
        status.protocol = PROTOCOL
        status.board_id = info.board_id
        status.board_character = info.character or None
        status.board_size = info.size
        status.board_revision = info.revision
        status.free_flash = info.free_flash
        status.free_heap = about.free_heap or None
        status.board_characters = first.characters()
        place.require_ours(may_claim=False)
        place.store.owner()  # the newest command: an older library is reported here
        status.in_sync = info.revision == status.revision
        self._agreement(info, first.name)

    def _agreement(self, info: Info, port: str) -> None:
        status = self._status
        state = self._state
        was_held = self._has_held(info.revision)
        verdict = decide(state.board, info.board_id, info.revision, status.revision or "", was_held)
        if verdict is Verdict.LEAVE_ALONE:
            raise stranger_error(port, status.character, self._sync)
        size = status.store_size or 0
        # A board that is behind has yet to take the store, and an unfinished part gives way.
        if not state.board.part and not has_room_to_rewrite(size, info.free_flash):
            self._report("full", *flash_warning(size, info.free_flash))
        elif not status.in_sync:
            self._report("differs", f"The board and the host differ. Run `{self._sync}`.")
        else:
            self._report("nearly-full", *flash_warning(size, info.free_flash))
