"""One call's dealings with the board: learn where it stands, then send what it lacks."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import relations_timing as timing
from relations_store.framing import ROOM

from ..content.limits import MAX_STORE, TOO_LARGE
from ..content.patch import patch_between
from ..content.version import EMPTY, Version, revision_of
from ..disk.disk import Disk
from ..disk.ledger import Seen
from . import pull
from .client import Board, Info, check_character
from .link import Link, Progress
from .policy import BoardPolicy
from .port import Port
from .trouble import BoardError, RefusedError
from .usb import locate

REST_SECONDS = 30  # how long a silent board is left alone
_ROUNDS = 5
_WIRE_OVERHEAD = 1.2
_TURNAROUND_SECONDS = 0.005
_START_OVER = ("stale", "sequence")  # a program wrote, or the board rebooted, in mid-request
_LOAD_INSTEAD = ("mismatch", "layout", "memory")


class Sync:
    """Neither step raises for the board's sake: `trouble` says what stopped them."""

    def __init__(
        self, disk: Disk, connect: Callable[[str], Port], terms: BoardPolicy, seconds_left: float
    ) -> None:
        self.trouble: BoardError | None = None
        self.port_name = ""  # stays empty if no board is configured
        self._disk = disk
        self._connect = connect
        self._terms = terms
        self._seconds_left = seconds_left
        self._board: Board | None = None
        self._board_id = ""
        self._revision = ""  # the board's
        self._on_board: Version | None = None  # its content, if we know it to the byte

    def reconcile(self) -> None:
        """Open the port, and take in anything that only the board has."""
        with self._noting_trouble():
            if board := self._open():
                self._retrying(lambda: self._reconcile(board))

    def send(self) -> None:
        if (board := self._board) and not self.trouble:
            with self._noting_trouble():
                self._retrying(lambda: self._send(board))
        self._disk.ledger.commit()

    def close(self) -> None:
        if self._board:
            self._board.link.port.close()

    def _open(self) -> Board | None:
        state = self._disk.ledger.state
        name = self._disk.settings.port or (state.pairing and locate(state.pairing))
        if not name:
            return None
        self.port_name = name
        resting = state.silent_port == name and 0 <= time.time() - state.silent_since < REST_SECONDS
        if resting and self._terms.has_deadline:
            self.trouble = BoardError(
                "silent", f"The board on {name} was silent just now. `relations status` says why."
            )
            return None
        self._board = Board(Link(self._connect(name), self._seconds_left))
        return self._board

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except BoardError as error:
            self.trouble = error
            self._disk.board_is_listening = False
            if error.kind == "silent":
                state = self._disk.ledger.state
                state.silent_port, state.silent_since = self.port_name, time.time()

    def _retrying(self, step: Callable[[], None]) -> None:
        for rounds_left in reversed(range(_ROUNDS)):
            try:
                return step()
            except RefusedError as error:
                if error.code not in _START_OVER or not rounds_left:
                    raise
                self._revision = ""

    def _ask(self, board: Board) -> Info:
        character = self._disk.settings.character
        try:
            info = board.info()
        except BoardError as error:
            if error.kind not in ("repl", "raw-repl") or not self._terms.may_claim_and_restart:
                raise
            board.link.restart_from_repl()
            info = board.info()
        self._disk.ledger.state.silent_port = ""
        if not info.character and self._terms.may_claim_and_restart:
            board.claim(character)
            info = board.info()
        check_character(info.character, character, board.name)
        return info

    def _reconcile(self, board: Board) -> None:
        disk = self._disk
        disk.board_is_listening = False
        info = self._ask(board)
        self._board_id = info.board_id
        if self._is_only_behind(info):
            self._settle(info.revision)
        elif info.size > MAX_STORE:
            raise BoardError("refused", f"The board on {board.name} is left alone: {TOO_LARGE}.")
        else:
            with self._transfer(board, "Reading the board", info.size, 0) as progress:
                data = board.read(progress)
            if revision_of(data) != info.revision:
                raise RefusedError(board.name, "stale", "its store keeps changing")
            self._on_board = pull.take_in(disk, info.board_id, data)
            self._revision = info.revision
        disk.board_is_listening = True

    def _is_only_behind(self, info: Info) -> bool:
        ledger, state = self._disk.ledger, self._disk.ledger.state
        if info.revision in (state.current, *pull.BLANK):
            return True
        if info.board_id != state.board:
            return ledger.has_held(info.revision)
        return any(seen and seen.revision == info.revision for seen in (state.base, state.sent))

    def _settle(self, revision: str) -> None:
        """The board is at `revision`, and holds nothing that we lack: that is the base now."""
        ledger, state = self._disk.ledger, self._disk.ledger.state
        known = (Seen(state.current, state.current), state.base, state.sent)
        base = next(
            (seen for seen in known if seen and seen.revision == revision),
            Seen(revision, EMPTY.revision),
        )
        state.board, state.base, state.sent = self._board_id, base, None
        self._revision = revision
        self._on_board = ledger.content(revision) if base.content == revision else None
        if revision in pull.BLANK:
            self._on_board = EMPTY  # to a patch, no file is an empty store

    def _send(self, board: Board) -> None:
        disk = self._disk
        if not self._revision:
            self._reconcile(board)
        # It takes more than one round only if others saved during a long transfer.
        while self._revision != (version := disk.current).revision:
            disk.ledger.state.sent = Seen(version.revision, version.revision)
            disk.ledger.commit()
            if not self._patch(board, version):
                size = len(version.data)
                with self._transfer(board, "Filling the board", size, size) as progress:
                    board.load(self._revision, version, progress)
            self._settle(version.revision)

    def _patch(self, board: Board, version: Version) -> bool:
        patch = self._on_board and patch_between(self._on_board, version, self._revision)
        if not patch:
            return False
        try:
            with self._transfer(board, "Updating the board", len(patch), len(version.data)):
                board.patch(patch, len(version.data))
        except RefusedError as error:
            if error.code not in _LOAD_INSTEAD:
                raise
            return False
        return True

    @contextmanager
    def _transfer(self, board: Board, label: str, size: int, written: int) -> Iterator[Progress]:
        seconds = 0.0 if board.link.port.is_instant else _transfer_seconds(size, written)
        if seconds > board.link.seconds_left():
            raise BoardError(
                "too-slow",
                f"Syncing the board on {board.name} needs about {math.ceil(seconds)} s, more than "
                f"this call has. Run `{self._disk.settings.command('sync')}`.",
            )
        lets_others_in = not self._terms.has_deadline and seconds > 1
        if lets_others_in:
            self._disk.board_is_listening = False  # a save now must not replace `sent`
        with (
            self._disk.released() if lets_others_in else nullcontext(),
            self._terms.show_progress(label, size) as progress,
        ):
            yield progress
            progress(size)


def _transfer_seconds(size: int, written: int) -> float:
    """The modelled time to move `size` bytes and write a file of `written` bytes."""
    line = timing.wire_seconds(size * _WIRE_OVERHEAD) + size / ROOM * _TURNAROUND_SECONDS
    return line + (timing.rewrite_seconds(written) if written else 0)
