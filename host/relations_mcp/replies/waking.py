"""The brief that a character wakes up with."""

from ..disk.files import Files
from ..disk.glance import glance
from ..memory.text import counted
from ..notices import Notice
from ..operations.read import Search, find
from ..operations.siblings import siblings
from ..recall.brief import Brief
from ..recall.privacy import private_counts, without_secrets
from ..settings import Settings
from .reads import names_in


def waking_brief(
    settings: Settings, budget: int, *, private: bool = False, alone: bool = False
) -> str:
    """It takes no lock, touches no board and writes nothing. Raises a RelationsError if the memory
    can't be read at all. `alone` leaves out what the other characters feel."""
    with glance(Files(settings.copy_path)) as seen:
        owner = settings.given_owner.or_else(seen.state.owner)
    notices = list(seen.notices)
    own = seen.store if private else without_secrets(seen.store)
    stores = {settings.character: own} | ({} if alone else siblings(settings, notices))
    found = find(Search(), stores, seen.dates, settings, owner.id)
    if not private and (count := sum(private_counts(seen.store).values())):
        items = counted(count, "private item")
        notices.append(Notice(f"Not shown: {items}, told in confidence. get_relations shows them."))
    brief = Brief(found.memories, names_in(settings, owner), notices, budget, is_a_reply=False)
    return brief.page(usual_budget=settings.read_budget)
