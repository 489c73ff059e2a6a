from itertools import islice

from ..content.delta import Event
from ..session import Session


def history(
    session: Session, target_id: str | None, field: str | None, limit: int | None
) -> list[Event]:
    """Newest first."""
    target = session.resolve(target_id) if target_id else None
    events = (event for row in session.history.rows(target) for event in row.events())
    return list(islice((e for e in events if not field or e.get("field") == field), limit))
