"""Long lists, a page at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Generic, TypeVar

from .address import Address

T = TypeVar("T")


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
        previous=replace(address, page=address.page - 1) if address.page else None,
        next=replace(address, page=address.page + 1) if len(taken) > size else None,
    )
