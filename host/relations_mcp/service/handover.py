"""Before a memory is taken off a board, this computer must have it."""

from pathlib import Path

from ..board.reconcile import Verdict, decide
from ..model.version import Version, revision_of
from ..settings import Settings
from ..storage.files import Files, sync_folder
from ..storage.snapshot import snapshot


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
