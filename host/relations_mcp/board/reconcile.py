"""What the board's `info` means, in the light of what we know. No I/O."""

from enum import Enum, auto

from ..model.blanking import is_blanked
from ..model.board_state import BoardState
from ..model.store import BLANK, EMPTY, Version

_BOARD_DIGITS = 6  # the rest of an id counts the files that programs began from nothing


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
