from ..content.entry import Entry, entry_of
from ..content.text import lookalike_notice
from ..content.update import Update
from ..session import Session


def update(session: Session, given: Update) -> tuple[str, Entry]:
    store = session.current.store
    target = session.resolve(given.target_id)
    remarks = [] if target in store else lookalike_notice(target, store)
    entry = given.apply(entry_of(store, target) or {}, remarks)
    if given.gives_anything or target not in store:
        session.commit_change({**store, target: entry}, stamps=[target] * given.gives_anything)
    session.notices.extend(remarks)
    return target, entry_of(session.current.store, target) or {}
