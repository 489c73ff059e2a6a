"""Values as the lines of a brief.

Stored text never begins a line, and never holds a line break: it always follows one of our marks,
or the `#` before an id. So it can't pass for a heading, a date, or a line of ours in brackets.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from json.encoder import encode_basestring as quote
from typing import Any, NamedTuple

from ..model.aliases import meanings
from ..model.audience import is_private
from ..model.entry import FACT_LISTS, STAMP, as_list
from ..model.text import clip, sendable
from ..model.unseen import visible
from .memories import Holder, Memories, Position, Value, as_text
from .plans import is_near, is_over

# One character each, so that a brief holds no less than JSON does, dates and all.
MARKS = {"pinned": "★", "important": "-", "likes": "♥", "dislikes": "✗"}
_LABELS = {"feeling": "feeling: ", "notes": "notes: ", "aliases": "also called: "}
_CONFIDED = "in confidence: "
_DAYS_BY_THEMSELVES = 7  # what is older stands under its month
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_TAG_OPENING = re.compile("<(?=[/?!|A-Za-z])")  # clients wrap what they pass on in such tags
_MAY_MISLEAD = re.compile("[<\ufe00-\ufe0f\U000e0100-\U000e01ef]")  # of what is printable
_PLAIN_ID = re.compile(r"\w+(?:[ .-]\w+)?")

# The parts of one target's block, in order.
_CLOSENESS, _FEELING, _PINS, _PLANS, _OTHER, _FACTS, _OVER = range(7)


@dataclass(frozen=True)
class Names:
    owner: str
    characters: Mapping[str, str]  # by id


class Line(NamedTuple):
    part: int
    age: tuple[Any, ...]  # its order within that part
    heading: str  # the day or month under which it stands, if any
    text: str


class Lines:
    def __init__(self, memories: Memories, names: Names, budget: int) -> None:
        self._memories = memories
        self._names = names
        self._longest_name = budget // 16
        self._lines: dict[Position, tuple[Any, Line | None]] = {}
        self._titles: dict[Holder, str] = {}
        self._owners = {
            (character, target)
            for character, store in memories.stores.items()
            for target in [memories.owner_id, *meanings(store, "owner", memories.owner_id)]
        }

    def is_owner(self, holder: Holder) -> bool:
        return holder in self._owners

    def title(self, holder: Holder) -> str:
        """Who it is about, and who thinks so if that is another."""
        if holder not in self._titles:
            self._titles[holder] = self._title(holder)
        return self._titles[holder]

    def _title(self, holder: Holder) -> str:
        character, target = holder
        me = self._memories.character
        if character == me:
            return "Yourself (self)" if target == "self" else self._person(holder)
        if target == "self":
            about = "itself"
        elif target in meanings(self._memories.stores[character], me, self._memories.owner_id):
            about = "you"
        else:
            about = self._person(holder)
        return f"{self.called(character)} on {about}"

    def called(self, character: str) -> str:
        return self._named(character, self._names.characters.get(character, ""))

    def line(self, value: Value) -> Line | None:
        """None for what would tell a model nothing."""
        made_of, line = self._lines.get(value[:2], (None, None))
        if made_of is not value[2]:  # a long value comes shortened first
            line = self._line(value)
            self._lines[value[:2]] = value[2], line
        return line

    def _line(self, value: Value) -> Line | None:
        path, place, content = value
        field = path[-1]
        if len(path) < 3 or field == STAMP or content in (None, "", []) or self._is_pinned(value):
            return None
        if field == "closeness" and type(content) in (int, float):
            return Line(_CLOSENESS, (), "", f", closeness {content}")
        text = self.marked(value)
        today = self._memories.today
        days = self._memories.days_left(value)
        if is_over(days):
            return Line(_OVER, (days,), "Past", text + self.dated(value))
        if days is not None and is_near(days):
            return Line(_PLANS, (days,), "", f"{_when(days, today)} {text}{self.dated(value)}")
        if field in FACT_LISTS and field != "pinned":
            is_own = path[0] == self._memories.character
            return self._fact(value, text) if is_own else self._others_fact(value, text)
        part = {"feeling": _FEELING, "pinned": _PINS}.get(field, _OTHER)
        return Line(part, (field, place or 0), "", text + self.dated(value))

    def marked(self, value: Value) -> str:
        path, _, content = value
        field = path[-1]
        mark = MARKS.get(field) or _LABELS.get(field)
        if not mark:
            mark = _CONFIDED if is_private(field) else f"-{self._id(field)}: "
        return mark + spelt(content)

    def dated(self, value: Value) -> str:
        """Its day, if it can't be understood without."""
        is_bound = self._memories.leans_on_its_day(value)
        return f" [said {self._memories.learned(value)}]" if is_bound else ""

    def _fact(self, value: Value, text: str) -> Line:
        path, place, _ = value
        field = path[2]
        change, learned_at, _ = self._memories.times[path][place or 0]
        if not learned_at:
            return Line(_FACTS, ("", 0, field, place or 0), self._memories.learned(value), text)
        day = date.fromtimestamp(learned_at)
        heading = day.isoformat()
        if (self._memories.today - day).days >= _DAYS_BY_THEMSELVES:
            heading = heading[: len("2027-03")]
            text += self.dated(value)
        return Line(_FACTS, (heading, change, field, place or 0), heading, text)

    def _others_fact(self, value: Value, text: str) -> Line:
        """In the order of learning, but with no room spent on headings."""
        path, place, _ = value
        change, _, _ = self._memories.times[path][place or 0]
        return Line(_FACTS, ("", change, path[2], place or 0), "", text + self.dated(value))

    def _is_pinned(self, value: Value) -> bool:
        """Pinning an item without removing it leaves it in `important` too."""
        path, _, content = value
        entry = self._memories.entry(path)
        return path[2] == "important" and content in as_list(entry.get("pinned"))

    def _person(self, holder: Holder) -> str:
        target = holder[1]
        if self.is_owner(holder):
            return self._named(target, self._names.owner)
        return self.called(target)

    def _named(self, target: str, name: str) -> str:
        if name in ("", target):
            return self._id(target)
        return f"{clip(spelt(sendable(name)), self._longest_name)} ({self._id(target)})"

    def _id(self, name: str) -> str:
        """An id is stored text too, and stands in a heading."""
        text = clip(spelt(name), self._longest_name)
        return text if _PLAIN_ID.fullmatch(text) else clip(quote(text), self._longest_name + 2)


def spelt(content: Any) -> str:
    """On one line. The full-width bracket still matches the plain one in `remove`."""
    text = as_text(content)
    if text.isprintable() and not _MAY_MISLEAD.search(text):
        return text
    return without_tags(_CONTROLS.sub(_escaped, visible(text)))


def without_tags(text: str) -> str:
    return _TAG_OPENING.sub("＜", text)


def times_told(item: str, brief: str) -> int:
    """How often a brief shows the whole of an item."""
    text = spelt(item)
    if text not in brief:
        return 0
    openings = {*MARKS.values(), *_LABELS.values(), _CONFIDED}
    lines = f"{brief}\n"
    return sum(lines.count(f"{mark}{text}{end}") for mark in openings for end in ("\n", " [said "))


def weekday(day: date) -> str:
    return _WEEKDAYS[day.weekday()]


def block(title: str, lines: list[Line]) -> str:
    text = f"# {title}"
    heading = ""
    for line in sorted(lines):
        if line.heading != heading:
            heading = line.heading
            text += f"\n{heading}"
        text += line.text if line.part == _CLOSENESS else f"\n{line.text}"
    return text


def _escaped(control: re.Match[str]) -> str:
    return "\\n" if control[0] == "\n" else f"\\u{ord(control[0]):04x}"


def _when(days: int, today: date) -> str:
    if word := {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}.get(days):
        return f"{word}:"
    name = weekday(today + timedelta(days))[:3]
    return f"In {days} days, {name}:" if days > 0 else f"{-days} days ago, {name}:"
