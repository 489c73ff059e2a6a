"""How a character's board stood at its last call, from the ledger's state alone. No I/O."""

from typing import NamedTuple

from ..storage.state import State


class Standing(NamedTuple):
    port: str
    is_in_step: bool
    # Why not: one of `board.trouble.Kind`, or empty if the store has merely changed since.
    trouble: str


def standing_in(state: State) -> Standing | None:
    """None if no board is configured."""
    port = state.known_port
    if not port:
        return None
    if state.last_trouble:
        return Standing(port, False, state.last_trouble)
    base = state.board.base
    return Standing(port, base is not None and base.revision == state.current, "")
