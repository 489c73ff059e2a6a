"""What a form sends, and which of the service's corrections that stands for."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date
from typing import NamedTuple
from urllib.parse import parse_qsl

from ..language import NAMES, language
from ..model import restating
from ..model.errors import RefusalError
from ..model.household import USUAL_ID, Holder
from ..model.lists import Listed
from ..model.marks import Marked, check_marks, with_marks
from ..model.profile import parts_of
from ..model.store import FACT_LISTS, PROFILE
from ..model.text import item_key
from ..service.corrections import Corrections, Report, Trouble
from ..service.overview import NotFoundError
from ..service.past import Made
from ..service.shared_facts import TEXTS, Seen, SharedFact
from .address import Address, number_in


class Days(NamedTuple):
    """An item's marks, as the fields of a form have them."""

    on: str = ""
    to: str = ""
    month: str = ""
    every_month: str = ""
    every_day: str = ""
    start: str = ""
    until: str = ""

    @classmethod
    def of(cls, marked: Marked) -> "Days":
        days = cls(start=str(marked.start or ""), until=str(marked.until or ""))
        if every := marked.every:
            days = days._replace(every_month=str(every.month), every_day=str(every.day))
        if not (span := marked.on):
            return days
        if span.is_month:
            return days._replace(month=str(span))
        last = "" if span.last == span.first else str(span.last)
        return days._replace(on=str(span.first), to=last)

    def marking(self, words: str) -> str:
        if not any(self):
            check_marks(words)  # it may have been typed with one
            return words
        if self.month and (self.on or self.to):
            raise RefusalError("bad-until", "Give either a day or a month.")
        every = f"{self.every_month}-{self.every_day}" if self.every_month or self.every_day else ""
        on = self.on or self.month
        return with_marks(words, on=on, to=self.to, every=every, start=self.start, until=self.until)


@dataclass(frozen=True)
class Form:
    # What it acts on, as the page showed it:
    action: str = ""
    on: Address = Address()  # noqa: RUF009 (it is frozen)
    seen: tuple[Seen, ...] = ()
    going_too: tuple[Seen, ...] = ()
    made: tuple[Made, ...] = ()
    # What is typed or chosen:
    who: tuple[str, ...] = ()
    days: Days = Days()  # noqa: RUF009
    text: str = ""
    topic: str = ""
    field: str = ""
    name: str = ""

    @classmethod
    def of(cls, sent: Iterable[tuple[str, str]]) -> "Form":
        pairs = [(name, value.replace("\r\n", "\n")) for name, value in sent]
        last = dict(pairs)

        def each(wanted: str) -> list[str]:
            return [value for name, value in pairs if name == wanted]

        texts = {f.name: last.get(f.name, "") for f in fields(cls) if f.type is str}
        return cls(
            on=Address.of("", dict(parse_qsl(last.get("subject", "")))),
            seen=tuple(Seen(*_triple(text)) for text in each("seen")),
            going_too=tuple(Seen(*_triple(text)) for text in each("going_too")),
            made=tuple(Made(c, n, number_in(at)) for c, n, at in map(_triple, each("made"))),
            who=tuple(dict.fromkeys(each("who"))),
            days=Days(*(last.get(name, "").strip() for name in Days._fields)),
            **texts,
        )

    @classmethod
    def showing(cls, fact: SharedFact) -> "Form":
        """The correction that would change nothing."""
        topic, text = fact.parts
        return cls(days=Days.of(fact.marked), text=text, topic=topic, field=fact.field)

    def carry_out(self, corrections: Corrections) -> Report:
        match self.action:
            case "add":
                return corrections.tell(self._characters(), self.on.holder, self._new_fact())
            case "introduce":
                name = _filled_in(self.name)
                name = USUAL_ID if name in words_for_owner() else name
                return corrections.introduce(self._characters(), name, self._new_fact())
            case "erase":
                return corrections.erase(self.seen, self.going_too)
            case "merge":
                staying = Holder(self.on.other_character, self.on.other)
                return corrections.join(self.on.holder, staying, self.seen)
            case "undo":
                return corrections.undo(self.made)
            case "send":
                return corrections.send(self.who)
        return corrections.restate(self.seen, self._restating())

    def _restating(self) -> restating.Restating:
        kind = self.field if self.field in restating.KINDS else ""
        match self.action:
            case "correct" if self.on.field in TEXTS:
                return restating.correcting(_filled_in(self.text))
            case "correct" if kind in ("", self.on.field):  # each character keeps its own
                return restating.correcting(self._item(self.topic if kind == PROFILE else ""))
            case "correct" if self.on.field == PROFILE:  # its topic is shown, and may be wanted
                return restating.correcting(self._item(self.topic), kind)
            case "correct":
                return restating.correcting(self._new_fact().text, kind)
            case "change":
                return restating.succeeding(self._new_fact().text, date.today())
            case "disclose":
                return restating.disclosing(kind or "important")
            case "hide":
                return restating.hiding
            case "pin":
                return restating.pinning
            case "unpin":
                return restating.unpinning
            case "remove":
                return restating.removing
        raise NotFoundError

    def _characters(self) -> tuple[str, ...]:
        if not self.who:
            raise RefusalError("blank", "Nobody is to remember it.")
        return self.who

    def _new_fact(self) -> Listed:
        """The field for a topic is hidden for the other lists, but still sends what it holds."""
        field = self.field if self.field in FACT_LISTS else "important"
        return Listed(field, self._item(_filled_in(self.topic) if field == PROFILE else ""))

    def _item(self, topic: str) -> str:
        words, topic = _filled_in(self.text), topic.strip()
        if topic:
            words = f"{topic}: {words}"
            if parts_of(words).topic != topic:
                raise RefusalError("bad-topic", "A topic is short, and holds no colon.")
        return self.days.marking(words)


@dataclass
class Failure:
    form: Form
    trouble: Trouble
    is_shown: bool = False

    def claim(self, action: str, on: Address) -> bool:
        """Whether it belongs beside that form. If none claims it, it goes above the view."""
        is_its = action == self.form.action and _subject(on) == _subject(self.form.on)
        self.is_shown |= is_its
        return is_its


def words_for_owner() -> list[str]:
    """What the page calls an owner, which may be typed in place of a name."""
    return [language(code).translations.gettext("Owner") for code in NAMES]


def _subject(on: Address) -> Address:
    # A note has one form, whatever it has come to say.
    return on.but(view="", key="" if on.field in TEXTS else on.key)


def _triple(text: str) -> tuple[str, int, str]:
    """A character's id holds no slash."""
    character, _, rest = text.partition("/")
    number, _, last = rest.partition("/")
    return character, number_in(number), last


def _filled_in(text: str) -> str:
    if not item_key(text):
        raise RefusalError("blank", "The text is blank.")
    return text.strip()
