"""The tools that read."""

import logging
from typing import Annotated

from pydantic import BeforeValidator, Field

from ...model.errors import RelationsError
from ...model.text import clip, sendable
from ...service.relations import Relations
from ...service.replies import changes, reads
from ...settings import MAX_READ_BUDGET, MIN_READ_BUDGET, Settings
from .tool import SINCE, AnyText, Count, Flag, Text, Tool

# A client may parse a message that looks like JSON, and it is never refused.
_Message = Annotated[AnyText, BeforeValidator(str)]


class GetRelations(Tool):
    title = "Recall relations"
    description = (
        "Recall what you know and feel about yourself, {owner_name} ('{owner_id}') and others "
        "(my_relations), and what the other characters hold (others_relations, read-only). On "
        "waking, give brief and a small budget: near days, pins and what is true now come first. "
        "To look something up, give a query. Newer items outdate older ones, `likes` are what "
        "the target likes, and `learned` dates the items that say 'tomorrow' or the like. "
        "`private` items were told to you in confidence: only you read them, so don't pass them "
        "on. The other characters read everything else, and feelings show on the board's screen."
    )
    is_read_only = True

    brief: Flag = Field(False, description="As plain text with dates and names, in place of JSON.")
    target_id: Text = Field(
        "", description="Only this target. With about_me, only that character's view of you."
    )
    about_me: Flag = Field(False, description="Only what the other characters hold about you.")
    query: Text = Field(
        "",
        description="Words or a question. You get the items that hold every word, or else the ten "
        "`closest`, which may not answer it. It matches spelling, not meaning, so give several "
        "wordings and languages at once: '誕生日 birthday 生まれ'.",
    )
    offset: Count = Field(0, description="Where to continue, as the last reply's notice gave it.")
    budget: Count = Field(
        0, description="The most characters in the reply, 1000 to 20000. 4000 suits waking."
    )
    since: Text = Field("", description=f"Only what was added or changed since {SINCE}")
    message: _Message = Field(
        "", description="A message to you. You get just what to have in mind for it, as text."
    )
    conversation: _Message = Field("", description="Leave it out: a hook gives it with a message.")

    def run(self, relations: Relations) -> str:
        is_for_a_message = self.message or self.conversation
        reply = self._remind(relations.settings) if is_for_a_message else self._read(relations)
        relations.has_shown(reply.shown)
        return reply.text

    def _remind(self, settings: Settings) -> reads.Reply:
        """A prompt waits for this, and must get through whatever happens."""
        from ...service.reminder import reminder  # a server starts sooner without it

        try:
            return reminder(settings, self.message, self.conversation)
        except RelationsError as error:
            return reads.Reply(f"Your memory can't be read: {clip(sendable(str(error)), 500)}", [])
        except Exception as error:  # its text might quote the message
            logging.getLogger(__name__).error("No reminder: %s", type(error).__name__)
            return reads.Reply("", [])

    def _read(self, relations: Relations) -> reads.Reply:
        settings = relations.settings
        budget = self.budget or settings.read_budget
        if not MIN_READ_BUDGET <= budget <= MAX_READ_BUDGET:
            raise RelationsError(
                f"budget must be from {MIN_READ_BUDGET:,} to {MAX_READ_BUDGET:,}, not {budget}."
            )
        found = relations.find(self.target_id, self.about_me, self.query, self.since)
        return (reads.brief if self.brief else reads.as_json)(found, settings, budget, self.offset)


class GetHistory(Tool):
    title = "Look back"
    description = (
        "List dated changes, newest first, with old and new values. Use it to see when you learned "
        "something, how a feeling has moved, or to find a change to undo."
    )
    is_read_only = True

    target_id: Text = Field("", description="Only this target.")
    field: Text = Field("", description="Only this field, such as closeness.")
    query: Text = Field("", description="Only changes with all these words, or else the closest.")
    since: Text = Field("", description=f"Only since {SINCE}")
    limit: Count = Field(0, description="At most so many.")
    offset: Count = Field(0, description="How many to skip.")

    def run(self, relations: Relations) -> str:
        limit = min(self.limit or changes.HISTORY_EVENTS, changes.HISTORY_EVENTS)
        found = relations.history(
            self.target_id,
            self.field,
            limit + 1,
            query=self.query,
            since=self.since,
            offset=self.offset,
        )
        return changes.history(found, self.offset, limit)
