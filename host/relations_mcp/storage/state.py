"""The ledger's state: all that it knows beside its contents and history. It is one JSON object."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter

from ..model.board_state import BoardState, Pairing
from ..model.household import USUAL_ID, Owner


@dataclass(frozen=True)
class State:
    current: str = ""  # empty in a new ledger
    history_began_at: int = 0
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
    board_seen_at: int = 0  # to within a minute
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

    @property
    def owner(self) -> Owner:
        return Owner(self.owner_id, self.owner_name)

    @property
    def known_port(self) -> str:
        """Where the board last was. Empty if the character has none."""
        return self.last_port or (self.pairing.port if self.pairing else "")

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def of(cls, stored: Any) -> "State":
        """Raises a ValueError if it is damaged."""
        if "current" not in stored:
            raise ValueError("it names no content")
        return _STATE.validate_python(stored)


_STATE = TypeAdapter(State)
