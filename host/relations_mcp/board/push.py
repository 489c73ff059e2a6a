"""Brings the board's file to a new version, by the cheapest means that works."""

from collections.abc import Callable
from functools import partial

import relations_timing as timing
from relations_store.framing import ROOM

from ..model.store import EMPTY, Version, same
from .errors import RefusedError
from .patch import patch_between
from .splice import Splice
from .visit import Visit

LONGEST_PATCH = 2 * ROOM  # bytes; a splice's own frames cost about as much
_OF_THE_MEANS = ("mismatch", "layout", "memory")  # refusals that a plainer way may not meet


class Push:
    def __init__(self, visit: Visit, old: Version | None, new: Version) -> None:
        """`old` is the board's file, if we have its bytes. Forgotten ones may be blanked."""
        self._visit = visit
        self._old = old
        self._new = new

    def send(self, before_splicing: Callable[[], None]) -> None:
        """A patch; or else a splice that copies from the board's file; or else every byte."""
        patch = self._quick_patch()
        if patch and self._succeeds(partial(self._send_patch, patch)):
            return
        before_splicing()
        if self._old and self._old.store and self._succeeds(partial(self._splice, self._old)):
            return
        self._splice(EMPTY)

    def resume(self) -> bool:
        """Finish an earlier call's splice. False if the board has kept nothing of use."""
        try:
            splice = Splice(self._visit.store, self._visit.info, self._new)
            if splice.kept:
                self._send_splice(splice, self._old or EMPTY)
        except RefusedError as refusal:
            # After `full` there is hope too: the store may have shrunk since.
            if refusal.code not in (*_OF_THE_MEANS, "full"):
                raise
            self._count(refusal)
            return False
        return splice.kept > 0

    def _succeeds(self, way: Callable[[], None]) -> bool:
        try:
            way()
        except RefusedError as refusal:
            if refusal.code not in _OF_THE_MEANS:
                raise
            self._count(refusal)
            return False
        return True

    def _count(self, refusal: RefusedError) -> None:
        if refusal.code == "mismatch":
            self._visit.mismatches += 1

    def _quick_patch(self) -> bytes | None:
        """A patch needs the very bytes that the board has. To it, no file is an empty store."""
        info = self._visit.info
        if not self._old or (info.size and self._old.revision != info.revision):
            return None
        patch = patch_between(self._old, self._new, info.revision, LONGEST_PATCH)
        return patch if patch and self._visit.has_time_for(self._seconds(len(patch))) else None

    def _send_patch(self, patch: bytes) -> None:
        visit = self._visit
        with visit.transfer("Updating the board", len(patch), self._seconds(len(patch))):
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

    def _seconds(self, bytes_sent: int) -> float:
        return timing.transfer_seconds(bytes_sent) + timing.rewrite_seconds(len(self._new.data))


def _changed_targets(old: Version, new: Version) -> list[str]:
    targets = old.store | new.store
    return [name for name in targets if not same(old.store.get(name), new.store.get(name))]
