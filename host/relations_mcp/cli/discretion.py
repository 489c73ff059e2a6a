"""A terminal may be looked at by the very person whom a secret is kept from."""

import click

from ..model.delta import Event
from ..model.errors import RelationsError
from ..service.history import secrets
from ..service.relations import Relations
from ..storage.snapshot import glance

private_option = click.option("--private", is_flag=True, help="Also what was told in confidence.")


def without_secrets(events: list[Event], relations: Relations) -> list[Event]:
    try:
        with glance(relations.files) as seen:
            hidden = secrets(seen.store, seen.history)
    except RelationsError:  # a dry run may be tried on a memory that can't be read
        hidden = secrets({}, None)
    return [hidden.discreet(event) for event in events]
