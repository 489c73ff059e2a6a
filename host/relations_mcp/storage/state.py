"""The ledger's state, and how it is stored: two JSON objects, each in a table of its own.

Format 1's first release takes an unknown key in `state` for damage, so later keys go in
`more_state`. Keys that we don't know are a later release's, and are kept.
"""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from ..model.owner import USUAL_ID, Owner
from ..model.pairing import Pairing
from .board_state import BoardState, Seen
from .trouble import DamagedLedgerError

# The keys that are stored just as `State` has them.
_FIRST_KEYS = (
    *("current", "last_change", "last_change_before_forget", "owner_id"),
    *("replaces", "replaces_change", "silent_port", "silent_since"),
)
_LATER_KEYS = (
    *("last_port", "last_trouble", "waiting_since", "percent_told", "place_on_board"),
    *("mismatches", "owner_on_board", "is_forget_unfinished"),
    *("owner_name", "former_owner_id", "has_moved_by_board"),
)


@dataclass(frozen=True)
class State:
    current: str = ""  # empty in a new ledger
    last_change: int = 0
    last_change_before_forget: int = 0
    owner_id: str = USUAL_ID  # for whoever runs without OWNER_ID
    owner_name: str = ""
    former_owner_id: str = USUAL_ID  # so that `status` can find an owner who has been split in two
    # The copy that the last save set out to replace: its checksum, and the last change in it.
    replaces: str = ""
    replaces_change: int = 0
    board: BoardState = field(default_factory=BoardState)
    pairing: Pairing | None = None
    # Of the last call that had a board to go to:
    last_port: str = ""
    last_trouble: str = ""  # the kind of what kept the board from being in step, if anything did
    waiting_since: float = 0.0  # our place in the port's queue, kept until we get a full turn
    percent_told: int = 0  # the most that a reply has said since the board was last in step
    place_on_board: Literal["", "first", "further", "none"] = ""  # empty until a board has said
    silent_port: str = ""
    silent_since: float = 0.0
    mismatches: int = 0  # how often the board's result was not the promised one
    owner_on_board: str = ""  # the id of the board that was told OWNER_ID, a space, and that id
    is_forget_unfinished: bool = False  # its text may be left in the ledger's free pages
    has_moved_by_board: bool = False  # and no read has said so yet
    stored: tuple[dict[str, Any], dict[str, Any]] = field(default=({}, {}), compare=False)

    @property
    def owner(self) -> Owner:
        return Owner(self.owner_id, self.owner_name)

    @property
    def known_port(self) -> str:
        """Where the board last was. Empty if the character has none."""
        return self.last_port or (self.pairing.port if self.pairing else "")

    def to_json(self) -> tuple[str, str]:
        board = self.board
        first = {key: getattr(self, key) for key in _FIRST_KEYS} | {"pairing": self.pairing}
        first |= {"board": board.board_id, "base": board.base, "sent": board.sent}
        later = {key: getattr(self, key) for key in _LATER_KEYS} | {"part": board.part}
        return json.dumps(self.stored[0] | first), json.dumps(self.stored[1] | later)

    @classmethod
    def from_json(cls, first_text: str, later_text: str) -> "State":
        try:
            first, later = json.loads(first_text), json.loads(later_text)
            plain = {key: first[key] for key in _FIRST_KEYS}
            plain |= {key: later[key] for key in _LATER_KEYS if key in later}
            plain["silent_since"] = float(plain["silent_since"])
            seen = (row and Seen(*row) for row in (first["base"], first["sent"], later.get("part")))
            board = BoardState(first["board"], *seen)
            pairing = first["pairing"] and Pairing(*first["pairing"])
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise DamagedLedgerError("its state can't be read") from error
        if any(type(value) is not type(getattr(cls, key)) for key, value in plain.items()):
            raise DamagedLedgerError("its state holds a value of the wrong type")
        return cls(**plain, board=board, pairing=pairing, stored=(first, later))
