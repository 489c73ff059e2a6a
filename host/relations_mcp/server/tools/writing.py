"""The tools that write."""

from pydantic import Field

from ...model.update import Update
from ...service.relations import Relations
from ...service.replies import changes, updates
from .tool import (
    Count,
    Day,
    Flag,
    Items,
    OptionalItems,
    OptionalNumber,
    OptionalText,
    TargetId,
    Text,
    Tool,
)


class UpdateRelation(Tool):
    title = "Remember something"
    description = (
        "Remember something about yourself, {owner_name} ('{owner_id}') or someone else. Give only "
        "what is new. Lists append; feeling, closeness and notes overwrite. Write absolute dates, "
        "never 'tomorrow': end an item of any list with (on 2027-03-02), (on 2027-05) for a month, "
        "(on 2027-05-03..2027-05-05), (every 03-14), (from 2027-04-01) or (until 2027-03-09), and "
        "it comes up in time. To correct or pin an item, give the old one in remove and the new in "
        "its list. The other characters read everything but private; feelings show on the board's "
        "screen."
    )
    is_idempotent = False  # each call moves `updated_at`

    target_id: TargetId
    profile: Items = Field(
        [],
        description="What is true now and may change, each 'topic: value', such as 'work: "
        "librarian'; also who, home, died. A new value ends its topic's older ones, so keep topics "
        "narrow, reuse those you see, and give together all that hold.",
    )
    likes: Items = Field([], description="What the target likes. Yours go under 'self'.")
    dislikes: Items = Field([], description="What the target dislikes.")
    important: Items = Field([], description="Events, plans and other one-off facts, one an item.")
    feeling: OptionalText = Field(None, description="How you feel about them now.")
    closeness: OptionalNumber = Field(None, description="From 0 (distant) to 1 (closest).")
    notes: OptionalText = Field(None, description="Anything else. Overwrites all earlier notes.")
    remove: Items = Field(
        [], description="Items to take out of any list first. If one is missing, nothing changes."
    )
    pinned: Items = Field([], description="The few facts never to miss. Allergies go here.")
    private: Items = Field(
        [], description="Facts told in confidence, for you alone. A stored item moves here."
    )
    until: Day = Field("", description="The last day, YYYY-MM-DD, of all these items.")
    aliases: Items = Field([], description="Other names, which then work as target_id.")
    replace: Flag = Field(
        False,
        description="To tidy: each list given replaces the whole stored one. First read every page "
        "of it, since what you leave out goes.",
    )
    merge_from: Text = Field(
        "",
        description="Another id of the same person, to fold into target_id, whose feeling and "
        "closeness win. If target_id is new, this renames.",
    )

    def run(self, relations: Relations) -> str:
        outcome = relations.update(Update(**dict(self)))
        return updates.updated(outcome, relations.settings.read_budget)


class ClearField(Tool):
    title = "Clear a field"
    description = (
        "Delete one whole field of a target, such as all of its likes. To take out single items, "
        "use update_relation's remove. It can be undone."
    )

    target_id: TargetId
    field: Text = Field(description="Such as likes, pinned or notes.")

    def run(self, relations: Relations) -> str:
        return updates.cleared(relations.clear(self.target_id, self.field), self.field)


class UndoChange(Tool):
    title = "Undo a change"
    description = (
        "Take back a mistaken change, keeping the later ones. An undo is itself a change, so "
        "undoing twice restores it; to go further back, give a change_id."
    )
    is_idempotent = False

    change_id: Count = Field(
        0, description="From get_relation_history. Leave it out for the last change."
    )

    def run(self, relations: Relations) -> str:
        return changes.undone(relations.undo(self.change_id or None))


_STILL_IN_CONVERSATIONS = (
    "Conversations that heard it still hold it. A Petit's owner can end them with "
    "`relations setup --new-conversations`."
)


class Forget(Tool):
    title = "Forget for good"
    description = (
        "Erase from the memory and from its history, for good. With items, only those go, such as "
        "a password told by mistake. Without, all that you hold about the target goes, under any "
        "alias. This can't be undone. Use it only when asked to forget, never to tidy."
    )

    target_id: TargetId
    items: OptionalItems = Field(  # a blank is refused, since none at all means the whole person
        None,
        description="The full text of each item, note or feeling to erase, even one that was "
        "removed or overwritten long ago. If one isn't found, nothing is erased. Leave it out only "
        "to forget the whole person.",
    )

    def run(self, relations: Relations) -> str:
        outcome = relations.forget(self.target_id, self.items)
        reply = changes.forgotten(outcome, self.items)
        _, was_there = outcome.value
        return f"{reply}\n{_STILL_IN_CONVERSATIONS}" if was_there else reply
