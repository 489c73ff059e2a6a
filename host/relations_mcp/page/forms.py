"""What a form sends, and what the owner is told of how it went."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from ..intake.parse import UnreadableError
from ..model.errors import RefusalError, RelationsError
from .address import Address


@dataclass(frozen=True)
class Form:
    action: str
    on: Address  # what it acts on, as the page showed it
    # These are typed or chosen:
    text: str = ""
    field: str = ""
    until: str = ""
    name: str = ""
    character: str = ""

    @classmethod
    def of(cls, sent: Mapping[str, str]) -> "Form":
        on = Address.of("", dict(parse_qsl(sent.get("on", ""))))
        names = ("text", "field", "until", "name", "character")
        typed = {name: sent.get(name, "").replace("\r\n", "\n") for name in names}
        return cls(sent.get("action", ""), on, **typed)


@dataclass
class Failure:
    form: Form
    error: RelationsError
    is_shown: bool = False

    @property
    def reason(self) -> str:
        if isinstance(self.error, UnreadableError):  # its text quotes the file
            return "unreadable"
        return self.error.reason if isinstance(self.error, RefusalError) else ""

    @property
    def message(self) -> str:
        """Without the notices, which may quote what is private."""
        return str(self.error.args[0])

    def claim(self, action: str, on: Address) -> bool:
        """Whether it belongs beside that form. If none claims it, it goes above the view."""
        form = self.form
        is_its = action == form.action and _subject(on) == _subject(form.on)
        self.is_shown |= is_its
        return is_its


@dataclass(frozen=True)
class Receipt:
    """It holds no stored text, so nothing that is erased lives on in it."""

    action: str
    then: Address  # the view to go on to
    is_changed: bool = True
    undo: Address | None = None
    board_trouble: str = ""
    notices: Sequence[str] = ()
    also_held: Sequence[Address] = ()  # where the words that were erased or hidden still stand


def _subject(on: Address) -> tuple[object, ...]:
    # A note has one form, whatever it has come to say.
    key = "" if on.field in ("feeling", "notes") else on.key
    return on.character, on.target, on.field, key, on.other, on.change
