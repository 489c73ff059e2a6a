"""The text of a `get_relations` reply, within its budget."""

import json
from typing import Any

from ..memory.entry import Household, as_list, entry_of
from ..memory.text import clip, counted
from ..notices import Notice
from .notices import MOST_NOTICES, joined
from .paging import Page, Pages, compact

_LARGE_STORE = 20_000  # characters: no read holds it whole
_USUAL_CUT_NOTICE = 200


def as_read(character: str, stores: Household) -> dict[str, Any]:
    others = {name: store for name, store in stores.items() if name != character}
    return {"my_relations": stores.get(character, {}), "others_relations": others}


def read_reply(pages: Pages, notices: list[Notice], offset: int) -> str:
    """Indented if all of it fits so, else compact, else a page."""
    budget = pages.budget
    if not offset and (
        whole := _if_it_fits(
            _reply(as_read(pages.character, pages.stores), joined(notices)), budget
        )
    ):
        return whole
    said = joined(notices, _room_for_notices(budget))
    room = budget - len(compact(_reply(as_read("", {}), said))) - _USUAL_CUT_NOTICE
    while True:
        page = pages.at(offset, room)
        shown, cut = as_read(pages.character, page.stores), _cut_notice(pages, page, offset)
        text = compact(_reply(shown, cut, said))
        if len(text) < budget:
            return text
        if page.values <= 1:  # without that one, paging would never end
            spare = budget - len(compact(_reply(shown, cut))) - 1
            return compact(_reply(shown, cut, joined(notices, spare) if spare > 2 else ""))
        room = min(room, len(compact(page.stores))) - (len(text) - budget) - 30


def closest_reply(items: list[dict[str, Any]], notices: list[Notice], budget: int) -> str:
    """Items are whole or left out."""
    nothing = as_read("", {})
    if whole := _if_it_fits(_reply(nothing | {"closest": items}, joined(notices)), budget):
        return whole

    def reply(shown: list[dict[str, Any]]) -> str:
        left_out = len(items) - len(shown)
        cut = f"{left_out} of the closest didn't fit the budget." if left_out else ""
        said = joined(notices, _room_for_notices(budget))
        return compact(_reply(nothing | {"closest": shown}, cut, said))

    shown: list[dict[str, Any]] = []
    for item in items:
        if len(reply([*shown, item])) < budget:
            shown.append(item)
    return reply(shown)


def _room_for_notices(budget: int) -> int:
    return min(MOST_NOTICES, budget * 3 // 5)


def _reply(content: dict[str, Any], *notices: str) -> dict[str, Any]:
    notice = "\n".join(filter(None, notices))
    return {"notice": notice, **content} if notice else content


def _if_it_fits(reply: dict[str, Any], budget: int) -> str | None:
    if len(text := compact(reply)) >= budget:
        return None
    indented = json.dumps(reply, indent=2, ensure_ascii=False)
    return indented if len(indented) < budget else text


def _cut_notice(pages: Pages, page: Page, offset: int) -> str:
    onward = f"For more, repeat the call with offset={page.next_offset}"
    if offset:
        if page.next_offset:
            return f"{onward}."
        return "This is the last page." if page.stores else "There is nothing past this offset."
    if not page.next_offset:
        return "Cut to fit: some long names are shortened."
    left_out = {
        (character, target): _count(pages.stores, character, target)
        - _count(page.stores, character, target)
        for character, store in pages.stores.items()
        for target in store
    }
    character, target = max(left_out, key=left_out.__getitem__)
    what = "texts that end in … go on"
    if total := sum(left_out.values()):
        where = f"{_label(character)} on {_label(target)}"
        what = f"{counted(total, 'value')} left out, most from {where}"
    advice = _on_pins(pages, page) or _on_size(pages)
    return f"Cut to fit: {what}. {onward}, or narrow it.{advice}"


def _on_pins(pages: Pages, page: Page) -> str:
    own, shown = (stores.get(pages.character, {}) for stores in (pages.stores, page.stores))
    missing = 0
    for target in own:
        pins, seen = (as_list((entry_of(s, target) or {}).get("pinned")) for s in (own, shown))
        missing += len(set(map(compact, pins)) - set(map(compact, seen)))
    return (
        f" Pinned facts outgrow this budget ({missing} cut): unpin or shorten some."
        if missing
        else ""
    )


def _on_size(pages: Pages) -> str:
    own = pages.stores.get(pages.character, {})
    sizes = {target: len(compact(entry)) for target, entry in own.items()}
    if sum(sizes.values()) < _LARGE_STORE:
        return ""
    largest = max(sizes, key=sizes.__getitem__)
    return f" Your store is large: tidy {_label(largest)} when you have time."


def _count(stores: Household, character: str, target: str) -> int:
    values = (entry_of(stores.get(character, {}), target) or {}).values()
    return sum(len(value) if isinstance(value, list) and value else 1 for value in values)


def _label(name: str) -> str:
    return "".join(c for c in clip(name, 20) if c.isprintable())
