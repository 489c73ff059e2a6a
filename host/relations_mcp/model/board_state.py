"""What the ledger knows of the board's file.

The base is the file as last seen on the board. `sent` is noted before a write and becomes the
base when the write is acknowledged, so after any crash the board is at one of the two, unless
someone else wrote.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from .store import EMPTY


class Seen(NamedTuple):
    """A state of the board's file."""

    revision: str
    # The revision of what we hold of it. It differs if the file is in another layout, if an entry
    # has been forgotten since, or if we never had it.
    content: str

    @property
    def is_whole(self) -> bool:
        return self.revision == self.content


@dataclass(frozen=True)
class BoardState:
    board_id: str = ""
    base: Seen | None = None
    sent: Seen | None = None
    part: Seen | None = None  # the version that an unfinished splice may have left a part of

    def about_to_send(self, revision: str) -> "BoardState":
        return replace(self, sent=Seen(revision, revision))

    def about_to_splice(self) -> "BoardState":
        return replace(self, part=self.sent)

    def without_part(self) -> "BoardState":
        return replace(self, part=None)

    def acknowledged(self) -> "BoardState":
        return BoardState(self.board_id, self.sent)

    def found_at(self, board_id: str, revision: str, current: str) -> "BoardState":
        """The board holds nothing that we lack."""
        known = (Seen(current, current), self.base, self.sent)
        base = next((seen for seen in known if seen and seen.revision == revision), None)
        return self.pulled(board_id, base or Seen(revision, EMPTY.revision))

    def pulled(self, board_id: str, file: Seen) -> "BoardState":
        has_landed = self.part and self.part.revision == file.revision
        return BoardState(board_id, file, None, None if has_landed else self.part)

    def after_forgetting(self, purged: Callable[[str], str]) -> "BoardState":
        """`purged` turns a content's revision into that of the content without the entry."""

        def after(seen: Seen | None) -> Seen | None:
            return Seen(seen.revision, purged(seen.content)) if seen else None

        return BoardState(self.board_id, after(self.base), after(self.sent), after(self.part))

    @property
    def has_no_erased_text(self) -> bool:
        """Erasing blanks what we hold of the board's file, until the board has followed."""
        return bool(self.base) and all(seen.is_whole for seen in (self.base, self.sent) if seen)

    @property
    def contents(self) -> list[str]:
        return [seen.content for seen in (self.base, self.sent, self.part) if seen]


class Pairing(NamedTuple):
    """How to find a character's board again. The ledger stores it as a list of these three."""

    port: str
    usb_id: str | None = None
    serial_number: str | None = None
