"""The tools that write."""

from typing import Any

from ...memory.update import Update
from ...relations import Relations
from ...replies import updates
from ..arguments import DATE, FLAG, ITEMS, NUMBER, TEXT, Argument
from .tool import Tool, target_argument


def tools(owner_id: str, owner_name: str) -> dict[str, Tool]:
    owner = f"{owner_name} ('{owner_id}')"
    target = target_argument(owner_id)
    return {
        "update_relation": Tool(
            "Remember something",
            f"Remember something about yourself, {owner} or someone else. Give only what is new, "
            "and leave the other arguments out. Lists append and skip duplicates; feeling, "
            "closeness and notes overwrite. A new target is created.\n"
            "You will read this on other days, so write absolute dates (2027-03-02), never "
            "'tomorrow' or '来週', and give until for a plan or a passing state.\n"
            "Later items outdate earlier ones. To correct a fact, give the old item in remove and "
            "the new one in its list; `similar` in the reply lists stored items that may need "
            "that. To pin a stored item, give it in remove and pinned.\n"
            "The other characters can read everything but private, and feelings show on the "
            "board's screen.",
            {
                "target_id": target,
                "likes": Argument(ITEMS, "What the target likes. Your own likes go under 'self'."),
                "dislikes": Argument(ITEMS, "What the target dislikes."),
                "important": Argument(ITEMS, "Facts worth keeping, one an item."),
                "feeling": Argument(TEXT, "How you feel about them now. It shows on the screen."),
                "closeness": Argument(NUMBER, "From 0 (distant) to 1 (closest)."),
                "notes": Argument(TEXT, "Anything else. Overwrites all of the earlier notes."),
                "remove": Argument(
                    ITEMS,
                    "Items to take out of whichever lists hold them, before the additions. If "
                    "one isn't found, nothing is changed.",
                ),
                "pinned": Argument(
                    ITEMS, "The few facts never to miss, such as an allergy. Shown first on waking."
                ),
                "private": Argument(
                    ITEMS,
                    "Facts told in confidence, which the other characters can't read. An item "
                    "that another list holds moves here. To make one public again, give it in "
                    "remove and in another list.",
                ),
                "until": Argument(
                    DATE,
                    "For plans and passing states: the last day (YYYY-MM-DD) on which the items "
                    "of this call hold. Give a stored item again to move its day.",
                ),
                "aliases": Argument(ITEMS, "Other names for them, which then work as target_id."),
                "replace": Argument(
                    FLAG,
                    "To tidy: each list given takes the place of the whole stored one. First read "
                    "every page of it, since whatever you leave out goes, except what another "
                    "writer has added since you read it.",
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
