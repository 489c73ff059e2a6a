"""The brief that a character wakes up with. It takes no lock, asks no board and writes nothing."""

from typing import NamedTuple

from ..model.audience import Audience
from ..model.notices import Notice
from ..model.text import counted
from ..recall.brief import brief_page
from ..recall.knowledge import Knowledge
from ..recall.paging import Paging
from ..settings import Settings
from ..storage.files import Files
from ..storage.snapshot import snapshot
from .read import knowledge_of
from .siblings import Siblings

PASS_ON = "If a notice names a `relations` command, pass it on to your owner."
# Every character of this is taken from the brief, so the rest is left to the tools' descriptions.
BEFORE_A_BRIEF = (
    "Your lasting memory. Store what you learn with update_relation. Search with get_relations "
    f"before you say that you don't know; since=the time below gets later news. {PASS_ON}\n\n"
)


def waking_brief(
    settings: Settings, audience: Audience = Audience.ONLOOKER, *, alone: bool = False
) -> str:
    """Empty if the settings ask for none. `alone` leaves out the other characters' memories.
    Raises a RelationsError if the memory can't be read at all."""
    if not settings.brief_size:
        return ""
    knowledge, secrets, notices = look(settings, audience, alone=alone)
    if secrets:
        notices.append(Notice(f"get_relations also shows {counted(secrets, 'private item')}."))
    room = settings.brief_size - len(BEFORE_A_BRIEF)
    paging = Paging(room, usual_budget=settings.read_budget, can_go_on=False)
    return brief_page(knowledge, knowledge.household.stores, notices, paging).text


class Look(NamedTuple):
    knowledge: Knowledge
    secrets: int  # how many the audience is told of, and not shown
    notices: list[Notice]


def look(settings: Settings, audience: Audience, *, alone: bool = False) -> Look:
    """What the character knows just now, by the files of this computer alone."""
    with snapshot(Files(settings.copy_path)) as seen:
        owner = settings.given_owner.or_else(seen.state.owner)
    notices = list(seen.notices)
    # These texts end up in logs, so they don't even name whom only a secret is about.
    own = seen.store if audience.sees_private else Audience.OUTSIDER.store(seen.store)
    siblings = None if alone else Siblings(settings)
    notices += siblings.notices if siblings else []
    if audience is Audience.OUTSIDER:  # a secret may be why someone stands early in a file
        own = dict(sorted(own.items()))
        if siblings:
            siblings.stores = {
                c: dict(sorted(store.items())) for c, store in siblings.stores.items()
            }
    knowledge = knowledge_of(settings, owner, own, seen.facts, siblings, audience)
    return Look(knowledge, sum(audience.withheld(seen.store).values()), notices)
