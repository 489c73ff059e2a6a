"""The days of an item, which stand at the end of its own text.

    歯医者 (on 2027-03-02)          旅行 (on 2027-05-03..2027-05-05)     引っ越し (on 2027-05)
    誕生日 (every 03-14)            仕事: 図書館 (from 2027-04-01)       風邪 (until 2027-03-09)

`on` and `every` say which event it is, so they are part of the fact. `from` and `until` only say
how long it holds. What is no possible date is no mark, and stays among the words.
"""

import re
from calendar import monthrange
from collections.abc import Container
from datetime import date
from typing import Any, Literal, NamedTuple

from .errors import RefusalError
from .text import clip, id_key, item_key

DAYS_AHEAD = 7  # time to wish someone luck
DAYS_AFTER = 3  # and to ask how it went

# Patterns are left for `re` to compile on first use. All but the first two see an `id_key`.
_LAST_BRACKET = r"[(（]([^()（）]{5,80})[)）][.。]?$"
_RELEASED_UNTIL = r"(?i)[(（]\s*until\s*(\d{4})[-－/](\d\d?)[-－/](\d\d?)\s*[)）]\s*$"
_CLAUSE = r"(on|every|from|until)[\s:]*(\d.*?)[\s,、;]*(?=on|every|from|until|$)"
_SEPARATOR = "-/.−‐ー"  # a Japanese keyboard gives the last ones for a hyphen
_DAY_OR_MONTH = rf"(\d{{4}})[{_SEPARATOR}年](\d\d?)(?:月|[{_SEPARATOR}月](\d\d?)日?)?"
_DAY_OF_A_YEAR = rf"(\d\d?)[{_SEPARATOR}月](\d\d?)日?"
_THROUGH = r"\s*(?:\.{2,3}|[~–—]|\sto\s|\s-\s)\s*"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_YEARLY_WORD = "誕生日|birthday|記念日|anniversary"
_SIGN_OF_DAYS = re.compile(f"\\)|）|{_YEARLY_WORD}")
_YEARLY_OPENING = rf"(?:{_YEARLY_WORD})\s*(?:は、?|:|is\b)\s*(?:on )?(?:the )?"
_YEARLY_DATES = (
    r"(?:毎年)?(?:\d{4}[-/年])?(?P<month>\d\d?)[-/月](?P<day>\d\d?)(?!\d| (?:days|weeks|months))",
    rf"(?P<month>{_MONTH_NAME}) (?:the )?(?P<day>\d\d?)(?!\d)",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH_NAME})",
)
_LEAP_YEAR = 2000


class Span(NamedTuple):
    """The day or days of an event."""

    first: date
    last: date
    is_month: bool = False  # some day in that month

    def __str__(self) -> str:
        if self.is_month:
            return f"{self.first.year:04}-{self.first.month:02}"
        return str(self.first) if self.first == self.last else f"{self.first}..{self.last}"


class Yearly(NamedTuple):
    month: int
    day: int

    def in_year(self, year: int) -> date:
        """February 29 falls on the 28th in other years."""
        _, days_in_month = monthrange(year, self.month)
        return date(year, self.month, min(self.day, days_in_month))

    def __str__(self) -> str:
        return f"{self.month:02}-{self.day:02}"


class Occasion(NamedTuple):
    """Days that an item comes up around, and the mark that gave them."""

    first: date
    last: date
    kind: Literal["on", "month", "every", "from", "until"]

    def is_near(self, today: date) -> bool:
        return not self.is_coming(today) and not self.is_past(today)

    def is_coming(self, today: date) -> bool:
        """Too far ahead to be near."""
        return (self.first - today).days > DAYS_AHEAD

    def is_past(self, today: date) -> bool:
        """Too long ago to be near."""
        return (today - self.last).days > DAYS_AFTER


class Marked(NamedTuple):
    """An item, as its words and its marks. `str` gives the item."""

    words: str
    on: Span | None = None
    every: Yearly | None = None
    start: date | None = None  # the `from` mark
    until: date | None = None

    @property
    def has_marks(self) -> bool:
        return bool(self.on or self.every or self.start or self.until)

    @property
    def yearly(self) -> Yearly | None:
        """Its `every`, or the day of a birthday or an anniversary that only its words give."""
        return self.every or (None if self.on else _yearly_in_words(self.words))

    def occasion(self, today: date) -> Occasion | None:
        """The next one that is not past, or else its last. None if it has no day."""
        occasions = sorted(self._occasions(today))
        ahead = (occasion for occasion in occasions if not occasion.is_past(today))
        return next(ahead, occasions[-1] if occasions else None)

    def is_over(self, today: date) -> bool:
        """A past event, or what has stopped holding. What began long ago still holds."""
        occasion = self.occasion(today)
        return occasion is not None and occasion.kind != "from" and occasion.is_past(today)

    def __str__(self) -> str:
        marks = {"on": self.on, "every": self.every, "from": self.start, "until": self.until}
        return self.words + "".join(f" ({word} {days})" for word, days in marks.items() if days)

    def _occasions(self, today: date) -> list[Occasion]:
        occasions = []
        if self.on:
            kind: Literal["on", "month"] = "month" if self.on.is_month else "on"
            occasions.append(Occasion(self.on.first, self.on.last, kind))
        if yearly := self.yearly:
            for year in (today.year - 1, today.year, today.year + 1):
                day = yearly.in_year(year)
                if (self.start or day) <= day <= (self.until or day):
                    occasions.append(Occasion(day, day, "every"))
        if self.start:
            occasions.append(Occasion(self.start, self.start, "from"))
        if self.until:
            occasions.append(Occasion(self.until, self.until, "until"))
        return occasions


def marks_of(item: str) -> Marked:
    """Whatever the text, it has an answer."""
    return _read(item)[0] if _may_be_marked(item) else Marked(item)


def may_have_days(item: str) -> bool:
    """A read asks this of every item, since it is much quicker than `marks_of`."""
    return bool(_SIGN_OF_DAYS.search(item.lower()))


def check_marks(item: str) -> None:
    """Refuses what has the form of a mark, but can't be true."""
    marked, is_impossible = _read(item)
    if is_impossible or (marked.start and marked.until and marked.until < marked.start):
        raise RefusalError(
            "bad-until",
            f"Nothing was changed: the mark at the end of {clip(item, 200)!r} is no possible "
            "date, or ends before it begins.",
            until=item,
        )


def has_an_unread_mark(item: str) -> bool:
    """Whether it holds what was surely meant for one: `(on 5/3)`, `(on 2027-05-03 10:00)`, or a
    mark with words after it."""
    if not _may_be_marked(item) or marks_of(item).has_marks:
        return False
    with_a_year = rf"\d{{4}}[{_SEPARATOR}年]{_DAY_OF_A_YEAR}"
    without = rf"(?:{_DAY_OF_A_YEAR}|{_MONTH_NAME} \d\d?(?:st|nd|rd|th)?)\)"
    return bool(re.search(rf"\((?:on|every|from|until) ?(?:{with_a_year}|{without})", id_key(item)))


def with_marks(
    words: str, *, on: str = "", to: str = "", every: str = "", start: str = "", until: str = ""
) -> str:
    """An item from a form's texts, any of which may be empty. Marks in `words` give way.

    `on` is a day or a month, and `to` makes it a range. `every` is a day with or without a year.
    """
    if yearly := day_in(every):
        every = str(Yearly(yearly.month, yearly.day))
    days = "..".join(filter(str.strip, (on, to)))
    given = {"on": days, "every": every, "from": start, "until": until}
    marked = Marked(marks_of(words).words.strip())
    for word, text in given.items():
        try:
            marked = _with_clause(marked, word, id_key(text)) if text.strip() else marked
        except ValueError:
            why = f"Nothing was changed: {word} {clip(text, 40)!r} is no possible date."
            raise RefusalError("bad-until", why, until=text) from None
    check_marks(str(marked))
    return str(marked)


def with_until(item: str, day: date | None) -> str:
    """In place of any last day that it has. Its other marks stay."""
    marked = marks_of(item)
    return str(marked._replace(words=marked.words.rstrip(), until=day))


def day_in(text: str) -> date | None:
    """One day, written as it may be in a mark."""
    try:
        span = _day_or_month(id_key(text))
    except ValueError:
        return None
    return None if span.is_month else span.first


def unmarked(item: str) -> str:
    return marks_of(item).words if _may_be_marked(item) else item


def last_day(item: Any) -> date | None:
    return marks_of(item).until if isinstance(item, str) else None


def fact_key(item: str) -> str:
    """Equal for two items that are the same fact, for however long each says that it holds.

    Ledgers hold its hashes, so a change to it needs a migration.
    """
    if _may_be_marked(item) and (marked := marks_of(item)).has_marks:
        item = str(Marked(marked.words, marked.on, marked.every))
    return item_key(item)


def released_fact_key(item: str) -> str:
    """The key of releases that knew only `until`. Ledgers hold its hashes, for erased texts."""
    mark = re.search(_RELEASED_UNTIL, item)
    words = item[: mark.start()].rstrip() if mark else ""
    is_marked = mark and words and day_in("-".join(mark.groups()))
    return item_key(words if is_marked else item)


def without_facts(items: list[Any], keys: Container[str]) -> list[Any]:
    """Without the items that have one of those fact keys. What is no text stays."""
    return [item for item in items if not (isinstance(item, str) and fact_key(item) in keys)]


class _NoMarkError(ValueError):
    """Ordinary words in brackets. Any other ValueError is a date that the calendar lacks."""


def _may_be_marked(item: str) -> bool:
    """A call asks this of every item, and few have a bracket."""
    return ")" in item or "）" in item


def _read(item: str) -> tuple[Marked, bool]:
    """And whether it stopped at an impossible date."""
    marked = Marked(item)
    while bracket := re.search(_LAST_BRACKET, marked.words.rstrip()):
        words = marked.words[: bracket.start()].rstrip()
        try:
            marked = _with_bracket(marked._replace(words=words), id_key(bracket[1]))
        except ValueError as error:
            return marked, not isinstance(error, _NoMarkError)
    return marked, False


def _with_bracket(marked: Marked, inside: str) -> Marked:
    """One pair of brackets may hold several marks: `(from 2027-04-01, until 2027-09-30)`."""
    if not marked.words or not inside or re.sub(_CLAUSE, "", inside):
        raise _NoMarkError
    for word, text in re.findall(_CLAUSE, inside):
        marked = _with_clause(marked, word, text)
    return marked


def _with_clause(marked: Marked, word: str, text: str) -> Marked:
    if word == "on" and not marked.on:
        return marked._replace(on=_span(text))
    if word == "from" and not marked.start:
        return marked._replace(start=_day_or_month(text).first)
    if word == "until" and not marked.until:
        return marked._replace(until=_day_or_month(text).last)
    if word == "every" and not marked.every and (found := re.fullmatch(_DAY_OF_A_YEAR, text)):
        return marked._replace(every=_yearly(int(found[1]), int(found[2])))
    raise _NoMarkError


def _span(text: str) -> Span:
    start, *ends = re.split(_THROUGH, text, maxsplit=1)
    first = _day_or_month(start)
    if not ends:
        return first
    year = f"{first.first.year}-" if re.fullmatch(_DAY_OF_A_YEAR, ends[0]) else ""
    last = _day_or_month(year + ends[0]).last
    if last < first.first:
        raise _NoMarkError if year else ValueError(text)
    return Span(first.first, last)


def _day_or_month(text: str) -> Span:
    if not (found := re.fullmatch(_DAY_OR_MONTH, text)):
        raise _NoMarkError
    year, month = int(found[1]), int(found[2])
    if found[3]:
        day = date(year, month, int(found[3]))
        return Span(day, day)
    if month == (year + 1) % 100 and month > len(_MONTHS):  # a season, as in "from 2019-20"
        raise _NoMarkError
    first = date(year, month, 1)
    _, days_in_month = monthrange(year, month)
    return Span(first, first.replace(day=days_in_month), is_month=True)


def _yearly(month: int, day: int) -> Yearly:
    date(_LEAP_YEAR, month, day)  # raises if there is no such day
    return Yearly(month, day)


def _yearly_in_words(words: str) -> Yearly | None:
    if not re.search(_YEARLY_WORD, words.lower()):
        return None
    key = id_key(words)
    for pattern in _YEARLY_DATES:
        if found := re.search(_YEARLY_OPENING + pattern, key):
            month = found["month"]
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
            try:
                return _yearly(number, int(found["day"]))
            except ValueError:
                return None
    return None
