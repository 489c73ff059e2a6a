"""A terminal may be looked at by the very person whom a secret is kept from."""

import click

from ..disk.glance import glance
from ..errors import RelationsError
from ..memory.delta import Event
from ..operations.history import secrets
from ..relations import Relations

private_option = click.option("--private", is_flag=True, help="Also what was told in confidence.")


def without_secrets(events: list[Event], relations: Relations) -> list[Event]:
    try:
        with glance(relations.files) as seen:
            hidden = secrets(seen.store, seen.history)
    except RelationsError:  # a dry run may be tried on a memory that can't be read
        hidden = secrets({}, None)
    return [hidden.discreet(event) for event in events]
