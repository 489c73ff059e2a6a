"""The tool that reads."""

from ...model.errors import RelationsError
from ...service.relations import Relations
from ...service.replies import reads
from ...settings import MAX_READ_BUDGET, MIN_READ_BUDGET
from ..arguments import COUNT, FLAG, TEXT, Argument
from .tool import SINCE, Tool


def tools(owner_id: str, owner_name: str) -> dict[str, Tool]:
    owner = f"{owner_name} ('{owner_id}')"
    return {
        "get_relations": Tool(
            "Recall relations",
            f"Recall what you know and feel about yourself, {owner} and others (my_relations), and "
            "what the other characters hold (others_relations, read-only). On waking, give brief "
            "and a small budget: pins, near plans, feelings and important facts come first, and a "
            "notice says what was left out. To look something up, give a query. Later items "
            "outdate earlier ones, `likes` are what the target likes, and `learned` dates the "
            "items that say 'tomorrow' or the like. `private` items were told to you in "
            "confidence: only you read them, so don't pass them on. The other characters read "
            "everything else, and feelings show on the board's screen.",
            {
                "brief": Argument(FLAG, "As plain text with dates and names, in place of JSON."),
                "target_id": Argument(
                    TEXT, "Only this target. With about_me, only that character's view of you."
                ),
                "about_me": Argument(FLAG, "Only what the other characters hold about you."),
                "query": Argument(
                    TEXT,
                    "Words or a question. You get the items that hold every word, or else the ten "
                    "`closest`, which may not answer it. It matches spelling, not meaning, so give "
                    "several wordings and languages at once: '誕生日 birthday 生まれ'.",
                ),
                "offset": Argument(COUNT, "Where to continue, as the last reply's notice gave it."),
                "budget": Argument(
                    COUNT, "The most characters in the reply, 1000 to 20000. 4000 suits waking."
                ),
                "since": Argument(TEXT, f"Only what was added or changed since {SINCE}"),
            },
            _get,
            is_read_only=True,
        ),
    }


def _get(
    relations: Relations,
    target_id: str = "",
    about_me: bool = False,
    query: str = "",
    offset: int = 0,
    budget: int = 0,
    since: str = "",
    brief: bool = False,
) -> str:
    settings = relations.settings
    budget = budget or settings.read_budget
    if not MIN_READ_BUDGET <= budget <= MAX_READ_BUDGET:
        raise RelationsError(
            f"budget must be from {MIN_READ_BUDGET:,} to {MAX_READ_BUDGET:,}, not {budget}."
        )
    found = relations.find(target_id, about_me, query, since)
    if brief:
        reply = reads.brief(found, settings, relations.owner, budget, offset)
    else:
        reply = reads.read(found, settings, budget, offset)
    relations.has_shown(found.value.stores, reply)
    return reply
