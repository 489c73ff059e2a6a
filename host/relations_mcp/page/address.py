"""Where something is on the page. Ids go in the query, so `/`, `?` and `..` mean nothing there."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

_MOST_DIGITS = 7


class NotFoundError(Exception):
    """An address names what is not there, or not any more."""


@dataclass(frozen=True)
class Address:
    view: str = ""  # the home
    character: str = ""
    target: str = ""
    field: str = ""
    key: str = ""  # a digest of what was shown, so that no stored text is in a URL
    other: str = ""  # the target to merge into
    reach: str = ""  # a digest of the facts that were shown to go with an erased or removed one
    query: str = ""
    change: int = 0
    page: int = 0  # how many pages come before it
    told: str = ""  # the oldest change of each character that those pages of history had

    @classmethod
    def of(cls, view: str, parameters: Mapping[str, str]) -> "Address":
        values: dict[str, Any] = {}
        for field in fields(cls)[1:]:
            if text := parameters.get(field.name):
                values[field.name] = _number(text) if field.type is int else text
        return cls(view, **values)

    @property
    def parameters(self) -> str:
        return urlencode({k: v for k, v in vars(self).items() if v and k != "view"})

    @property
    def oldest_told(self) -> dict[str, int]:
        return {character: _number(change) for character, change in parse_qsl(self.told)}

    def after(self, oldest_told: Mapping[str, int]) -> "Address":
        """The next page of history. It costs no more than the first, and no new change moves it."""
        return replace(
            self, page=self.page + 1, told=urlencode({**self.oldest_told, **oldest_told})
        )

    @property
    def url(self) -> str:
        return f"/{self.view}?{self.parameters}".removesuffix("?")


def _number(text: str) -> int:
    if not text.isdecimal() or len(text) > _MOST_DIGITS:
        raise NotFoundError
    return int(text)
