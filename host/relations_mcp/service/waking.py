"""What a character is given unasked: the brief on waking, and the reminder with each message.

Neither takes the character's lock, asks the board or changes the memory.
"""

from functools import partial
from typing import NamedTuple

from ..model.audience import Audience
from ..model.errors import RelationsError
from ..model.fact import Fact
from ..model.notices import Notice
from ..model.text import counted
from ..recall.brief import brief_page
from ..recall.conversation import Conversation
from ..recall.knowledge import Knowledge
from ..recall.paging import Paging, Reply
from ..recall.reminder import Former, Reminder
from ..settings import Settings
from ..storage.files import Files
from ..storage.heard import with_conversation
from ..storage.history import History
from ..storage.snapshot import snapshot
from .read import knowledge_of
from .siblings import siblings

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
    knowledge, secrets, notices = _look(settings, audience, alone=alone)
    if secrets:
        notices.append(Notice(f"get_relations also shows {counted(secrets, 'private item')}."))
    room = settings.brief_size - len(BEFORE_A_BRIEF)
    paging = Paging(room, usual_budget=settings.read_budget, can_go_on=False)
    return brief_page(knowledge, knowledge.household.stores, notices, paging).text


def reminder(settings: Settings, message: str, conversation_id: str) -> Reply:
    """Without a conversation, each message is the first of its day."""

    def remind(conversation: Conversation) -> Reply:
        knowledge, secrets, notices = _look(settings, Audience.ONLOOKER)
        told = Reminder(knowledge, conversation, partial(_former_facts, settings))
        return told.reply(message, notices, has_secrets=secrets > 0)

    if not conversation_id:
        return remind(Conversation())
    return with_conversation(Files(settings.copy_path).heard, conversation_id, remind)


class _Look(NamedTuple):
    knowledge: Knowledge
    secrets: int  # how many the audience is told of, and not shown
    notices: list[Notice]


def _look(settings: Settings, audience: Audience, *, alone: bool = False) -> _Look:
    with snapshot(Files(settings.copy_path)) as seen:
        owner = settings.given_owner.or_else(seen.state.owner)
    notices = list(seen.notices)
    # These texts end up in logs, so they don't even name whom only a secret is about.
    own = seen.store if audience.sees_private else Audience.OUTSIDER.store(seen.store)
    others = {} if alone else siblings(settings, notices)
    if audience is Audience.OUTSIDER:  # a secret may be why someone stands early in a file
        own = dict(sorted(own.items()))
        others = {name: dict(sorted(store.items())) for name, store in others.items()}
    knowledge = knowledge_of(settings, owner, own, seen.facts, others)
    return _Look(knowledge, sum(audience.withheld(seen.store).values()), notices)


def _former_facts(settings: Settings, character: str, ids: list[int]) -> dict[int, Former] | None:
    copies = settings.sibling_copies() | {settings.character: settings.copy_path}
    try:
        with snapshot(Files(copies[character])) as seen:
            if seen.notices:  # a file is damaged or busy, and the facts may be back in a moment
                return None
            if not (history := seen.history):
                return {}
            return {
                fact.id: Former(history.target_of(fact.person), fact, _successor(history, fact))
                for fact in history.facts(ids)
                if not fact.was_private
            }
    except KeyError:  # that character has left
        return {}
    except RelationsError:
        return None


def _successor(history: History, fact: Fact) -> int | None:
    passed = set()
    while not fact.is_held and fact.id not in passed:
        passed.add(fact.id)
        [fact] = history.facts([fact.became or 0]) or [fact]
    return fact.id if fact.is_held else None
