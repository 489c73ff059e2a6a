"""What we know of the board's file, and what the board's `info` means in the light of that.

The base is the file as last seen on the board. `sent` is noted before a write and becomes the
base when the write is acknowledged, so after any crash the board is at one of the two, unless
someone else wrote.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from ..content.splice import is_blanked
from ..content.version import BLANK, EMPTY, Version

_BOARD_DIGITS = 6  # the rest of an id counts the files that programs began from nothing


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
        base, sent, part = (
            seen and Seen(seen.revision, purged(seen.content))
            for seen in (self.base, self.sent, self.part)
        )
        return BoardState(self.board_id, base, sent, part)

    @property
    def contents(self) -> list[str]:
        return [seen.content for seen in (self.base, self.sent, self.part) if seen]


def file_on_board(held: Version, revision: str, size: int) -> Version | None:
    """What we hold of the board's file, if its bytes stand where they do there."""
    if revision in BLANK:
        return EMPTY  # to a patch, no file is an empty store
    is_in_place = held.revision == revision or (len(held.data) == size and is_blanked(held))
    return held if is_in_place else None


class Verdict(Enum):
    IN_STEP = auto()
    BEHIND = auto()
    PULL = auto()
    LEAVE_ALONE = auto()


def decide(
    state: BoardState, board_id: str, revision: str, current: str, was_held: bool
) -> Verdict:
    """`was_held` says whether the ledger has ever held `revision`."""
    if revision == current:
        return Verdict.IN_STEP
    if revision in BLANK:
        return Verdict.BEHIND  # a wiped board must never empty the host copy
    if board_id == state.board_id:
        # An older revision is news too: a program may have taken its own change back.
        is_ours = any(seen and seen.revision == revision for seen in (state.base, state.sent))
        return Verdict.BEHIND if is_ours else Verdict.PULL
    if was_held:
        return Verdict.BEHIND  # a spare
    if not state.board_id or board_id[:_BOARD_DIGITS] == state.board_id[:_BOARD_DIGITS]:
        return Verdict.PULL
    return Verdict.LEAVE_ALONE  # it may be someone else's, for a character of the same name
