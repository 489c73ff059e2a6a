"""The reminder that comes with a message. Like the brief, it waits for no call and no board."""

from functools import partial

from ..model.audience import Audience
from ..model.errors import RelationsError
from ..model.fact import Fact
from ..recall.paging import Reply
from ..recall.reminder import Conversation, Former, Reminder
from ..settings import Settings
from ..storage.errors import DISK_ERRORS
from ..storage.files import Files
from ..storage.heard import with_conversation
from ..storage.history import History
from ..storage.snapshot import snapshot
from .waking import look

_LONGEST_ID = 500  # it goes into the digest of every fact


def reminder(settings: Settings, message: str, conversation_id: str) -> Reply:
    """Without a conversation, each message is the first of its day."""

    def remind(conversation: Conversation) -> Reply:
        knowledge, secrets, notices = look(settings, Audience.ONLOOKER)
        told = Reminder(knowledge, conversation, partial(_former_facts, settings))
        return told.reply(message, notices, has_secrets=secrets > 0)

    if not conversation_id:
        return remind(Conversation())
    return with_conversation(Files(settings.copy_path).heard, conversation_id[:_LONGEST_ID], remind)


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
    except (RelationsError, *DISK_ERRORS):
        return None


def _successor(history: History, fact: Fact) -> int | None:
    passed = set()
    while not fact.is_held and fact.id not in passed:
        passed.add(fact.id)
        [fact] = history.facts([fact.became or 0]) or [fact]
    return fact.id if fact.is_held else None
