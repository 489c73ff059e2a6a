"""Brings the board's file to a new version, by the cheapest means that the board knows."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

import relations_timing as timing
from relations_store.framing import ROOM

from ..model.version import EMPTY, Version, same
from .diff.patch import patch_between
from .splice import Splice
from .trouble import RefusedError
from .visit import Visit

_SMALL_PATCH = 2 * ROOM  # a splice's own frames cost about as much
_OF_THE_MEANS = ("mismatch", "layout", "memory")  # refusals that a plainer way may not meet


class Result(Enum):
    SENT = auto()
    FAILED = auto()  # a plainer way may work
    UNKNOWN = auto()  # to a board of the first release


class Push:
    def __init__(self, visit: Visit, old: Version | None, new: Version) -> None:
        """`old` is the board's file, if we have its bytes. Forgotten ones may be blanked."""
        self._visit = visit
        self._old = old
        self._new = new

    def send(self, before_splicing: Callable[[], None]) -> None:
        patch = self._patch()
        if patch and self._is_quick(patch):
            if self._attempt(partial(self._send_patch, patch)) is Result.SENT:
                return
            patch = None
        before_splicing()
        if self._attempt_splices() is Result.SENT:
            return
        if patch and self._attempt(partial(self._send_patch, patch)) is Result.SENT:
            return
        self._load()

    def resume(self) -> bool:
        """Finish an earlier call's splice. False if the board has kept nothing of use."""
        try:
            splice = Splice(self._visit.store, self._visit.info, self._new)
            if splice.kept:
                self._send_splice(splice, self._old or EMPTY)
        except RefusedError as refusal:
            # After `full` there is hope too: the store may have shrunk since.
            if refusal.code not in (*_OF_THE_MEANS, "command", "full"):
                raise
            self._count(refusal)
            return False
        return splice.kept > 0

    def _attempt_splices(self) -> Result:
        """One that copies from the board's file, and failing that one that brings every byte."""
        if self._old and self._old.store:
            result = self._attempt(partial(self._splice, self._old))
            if result is not Result.FAILED:
                return result
        return self._attempt(partial(self._splice, EMPTY), is_plainest=True)

    def _attempt(self, way: Callable[[], None], is_plainest: bool = False) -> Result:
        try:
            way()
        except RefusedError as refusal:
            if refusal.code == "command":
                return Result.UNKNOWN
            if is_plainest or refusal.code not in _OF_THE_MEANS:
                raise
            self._count(refusal)
            return Result.FAILED
        return Result.SENT

    def _count(self, refusal: RefusedError) -> None:
        if refusal.code == "mismatch":
            self._visit.mismatches += 1

    def _patch(self) -> bytes | None:
        """A patch needs the very bytes that the board has. To it, no file is an empty store."""
        info = self._visit.info
        if self._old and (self._old.revision == info.revision or not info.size):
            return patch_between(self._old, self._new, info.revision)
        return None

    def _is_quick(self, patch: bytes) -> bool:
        return len(patch) <= _SMALL_PATCH and self._visit.has_time_for(self._seconds(len(patch)))

    def _send_patch(self, patch: bytes) -> None:
        visit = self._visit
        seconds = self._seconds(len(patch))
        if len(patch) > _SMALL_PATCH:
            visit.require_time_for(seconds)
        with visit.transfer("Updating the board", len(patch), seconds):
            visit.store.patch(patch, len(self._new.data))
        visit.has_arrived(self._new)

    def _splice(self, old: Version) -> None:
        self._send_splice(Splice(self._visit.store, self._visit.info, self._new), old)

    def _send_splice(self, splice: Splice, old: Version) -> None:
        visit = self._visit
        size = len(self._new.data)
        label = "Updating the board" if old.store else "Filling the board"
        changed = _changed_targets(old, self._new) if old.store else []
        with visit.transfer(label, size, self._seconds(size)) as progress:
            splice.send(old.data, changed, progress, visit.seconds_to_spare)
        visit.has_arrived(self._new)

    def _load(self) -> None:
        visit = self._visit
        size = len(self._new.data)
        visit.require_time_for(self._seconds(size))
        with visit.transfer("Filling the board", size, self._seconds(size)) as progress:
            visit.store.load(visit.info.revision, self._new, progress)
        visit.has_arrived(self._new)

    def _seconds(self, bytes_sent: int) -> float:
        return timing.transfer_seconds(bytes_sent) + timing.rewrite_seconds(len(self._new.data))


def _changed_targets(old: Version, new: Version) -> list[str]:
    targets = old.store | new.store
    return [name for name in targets if not same(old.store.get(name), new.store.get(name))]
