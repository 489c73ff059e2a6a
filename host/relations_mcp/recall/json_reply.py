"""A read as JSON: the stored values as they are, and beside them what they don't say themselves."""

import json
import zlib
from collections.abc import Iterable, Sequence
from json.encoder import encode_basestring as quote
from typing import Any, NamedTuple

from ..model.marks import marks_of
from ..model.notices import Notice, joined
from ..model.store import PROFILE, Stores, entry_of, iso
from ..model.text import fitting
from .items import HEADLINE, Item, as_text, compact, items_in
from .knowledge import Knowledge
from .paging import Pages, Paging, Part, Reply, fit_closest, reply_of, whole

_FIRST_FIELDS = (*HEADLINE, "pinned")
_LONGEST_KEY = 128
_LONGEST_NAMED_TEXT = 200  # beside the stores, a longer one is known by its start
_INDENT_OF_A_FIELD = 7  # with its line break; an item's is more


def json_page(knowledge: Knowledge, stores: Stores, notices: list[Notice], paging: Paging) -> Reply:
    """Indented if all of it fits so, else compact, else a page."""
    if not paging.offset and len(compact(stores)) < paging.budget:
        content = whole_read(knowledge, stores, paging.budget)
        if text := _if_it_fits(content, notices, paging.budget):
            own = {knowledge.character: stores.get(knowledge.character, {})}
            return Reply(text, list(map(knowledge.fact, items_in(own))))
    pages = Pages(knowledge, stores, _StoresForm(knowledge, paging.budget), paging)
    return reply_of(knowledge, *pages.page(notices))


def json_closest(
    knowledge: Knowledge, items: list[Item], notices: list[Notice], budget: int
) -> Reply:
    if text := _if_it_fits(closest_read(knowledge, items, budget), notices, budget):
        return reply_of(knowledge, text, whole(items))
    form = _ClosestForm(knowledge, budget)
    return reply_of(knowledge, *fit_closest(form, items, budget, notices))


def whole_read(knowledge: Knowledge, stores: Stores, budget: int) -> dict[str, Any]:
    form = _StoresForm(knowledge, budget)
    return _as_read(knowledge.character, stores) | form.beside(form.remarks(items_in(stores)))


def closest_read(knowledge: Knowledge, items: list[Item], budget: int) -> dict[str, Any]:
    form = _ClosestForm(knowledge, budget)
    return form.content(form.lines(whole(items)))


def as_closest(knowledge: Knowledge, item: Item) -> dict[str, Any]:
    described = {"character": item.character, "target_id": item.target, "field": item.field}
    described["text"] = item.value
    if item.character != knowledge.character:
        return described
    learned_at = knowledge.fact(item).learned_at
    return described | {"learned_at": iso(learned_at)} if learned_at else described


class _Remark(NamedTuple):
    """What must be said beside an item, if it is shown."""

    item: Item
    learned: str  # if it leans on its day
    needs_today: bool
    is_outdated: bool
    has_died: bool


class _Line(NamedTuple):
    part: Part
    remark: _Remark | None


class _StoresForm:
    def __init__(self, knowledge: Knowledge, budget: int) -> None:
        self._knowledge = knowledge
        self._budget = budget

    def size(self, content: Any) -> int:
        return len(quote(content) if isinstance(content, str) else compact(content))

    def lines(self, parts: Sequence[Part]) -> list[_Line]:
        remarks = {remark.item.position: remark for remark in self.remarks(p.item for p in parts)}
        return [_Line(part, remarks.get(part.item.position)) for part in parts]

    def text(self, lines: Sequence[_Line], notices: Sequence[str]) -> str:
        return compact(_with_notices(self.content(lines), notices))

    def content(self, lines: Sequence[_Line]) -> dict[str, Any]:
        remarks = [line.remark for line in lines if line.remark]
        return self._shown([line.part for line in lines]) | self.beside(remarks)

    def remarks(self, items: Iterable[Item]) -> list[_Remark]:
        """For those that need one."""
        knowledge = self._knowledge
        items = list(items)
        learned = {item.position: knowledge.learned(item) for item in knowledge.day_bound(items)}
        holders = {(item.character, item.target) for item in items}
        dead = {h for h in holders if knowledge.has_died(knowledge.household.person(*h))}
        remarks = []
        for item in items:
            day = learned.get(item.position, "") if learned else ""
            needs_today = self._needs_today(item)
            is_outdated = item.field == PROFILE and knowledge.is_outdated(item)
            has_died = bool(dead) and (item.character, item.target) in dead
            if day or needs_today or is_outdated or has_died:
                remarks.append(_Remark(item, day, needs_today, is_outdated, has_died))
        return remarks

    def beside(self, remarks: list[_Remark]) -> dict[str, Any]:
        """The keys that stand beside the stores, as far as they have something to say."""
        learned = self._learned(remarks)
        outdated: dict[str, list[str]] = {}
        for remark in remarks:
            if remark.is_outdated:
                texts = outdated.setdefault(self._key(remark.item.target), [])
                texts.append(self._named(remark.item))
        is_dated = learned or outdated or any(remark.needs_today for remark in remarks)
        keys = {
            "today": is_dated and self._knowledge.today.isoformat(),
            "learned": learned,
            "no_longer_so": {target: list(dict.fromkeys(t)) for target, t in outdated.items()},
            "died": list(dict.fromkeys(self._key(r.item.target) for r in remarks if r.has_died)),
        }
        return {key: value for key, value in keys.items() if value}

    def _needs_today(self, item: Item) -> bool:
        """A birthday in plain words does only while it is near."""
        if not (day := self._knowledge.day(item)):
            return False
        return marks_of(item.value).has_marks or day.occasion.is_near(self._knowledge.today)

    def _shown(self, parts: list[Part]) -> dict[str, Any]:
        # By character and target, then field, then place. A whole value replaces its start.
        chosen: dict[tuple[str, str], dict[str | None, dict[int, Any]]] = {}
        for item, _, content, _ in parts:
            fields = chosen.setdefault((item.character, item.target), {})
            fields.setdefault(item.field, {})[item.place] = content
        me = self._knowledge.character
        stores: Stores = {}
        for (character, target), fields in chosen.items():
            stored = entry_of(self._knowledge.household.stores[character], target) or {}
            store = stores.setdefault(me if character == me else self._key(character), {})
            store[self._key(target)] = {
                self._key(field): _put_together(fields[field])
                for field in dict.fromkeys([*_FIRST_FIELDS, *stored])
                if field in fields
            }
        return _as_read(me, stores)

    def _learned(self, remarks: list[_Remark]) -> dict[str, dict[str, str]]:
        days: dict[tuple[str, str], dict[str, str]] = {}  # by target and text, then by character
        for item, day, *_ in remarks:
            if day:
                days.setdefault((item.target, self._named(item)), {})[item.character] = day
        learned: dict[str, dict[str, str]] = {}
        for (target, text), by_character in days.items():
            if (label := self._one_label(by_character)) != self._knowledge.today.isoformat():
                learned.setdefault(self._key(target), {})[text] = label
        return learned

    def _one_label(self, by_character: dict[str, str]) -> str:
        """Two characters may have been told the same words on different days."""
        if len(set(by_character.values())) == 1:
            return next(iter(by_character.values()))
        return ", ".join(f"{day} ({self._key(name)})" for name, day in by_character.items())

    def _named(self, item: Item) -> str:
        text = as_text(item.value)
        end = fitting(text, min(_LONGEST_NAMED_TEXT, self._budget // 8) + len('"…"'))
        return text if end == len(text) else text[:end] + "…"

    def _key(self, name: str) -> str:
        """A key can be longer than a page. Its checksum keeps shortened ones apart."""
        if len(name) <= _LONGEST_KEY and len(quote(name)) <= self._budget // 14:
            return name
        return f"{name[: fitting(name, 40)]}…{zlib.crc32(name.encode()):08x}"


class _ClosestForm(_StoresForm):
    def _shown(self, parts: list[Part]) -> dict[str, Any]:
        closest = [as_closest(self._knowledge, part.item) for part in parts]
        return _as_read("", {}) | {"closest": closest}


def _as_read(character: str, stores: Stores) -> dict[str, Any]:
    others = {name: store for name, store in stores.items() if name != character}
    return {"my_relations": stores.get(character, {}), "others_relations": others}


def _put_together(by_place: dict[int, Any]) -> Any:
    return by_place[0] if 0 in by_place else [by_place[place] for place in sorted(by_place)]


def _with_notices(content: dict[str, Any], notices: Sequence[str]) -> dict[str, Any]:
    return {"notice": "\n".join(notices), **content} if notices else content


def _if_it_fits(content: dict[str, Any], notices: list[Notice], budget: int) -> str | None:
    reply = _with_notices(content, [joined(notices)] if notices else [])
    if len(text := compact(reply)) >= budget:
        return None
    if len(text) + _INDENT_OF_A_FIELD * text.count('","') >= budget:  # trying would be slow
        return text
    indented = json.dumps(reply, indent=2, ensure_ascii=False)
    return indented if len(indented) < budget else text
