"""Where something is on the page. Ids go in the query, so `/`, `?` and `..` mean nothing there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from itertools import islice
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl, urlencode

from ..model.household import Holder, Person
from ..service.overview import NotFoundError
from ..service.shared_facts import Copy

T = TypeVar("T")

_MOST_DIGITS = 12


@dataclass(frozen=True)
class Address:
    view: str = ""  # the home
    # A person is named by one character's entry of them.
    character: str = ""
    target: str = ""
    field: str = ""
    key: str = ""  # a digest of a fact, so that no fact's text is in a URL
    fact: int = 0  # its id
    only: str = ""  # the one character to act on, if not all
    other_character: str = ""  # with `other`, the person to join them to
    other: str = ""
    query: str = ""
    change: int = 0
    page: int = 0  # how many pages come before it
    told: str = ""  # the oldest change of each character that those pages of history had
    after: str = ""  # the receipt that led here, and named more texts to erase

    @classmethod
    def of(cls, view: str, parameters: Mapping[str, str]) -> "Address":
        values: dict[str, Any] = {}
        for field in fields(cls)[1:]:
            if text := parameters.get(field.name):
                values[field.name] = number_in(text) if field.type is int else text
        return cls(view, **values)

    @classmethod
    def of_person(cls, person: Person, view: str = "person", **more: Any) -> "Address":
        return cls(view, *next(iter(person.targets.items())), **more)

    @classmethod
    def of_fact(cls, copy: Copy, **more: Any) -> "Address":
        return cls("fact", copy.character, copy.target, copy.field, copy.seen.digest, **more)

    @classmethod
    def of_erasing(cls, copy: Copy, **more: Any) -> "Address":
        return replace(cls.of_fact(copy, **more), view="erase", fact=copy.fact.id)

    @classmethod
    def of_joining(cls, going: Person, staying: Person) -> "Address":
        character, target = next(iter(staying.targets.items()))
        return cls.of_person(going, "merge", other_character=character, other=target)

    @property
    def holder(self) -> Holder:
        return Holder(self.character, self.target)

    @property
    def parameters(self) -> str:
        return urlencode({k: v for k, v in vars(self).items() if v and k != "view"})

    @property
    def url(self) -> str:
        return f"/{self.view}?{self.parameters}".removesuffix("?")

    @property
    def oldest_told(self) -> dict[str, int]:
        return {character: number_in(change) for character, change in parse_qsl(self.told)}

    def but(self, **changes: Any) -> "Address":
        return replace(self, **changes)

    def earlier(self, oldest_told: Mapping[str, int]) -> "Address":
        """The next page of history. It costs no more than the first, and no new change moves it."""
        return self.but(page=self.page + 1, told=urlencode({**self.oldest_told, **oldest_told}))


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    previous: Address | None
    next: Address | None


def page_at(address: Address, items: Iterable[T], size: int) -> Page[T]:
    """It takes no more of `items` than it needs."""
    start = address.page * size
    taken = list(islice(items, start, start + size + 1))
    return Page(
        taken[:size],
        previous=address.but(page=address.page - 1) if address.page else None,
        next=address.but(page=address.page + 1) if len(taken) > size else None,
    )


def number_in(text: str) -> int:
    if not text.isdecimal() or len(text) > _MOST_DIGITS:
        raise NotFoundError
    return int(text)
