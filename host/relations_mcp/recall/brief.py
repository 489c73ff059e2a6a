"""A read as dated plain text. `order.py` chooses what it holds, and this lays it out."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from ..model.notices import Notice
from ..model.store import PROFILE, Stores
from .groups import TASTES, Group
from .items import HEADLINE, Item
from .knowledge import Knowledge
from .paging import Pages, Paging, Part, Reply, fit_closest, reply_of
from .sentences import ALSO_CALLED, LEGEND, Sentences, spelt, without_tags

_ASK_FOR_A_PROFILE = Notice(
    "Your owner has no profile yet: write one, of what is true now, with update_relation."
)


class Section(IntEnum):
    DAYS = auto()
    PINS = auto()
    OWNER = auto()
    PEOPLE = auto()
    NEWS = auto()
    TASTES = auto()
    NOTES = auto()
    REST = auto()
    OTHERS_FEEL = auto()
    PAST = auto()
    CLOSEST = auto()


HEADINGS = {
    Section.DAYS: "Near days",
    Section.PINS: "Pinned",
    Section.OWNER: "Your owner",
    Section.PEOPLE: "People",
    Section.NEWS: "The last two weeks",
    Section.TASTES: "Likes and dislikes",
    Section.NOTES: "Notes",
    Section.REST: "Earlier, newest first",
    Section.OTHERS_FEEL: "What the others feel",
    Section.PAST: "Past",
    Section.CLOSEST: "The closest",
}
_SECTIONS = {
    Group.NEAR: Section.DAYS,
    Group.PIN: Section.PINS,
    Group.NEWS: Section.NEWS,
    Group.PAST: Section.PAST,
    Group.ENDED: Section.PAST,
}
_OF_A_PERSON = (Group.OWNER, Group.CHANGED, Group.PROFILE, Group.WHO, Group.FELT)
_IN_A_PERSONS_LINE = (None, "aliases", "who", *HEADLINE, PROFILE, "important")


def brief_page(
    knowledge: Knowledge,
    stores: Stores,
    notices: list[Notice],
    paging: Paging,
    *,
    tells_endings: bool = False,
) -> Reply:
    """Only who asks for them, by their words or as news, is told of values that have ended."""
    owner = knowledge.owner
    if not paging.is_narrowed and not paging.offset and owner and not knowledge.topics(owner):
        notices = [*notices, _ASK_FOR_A_PROFILE]
    untold = [Group.REDUNDANT] if tells_endings else [Group.REDUNDANT, Group.ENDED]
    form = _BriefForm(knowledge, paging.budget, paging.is_narrowed)
    pages = Pages(knowledge, stores, form, paging, untold)
    return reply_of(knowledge, *(pages.unshortened(notices) or pages.page(notices)))


def brief_closest(
    knowledge: Knowledge, items: list[Item], notices: list[Notice], budget: int
) -> Reply:
    form = _ClosestForm(knowledge, budget, is_narrowed=True)
    return reply_of(knowledge, *fit_closest(form, items, budget, notices))


class _Line(NamedTuple):
    section: Section
    order: tuple[Any, ...]  # within its section
    text: str
    item: Item
    day: str = ""  # or month, under which it stands
    opening: str = ""  # of a line that it shares with others


class _BriefForm:
    def __init__(self, knowledge: Knowledge, budget: int, is_narrowed: bool) -> None:
        self._knowledge = knowledge
        self._sentences = Sentences(knowledge, budget)
        self._is_narrowed = is_narrowed
        self._headings = dict(HEADINGS)
        if knowledge.owner:
            title = self._sentences.title(knowledge.owner)
            self._headings[Section.OWNER] += "" if title == "owner" else f", {title}"
        self._people: dict[str, int] = {}  # the order of their lines

    def size(self, content: Any) -> int:
        return len(spelt(content))

    def lines(self, parts: Sequence[Part]) -> list[_Line]:
        bound = {item.position for item in self._knowledge.day_bound(p.item for p in parts)}
        return [
            self._line(part, number, is_day_bound=part.item.position in bound)
            for number, part in enumerate(parts)
        ]

    def text(self, lines: Sequence[_Line], notices: Sequence[str]) -> str:
        # The whole of a long value takes the place of its start.
        told = sorted({line.item.position: line for line in lines}.values())
        text = [self._sentences.todays_line(), LEGEND]
        previous = None
        for line in told:
            if not previous or line.section != previous.section:
                text.append(f"# {self._headings[line.section]}")
                previous = None
            if line.day and not (previous and previous.day == line.day):
                text.append(line.day)
            if not line.opening:
                text.append(line.text)
            elif not previous or previous.opening != line.opening:
                text.append(f"{line.opening}: {line.text}" if line.text else line.opening)
            elif line.item.field == previous.item.field == "aliases":
                text[-1] += f", {line.text.removeprefix(ALSO_CALLED)}"
            elif line.text:
                text[-1] += f"{': ' if text[-1] == line.opening else '; '}{line.text}"
            previous = line
        if not told:
            text.append("[Nothing found]" if self._is_narrowed else "[Nothing is remembered yet]")
        if notices:
            text += ["[Notice]", *map(without_tags, notices)]  # they quote ids
        return "\n".join(text)

    def _line(self, part: Part, number: int, is_day_bound: bool) -> _Line:
        item = part.item
        section = self._section_of(part)
        said = f" [said {self._knowledge.learned(item)}]" if is_day_bound else ""
        if section in (Section.PEOPLE, Section.OTHERS_FEEL):
            return self._in_a_shared_line(part, section, number, said)
        text = self._sentences.line(item, part.content)
        if section is Section.DAYS and (near := self._knowledge.day(item)):
            is_vague = near.occasion.kind == "month"
            return _Line(section, (is_vague, near.occasion, number), text + said, item)
        if section is Section.OWNER:
            return _Line(section, (self._place_in_line(item), number), text + said, item)
        if section in (Section.PINS, Section.TASTES):
            by_person = self._sentences.subject(item), item.field == "dislikes", number
            return _Line(section, by_person, text + said, item)
        if section not in (Section.NEWS, Section.REST):
            return _Line(section, (number,), text + said, item)
        fact = self._knowledge.fact(item)
        day = self._knowledge.learned(item)
        newest_first = (-fact.learned_at, day, -fact.change, -item.place, number)
        if section is Section.REST and fact.learned_at:
            return _Line(section, newest_first, text + said, item, day[: len("2027-03")])
        return _Line(section, newest_first, text, item, day)

    def _section_of(self, part: Part) -> Section:
        item = part.item
        if part.group in _SECTIONS:
            return _SECTIONS[part.group]
        if part.group in _OF_A_PERSON:
            is_owner = self._knowledge.person(item) is self._knowledge.owner
            return Section.OWNER if is_owner else Section.PEOPLE
        if item.field in HEADLINE:
            return Section.OTHERS_FEEL
        if item.field in ("notes", "aliases"):
            return Section.NOTES
        if self._knowledge.is_new(item):
            return Section.NEWS
        return Section.TASTES if item.field in TASTES else Section.REST

    def _in_a_shared_line(self, part: Part, section: Section, number: int, said: str) -> _Line:
        item, sentences = part.item, self._sentences
        person = self._knowledge.person(item)
        text = sentences.marked(item, part.content) if item.field else ""
        if section is Section.OTHERS_FEEL:
            about = "itself" if person.character == item.character else sentences.called(person)
            opening = f"@{sentences.character(item.character)} on {about}"
        else:
            opening = f"@{sentences.title(person)}"
            text = text.removeprefix("-") + sentences.via(item)
        order = self._people.setdefault(opening, number), self._place_in_line(item), number
        return _Line(section, order, text and text + said, item, opening=opening)

    def _place_in_line(self, item: Item) -> int:
        return _IN_A_PERSONS_LINE.index("who" if self._knowledge.says_who(item) else item.field)


class _ClosestForm(_BriefForm):
    def _line(self, part: Part, number: int, is_day_bound: bool) -> _Line:
        text = self._sentences.line(part.item, part.content)
        dated = f"{text} [said {self._knowledge.learned(part.item)}]"
        return _Line(Section.CLOSEST, (number,), dated, part.item)
