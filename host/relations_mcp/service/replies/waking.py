"""The brief that a character wakes up with."""

from ...model.audience import private_counts, without_secrets
from ...model.notices import Notice
from ...model.text import counted
from ...recall.brief import Brief
from ...settings import Settings
from ...storage.files import Files
from ...storage.snapshot import glance
from ..read import Search, find
from ..siblings import siblings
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
    found = find(Search(), stores, seen.facts, settings, owner.id)
    if not private and (count := sum(private_counts(seen.store).values())):
        items = counted(count, "private item")
        notices.append(Notice(f"Not shown: {items}, told in confidence. get_relations shows them."))
    brief = Brief(found.memories, names_in(settings, owner), notices, budget, is_a_reply=False)
    return brief.page(usual_budget=settings.read_budget)
