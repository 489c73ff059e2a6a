from ..content.entry import STAMP, entry_of
from ..session import Session


def clear(session: Session, target_id: str, field: str) -> tuple[str, bool]:
    """The target, and whether it had the field."""
    store = session.current.store
    target = session.resolve(target_id)
    entry = dict(entry_of(store, target) or {})
    if field == STAMP or field not in entry:
        return target, False
    del entry[field]
    session.commit_change({**store, target: entry}, stamps=[target])
    return target, True
