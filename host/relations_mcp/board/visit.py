"""One call's stay at the board: finding its store, and moving a file either way by the cheapest
means that the board knows. What to move is the driver's decision."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace

import relations_timing as timing
from relations_store.framing import ROOM

from ..memory.limits import MAX_STORE, TOO_LARGE
from ..memory.version import Version, revision_of, same
from .client import Board, Info
from .diff.patch import patch_between
from .fetch import Fetch
from .link import Link, Progress
from .policy import BoardPolicy
from .port import Port
from .splice import Splice
from .trouble import (
    BoardError,
    RefusedError,
    flash_warning,
    stranger,
    stranger_error,
    unless_unknown,
)
from .turns import turn_at
from .whose import Asker, find_place

_SMALL_PATCH = 2 * ROOM  # a splice's own frames cost about as much
_MOST_PATIENCE = 8.0  # seconds; a board must be found silent before the call's time is up
_TRY_ANOTHER_WAY = ("mismatch", "layout", "memory")


class Visit:
    """It has the port, and our turn at it, until `close`. Its methods raise BoardError."""

    info: Info  # as of the last answer

    def __init__(
        self,
        port: str,
        connect: Callable[[str], Port],
        policy: BoardPolicy,
        seconds_left: Callable[[], float],
        letting_others_in: Callable[[], AbstractContextManager[object]],
    ) -> None:
        self.mismatches = 0
        self._policy = policy
        self._is_welcome = self._has_claimed = self._has_written = False
        self._letting_others_in = letting_others_in
        with ExitStack() as self._turn:
            self._turn.enter_context(turn_at(port, seconds_left()))
            self._first = self._board = Board(Link(connect(port), seconds_left()))
            self._turn = self._turn.pop_all()

    def close(self) -> None:
        with self._turn:
            self._board.link.port.close()

    def allow_for_a_programs_write(self, size: int) -> None:
        """It keeps the board from answering, and for a large store that is no silence yet."""
        link = self._first.link
        link.patience = max(link.patience, min(1.25 * timing.rewrite_seconds(size), _MOST_PATIENCE))

    def look(self, asker: Asker) -> Info:
        """Returns only if the store is this character's, or nobody's and ours to claim."""
        place = find_place(self._first, asker, self._policy.may_restart)
        place.require_ours(self._policy.may_claim)
        self._board = place.store
        self.info = place.info
        return self.info

    def ask_about_stranger(self, character: str, sync_command: str) -> None:
        """Returns only if the owner wants it merged."""
        if self._has_claimed:
            return  # it was blank or ours a moment ago
        if not self._is_welcome and (accepts := self._policy.accepts_stranger):
            with self._unhurried():
                self._is_welcome = accepts(stranger(self._board.name, character))
        if not self._is_welcome:
            raise stranger_error(self._board.name, character, sync_command)

    def claim(self, character: str) -> None:
        if self._has_claimed:
            raise self._board.garbled("claim")
        self._board.claim(character)
        self._has_claimed = True

    def tell_owner(self, owner_id: str, was_told: str) -> str:
        """`was_told` is what this returned last time. The board's library may have been upgraded
        since, so a call with time to spare says it again."""
        told = f"{self.info.board_id} {owner_id}"
        if not was_told and owner_id == "owner":
            return was_told
        if told != was_told or self._policy.repeats_owner:
            try:
                self._board.set_owner(owner_id)
            except RefusedError as error:  # a pull finds a misplaced `owner` in any case
                return told if error.code == "command" else was_told
        return told

    def discard_part(self, is_expected: bool) -> None:
        """It may hold forgotten text, and another computer or a lost ledger may have left it."""
        if is_expected or self._policy.discards_any_part:
            with unless_unknown():
                self._board.discard()

    def warnings(self) -> list[str]:
        size, is_due = self.info.size, self._has_written or self._policy.checks_flash_always
        # After a write, the figure in `info` is an estimate.
        if is_due and flash_warning(size, self.info.free_flash):
            return flash_warning(size, self._board.info().free_flash)
        return []

    def pull(self, data: bytearray, similar: bytes) -> None:
        """Complete `data`, the start of the board's file. It keeps what came before a failure."""
        info = self.info
        if info.size > MAX_STORE:
            raise BoardError(
                "refused", f"The board on {self._board.name} is left alone: {TOO_LARGE}."
            )
        seconds = timing.transfer_seconds(info.size)
        with self._transfer("Reading the board", info.size, seconds) as progress:
            with unless_unknown(), self._saying_how_far(data):
                fetch = Fetch(self._board, info, data, progress)
                fetch.extend_to(info.size, similar)
                if revision_of(bytes(data)) != info.revision:  # a CRC has matched by chance
                    data.clear()
                    fetch.extend_to(info.size, b"")
            if len(data) < info.size:
                self._require(seconds)
                data[:] = self._board.read(progress)
        if revision_of(bytes(data)) != info.revision:
            data.clear()
            raise RefusedError(self._board.name, "stale", "its store keeps changing")

    def resume(self, old: Version | None, new: Version) -> bool:
        """Finish a splice toward `new`. False if the board has kept nothing of it."""
        with unless_unknown(), self._or_else("full"):  # the store may have shrunk since
            if (splice := Splice(self._board, self.info, new)).kept:
                self._splice(splice, old, new)
                return True
        return False

    def push(self, old: Version | None, new: Version, before_splicing: Callable[[], None]) -> None:
        """`old` is the board's file, if we have its bytes. Forgotten ones may be blanked."""
        is_exact = old and (old.revision == self.info.revision or not self.info.size)
        patch = patch_between(old, new, self.info.revision) if old and is_exact else None
        if patch and len(patch) <= _SMALL_PATCH and self._has(_seconds(len(patch), new)):
            with self._or_else():
                return self._patch(patch, new)
            patch = None
        before_splicing()
        with unless_unknown():
            if old and old.store:
                with self._or_else():
                    return self._splice(Splice(self._board, self.info, new), old, new)
            return self._splice(Splice(self._board, self.info, new), None, new)
        if patch:
            with self._or_else():
                return self._patch(patch, new)
        size = len(new.data)
        self._require(_seconds(size, new))
        with self._transfer("Filling the board", size, _seconds(size, new)) as progress:
            self._board.load(self.info.revision, new, progress)
        self._arrived_at(new)

    @contextmanager
    def _unhurried(self) -> Iterator[None]:
        """Other calls go on meanwhile. They find the port busy, and don't wait for it."""
        self._turn.close()
        with self._letting_others_in():
            yield

    def _patch(self, patch: bytes, new: Version) -> None:
        self._require(seconds := _seconds(len(patch), new))
        with self._transfer("Updating the board", len(patch), seconds):
            self._board.patch(patch, len(new.data))
        self._arrived_at(new)

    def _splice(self, splice: Splice, old: Version | None, new: Version) -> None:
        was, size = old.store if old else {}, len(new.data)
        changed = [t for t in {**was, **new.store} if not same(was.get(t), new.store.get(t))]
        label = "Updating the board" if was else "Filling the board"
        with self._transfer(label, size, _seconds(size, new)) as progress:
            splice.send(old.data if old else b"", changed if was else [], progress)
        self._arrived_at(new)

    def _arrived_at(self, new: Version) -> None:
        size, free = len(new.data), self.info.free_flash + self.info.size - len(new.data)
        self.info = replace(self.info, revision=new.revision, size=size, free_flash=free)
        self._has_written = True

    @contextmanager
    def _saying_how_far(self, data: bytearray) -> Iterator[None]:
        try:
            yield
        except BoardError as error:
            if error.kind != "too-slow":
                raise
            raise BoardError(
                "too-slow",
                f"The board on {self._board.name} holds memories that are not here yet: "
                f"{100 * len(data) // self.info.size}% is read. The next call goes on with it.",
            ) from None

    @contextmanager
    def _or_else(self, *more_codes: str) -> Iterator[None]:
        try:
            yield
        except RefusedError as error:
            if error.code not in _TRY_ANOTHER_WAY + more_codes:
                raise
            self.mismatches += error.code == "mismatch"

    @contextmanager
    def _transfer(self, label: str, size: int, seconds: float) -> Iterator[Progress]:
        is_long = self._policy.lets_others_in and not self._has(seconds, within=1)
        with (
            self._unhurried() if is_long else nullcontext(),
            self._policy.show_progress(label, size) as progress,
        ):
            yield progress
            progress(size)

    def _has(self, seconds: float, within: float | None = None) -> bool:
        link = self._board.link
        return link.port.is_instant or seconds <= (within or link.seconds_left())

    def _require(self, seconds: float) -> None:
        """For what a format 1 board can't take in parts."""
        if not self._has(seconds):
            raise BoardError(
                "too-slow",
                f"Syncing the board on {self._board.name} needs about {math.ceil(seconds)} s, more "
                "than this call has. Run `relations sync`, or better `relations install`: with "
                "today's library the board keeps up by itself.",
            )


def _seconds(sent: int, written: Version) -> float:
    return timing.transfer_seconds(sent) + timing.rewrite_seconds(len(written.data))
