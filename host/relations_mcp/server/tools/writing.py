"""The tools that write."""

from typing import Any

from ...model.update import Update
from ...service.relations import Relations
from ...service.replies import updates
from ..arguments import DATE, FLAG, ITEMS, NUMBER, TEXT, Argument
from .tool import Tool, target_argument


def tools(owner_id: str, owner_name: str) -> dict[str, Tool]:
    owner = f"{owner_name} ('{owner_id}')"
    target = target_argument(owner_id)
    return {
        "update_relation": Tool(
            "Remember something",
            f"Remember something about yourself, {owner} or someone else. Give only what is new. "
            "Lists append; feeling, closeness and notes overwrite. Write absolute dates, never "
            "'tomorrow': end an item of any list with (on 2027-03-02), (on 2027-05) for a month, "
            "(on 2027-05-03..2027-05-05), (every 03-14), (from 2027-04-01) or (until 2027-03-09), "
            "and it comes up in time. To correct or pin an item, give the old one in remove and "
            "the new in its list. The other characters read everything but private; feelings show "
            "on the board's screen.",
            {
                "target_id": target,
                "profile": Argument(
                    ITEMS,
                    "What is true now and may change, each 'topic: value', such as 'work: "
                    "librarian'; also who, home, died. A new value ends its topic's older ones, so "
                    "keep topics narrow, reuse those you see, and give together all that hold.",
                ),
                "likes": Argument(ITEMS, "What the target likes. Yours go under 'self'."),
                "dislikes": Argument(ITEMS, "What the target dislikes."),
                "important": Argument(ITEMS, "Events, plans and other one-off facts, one an item."),
                "feeling": Argument(TEXT, "How you feel about them now."),
                "closeness": Argument(NUMBER, "From 0 (distant) to 1 (closest)."),
                "notes": Argument(TEXT, "Anything else. Overwrites all earlier notes."),
                "remove": Argument(
                    ITEMS,
                    "Items to take out of any list first. If one is missing, nothing changes.",
                ),
                "pinned": Argument(ITEMS, "The few facts never to miss. Allergies go here."),
                "private": Argument(
                    ITEMS, "Facts told in confidence, for you alone. A stored item moves here."
                ),
                "until": Argument(DATE, "The last day, YYYY-MM-DD, of all these items."),
                "aliases": Argument(ITEMS, "Other names, which then work as target_id."),
                "replace": Argument(
                    FLAG,
                    "To tidy: each list given replaces the whole stored one. First read every page "
                    "of it, since what you leave out goes.",
                ),
                "merge_from": Argument(
                    TEXT,
                    "Another id of the same person, to fold into target_id, whose feeling and "
                    "closeness win. If target_id is new, this renames.",
                ),
            },
            _update,
            is_destructive=True,
            is_idempotent=False,  # each call moves `updated_at`
        ),
        "clear_relation_field": Tool(
            "Clear a field",
            "Delete one whole field of a target, such as all of its likes. To take out single "
            "items, use update_relation's remove. It can be undone.",
            {
                "target_id": target,
                "field": Argument(TEXT, "Such as likes, pinned or notes.", is_required=True),
            },
            lambda relations, target_id, field: updates.cleared(
                relations.clear(target_id, field), field
            ),
            is_destructive=True,
        ),
    }


def _update(relations: Relations, **given: Any) -> str:
    return updates.updated(relations.update(Update(**given)), relations.settings.read_budget)
