"""A terminal may be looked at by the very person whom a secret is kept from."""

import click

from ..model.audience import Audience
from ..model.event import Event, HistoryLine

private_option = click.option("--private", is_flag=True, help="Also what was told in confidence.")

_OF_THE_EVENT = ("change_id", "at", "source")


def changes_in(event: Event | None, private: bool, *, is_dated: bool = True) -> list[HistoryLine]:
    lines = event.lines(Audience.owner(asks_for_private=private)) if event else []
    if is_dated:
        return lines
    return [{key: line[key] for key in line if key not in _OF_THE_EVENT} for line in lines]
