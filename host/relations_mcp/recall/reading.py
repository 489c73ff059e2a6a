"""The JSON of a `get_relations` reply, within its budget."""

import json
from typing import Any

from ..model.entry import Stores, iso
from ..model.notices import Notice
from .json_page import JsonPage
from .left_out import CHANGED, WAKING_BUDGET, cut_notice
from .memories import Memories, Value, compact
from .notices import joined, room_for_notices

_USUAL_CUT_NOTICE = 200
_INDENT_OF_A_FIELD = 7  # with its line break; an item's is more


def as_read(character: str, stores: Stores) -> dict[str, Any]:
    others = {name: store for name, store in stores.items() if name != character}
    return {"my_relations": stores.get(character, {}), "others_relations": others}


def as_closest(memories: Memories, value: Value) -> dict[str, Any]:
    (character, target, field), _, content = value
    described = {"character": character, "target_id": target, "field": field, "text": content}
    if character != memories.character:
        return described
    learned_at = memories.learned_at(value)
    return described | {"learned_at": iso(learned_at)} if learned_at else described


def whole_read(memories: Memories, budget: int) -> dict[str, Any]:
    bound = [value for h in memories.holders() for value in memories.day_bound[h].values()]
    dating = JsonPage(memories, budget).dating(bound, memories.as_json)
    return as_read(memories.character, memories.stores) | dating


def closest_read(memories: Memories, values: list[Value], budget: int) -> dict[str, Any]:
    items = [as_closest(memories, value) for value in values]
    dating = JsonPage(memories, budget).dating(values, compact(items))
    return as_read("", {}) | {"closest": items} | dating


def read_reply(
    memories: Memories,
    notices: list[Notice],
    budget: int,
    offset: int = 0,
    usual_budget: int = WAKING_BUDGET,
) -> str:
    """Indented if all of it fits so, else compact, else a page."""
    if not offset and (whole := _whole_reply(memories, notices, budget)):
        return whole
    form = JsonPage(memories, budget)
    pages = form.pages()
    changed = CHANGED if pages.have_changed_since(offset) else ""
    said = joined(notices, room_for_notices(budget))
    room = budget - len(compact(_reply(as_read("", {}), changed, said))) - _USUAL_CUT_NOTICE
    while True:
        page = pages.at(offset, room)
        shown = as_read(memories.character, form.stores(page.values))
        shown |= form.dating(page.values, compact(shown))
        cut = cut_notice(pages, page, usual_budget)
        text = compact(_reply(shown, changed, cut, said))
        if len(text) < budget:
            return text
        if len(page.values) <= 1:  # without that one, paging would never end
            spare = budget - len(compact(_reply(shown, changed, cut))) - 1
            said = joined(notices, spare) if spare > 2 else ""
            return compact(_reply(shown, changed, cut, said))
        room = min(room, len(compact(shown))) - (len(text) - budget) - 30


def closest_reply(
    memories: Memories, values: list[Value], notices: list[Notice], budget: int
) -> str:
    """Items are whole or left out."""
    everything = _reply(closest_read(memories, values, budget), joined(notices))
    if whole := _if_it_fits(everything, budget):
        return whole

    def reply(shown: list[Value]) -> str:
        left_out = len(values) - len(shown)
        cut = f"{left_out} of the closest didn't fit the budget." if left_out else ""
        said = joined(notices, room_for_notices(budget))
        return compact(_reply(closest_read(memories, shown, budget), cut, said))

    shown: list[Value] = []
    for value in values:
        if len(reply([*shown, value])) < budget:
            shown.append(value)
    return reply(shown)


def _whole_reply(memories: Memories, notices: list[Notice], budget: int) -> str | None:
    if len(memories.as_json) >= budget:
        return None
    return _if_it_fits(_reply(whole_read(memories, budget), joined(notices)), budget)


def _reply(content: dict[str, Any], *notices: str) -> dict[str, Any]:
    notice = "\n".join(filter(None, notices))
    return {"notice": notice, **content} if notice else content


def _if_it_fits(reply: dict[str, Any], budget: int) -> str | None:
    if len(text := compact(reply)) >= budget:
        return None
    if len(text) + _INDENT_OF_A_FIELD * text.count('","') >= budget:  # trying would be slow
        return text
    indented = json.dumps(reply, indent=2, ensure_ascii=False)
    return indented if len(indented) < budget else text
