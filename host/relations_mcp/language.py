"""The two languages of the page and the terminal. English is in the source, and Japanese in ja.po.

Babel is imported where it is used: a command that speaks English doesn't wait for it.
"""

import gettext
import io
import os
import re
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, lru_cache
from importlib.resources import files

NAMES = {"ja": "日本語", "en": "English"}

_ACCEPTED = re.compile(r"(?:^|,)\s*(ja|en)\b[^,;]*(?:;\s*q=(\d(?:\.\d*)?))?", re.IGNORECASE)


@dataclass(frozen=True)
class Language:
    code: str
    translations: gettext.NullTranslations

    def day(self, day: date, today: date) -> str:
        """Mar 2, with the year if it is another."""
        return self._format("MMMd" if day.year == today.year else "yMMMd", day)

    def day_of_week(self, day: date, today: date) -> str:
        return self._format("MMMEd" if day.year == today.year else "yMMMEd", day)

    def month(self, day: date) -> str:
        return self._format("MMM", day)

    def month_of_year(self, day: date) -> str:
        return self._format("yMMM", day)

    def minute(self, moment: datetime) -> str:
        return self._format("yMMMd", moment.date()) + f" {moment:%H:%M}"

    def _format(self, skeleton: str, day: date) -> str:
        return _formatted(skeleton, day, self.code)


@lru_cache(maxsize=1024)  # thousands of facts share a few hundred days
def _formatted(skeleton: str, day: date, code: str) -> str:
    from babel.dates import format_skeleton

    return format_skeleton(skeleton, day, locale=code)


@cache
def language(code: str) -> Language:
    if code == "en":
        return Language(code, gettext.NullTranslations())
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()  # here and not in a build, so that a checkout works as it is
    with files(__package__).joinpath(f"{code}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return Language(code, gettext.GNUTranslations(compiled))


def preferred(accept_language: str) -> str:
    """Of our languages, the one that a browser's header ranks highest."""
    ranks = [(code.lower(), float(q or 1)) for code, q in _ACCEPTED.findall(accept_language)]
    wanted = [rank for rank in ranks if rank[1] > 0]
    return max(wanted, key=lambda rank: rank[1])[0] if wanted else "en"


def terminal_language() -> str:
    """By the variables that gettext reads, in its order."""
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    locale = next(filter(None, map(os.environ.get, names)), "")
    return "ja" if locale.startswith("ja") else "en"


def _(message: str, /, **parts: object) -> str:
    """In the terminal's language, with each `%(name)s` filled in. Write `%%` for a percent sign."""
    return language(terminal_language()).translations.gettext(message) % parts
