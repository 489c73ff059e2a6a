"""What a front settles about the board before it makes a call, or takes a memory off it."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ..board.claims import who_is_on
from ..board.errors import BoardError
from ..board.link import frame_log
from ..board.policy import ONLY_LOOKING, BoardPolicy, ShowProgress
from ..board.port import SIM, SerialPort
from ..board.reconcile import Verdict, decide
from ..board.turns import InTurn
from ..model.store import Version, revision_of
from ..settings import Settings
from ..storage.files import Files, sync_folder
from ..storage.snapshot import snapshot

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


def has_everything(settings: Settings, board_id: str, revision: str) -> bool:
    """Whether a board's file at that revision holds nothing that the character's memory lacks."""
    with snapshot(Files(settings.copy_path)) as seen:
        current = Version.of(seen.store).revision
        was_held = seen.ledger is not None and seen.ledger.has_held(revision)
        verdict = decide(seen.state.board, board_id, revision, current, was_held)
    return verdict in (Verdict.IN_STEP, Verdict.BEHIND)


def keep_reclaimed(taker: Settings, character: str, data: bytes) -> Path:
    """Save the file of another character, who may not live on this computer."""
    path = taker.reclaimed_dir(character) / f"relations-{revision_of(data)}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    Files(taker.copy_path).write(path, data)
    sync_folder(path.parent)
    return path
