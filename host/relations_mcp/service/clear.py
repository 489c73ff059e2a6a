from ..model.audience import without_private
from ..model.change import Change, Meaning
from ..model.entry import STAMP, entry_of
from ..recall.hints import on_unknown_id
from .household import target_for
from .workspace import Workspace


def clear(workspace: Workspace, target_id: str, field: str) -> tuple[str, bool]:
    """The target, and whether it had the field."""
    store = workspace.store
    target = target_for(workspace.settings, workspace.owner, store, target_id)
    if target not in store:
        workspace.say(*on_unknown_id(target, without_private(store)))
    entry = dict(entry_of(store, target) or {})
    if field == STAMP or field not in entry:
        return target, False
    del entry[field]
    workspace.commit(Change({**store, target: entry}, Meaning(), stamps=[target]))
    return target, True
