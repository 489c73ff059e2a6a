"""The host copy, kept in step with the ledger without ever overwriting an editor's save.

A save writes the temp file, commits the ledger, checks that nobody has edited the copy, and
renames. So after a crash, a temp file that matches the ledger is a rename still owed.
"""

import errno
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ..intake.parse import Parsed, UnreadableError, parse
from ..model.store import EMPTY, Version, revision_of
from .errors import DiskError, mounted_alone
from .files import Files, read_if_there, rename
from .ledger import Ledger
from .state import State

EDITOR_SECONDS = 0.25
_IS_A_MOUNT_POINT = (errno.EBUSY, errno.EXDEV)


class HostCopy:
    def __init__(self, files: Files, ledger: Ledger, warn: Callable[[str], None]) -> None:
        self.data: bytes | None = None  # as last read; None if it was missing
        self.last_change = 0  # the last change that has reached it
        self._checksum = ""
        self._files = files
        self._ledger = ledger
        self._warn = warn

    def is_edited(self) -> bool:
        """Read it, and say whether it holds something that the ledger has not seen."""
        state = self._ledger.state
        self.data = self._files.read_copy()
        self._checksum, self.last_change = _checksum(self.data), state.last_change
        if not state.current or self._checksum == state.current:
            return not state.current
        if _checksum(read_if_there(self._files.temp)) == state.current:
            self.last_change = state.replaces_change
            if self._checksum == state.replaces:
                with suppress(DiskError):  # a save will say so
                    self._replace()
                return False
        return True

    def stays_as_read(self) -> bool:
        """An editor that saves in place leaves the file missing or partial for a moment."""
        time.sleep(EDITOR_SECONDS)
        return self._files.read_copy() == self.data

    def save(self, version: Version, state: State) -> bool:
        """Commit `state` with `version` as its content. False if an editor saved meanwhile: the
        ledger has the version then, and the copy is still the editor's."""
        ledger = self._ledger
        state = replace(state, current=ledger.keep(version))
        if version.revision == self._checksum:
            ledger.commit(state)
            self.last_change = state.last_change
            return True
        self._files.write(self._files.temp, version.data)
        earlier = ledger.checkpoint()
        ledger.commit(replace(state, replaces=self._checksum, replaces_change=self.last_change))
        if _checksum(self._files.read_copy()) != self._checksum:
            return False
        try:
            self._replace()
        except DiskError:
            ledger.restore(earlier)
            self._files.temp.unlink()
            raise
        return True

    def save_with_ledger(self, other: Ledger) -> None:
        """Makes `other` the ledger, and leaves the rename owed. Ours must be opened anew."""
        self.check_replaceable()
        state = other.state
        self._files.write(self._files.temp, other.current.data)
        other.commit(replace(state, replaces=self._checksum, replaces_change=state.last_change))
        other.overwrite(self._ledger)

    def check_replaceable(self) -> None:
        """Raises what a save would, by replacing the copy with itself."""
        self._files.write(self._files.temp, self._ledger.current.data)
        try:
            if _checksum(self._files.read_copy()) == self._checksum:
                self._replace()
        finally:
            self.discard_stale_temp()

    def discard_stale_temp(self) -> None:
        """One from a save that crashed before its commit."""
        if self._checksum == self._ledger.state.current:
            self._files.temp.unlink(missing_ok=True)

    def _replace(self) -> None:
        copy, state = self._files.copy, self._ledger.state
        try:
            rename(self._files.temp, copy)
            self._checksum, self.last_change = state.current, state.last_change
        except OSError as error:
            if error.errno in _IS_A_MOUNT_POINT:  # the ledger is outside that mount, and won't last
                raise DiskError(mounted_alone(copy)) from error
            self._warn(
                f"{copy} can't be replaced just now ({error.strerror}). The ledger has every "
                "change, and the next call tries again."
            )


def parse_unledgered(files: Files, data: bytes | None) -> Parsed:
    """The copy, when there is nothing to rebuild it from."""
    try:
        return parse(data) if data and data.strip() else Parsed(EMPTY)
    except UnreadableError as error:
        raise UnreadableError(
            f"{files.copy} can't be read: {error}. The file is untouched; mend it or move it away."
        ) from None


def _checksum(data: bytes | None) -> str:
    return "" if data is None else revision_of(data)
