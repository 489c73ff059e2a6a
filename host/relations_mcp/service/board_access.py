"""What a front settles about the board before it makes a call."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from ..board.claims import who_is_on
from ..board.errors import BoardError
from ..board.link import frame_log
from ..board.policy import ONLY_LOOKING, BoardPolicy, ShowProgress
from ..board.port import SIM, SerialPort
from ..board.turns import InTurn

USUAL_POLICY = BoardPolicy()


def terminal_policy(show_progress: ShowProgress, *, only_looks: bool) -> BoardPolicy:
    return replace(ONLY_LOOKING if only_looks else USUAL_POLICY, show_progress=show_progress)


def characters_at(port: str | None, may_restart: bool) -> list[str]:
    """Empty if the board can't say. The call itself then reports why."""
    if not port or port == SIM:
        return []
    try:
        with closing(InTurn(port, SerialPort)) as opened:
            return who_is_on(opened, may_restart)
    except BoardError:
        return []


@contextmanager
def frames_shown(handler: logging.Handler) -> Iterator[None]:
    frame_log.addHandler(handler)
    frame_log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        frame_log.removeHandler(handler)
