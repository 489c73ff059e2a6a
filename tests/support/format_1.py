"""Makes the simulator a board of the first release, which lacks the later commands."""

from contextlib import contextmanager
from unittest import mock

from relations_store import StoreError, commands
from relations_store.files import Files

LATER_COMMANDS = (
    b"for",
    b"characters",
    b"owner",
    b"whose",
    b"sums",
    b"slice",
    b"splice",
    b"discard",
)


@contextmanager
def format_1():
    """Holds for every simulated board in this process. Leaving it is an upgrade."""
    run = commands.run

    def run_as_released(store, mark, data, report):
        if data.lstrip(b" ").split(b" ")[0] in LATER_COMMANDS:
            data = b"?" * len(data)  # its `+` frames are still collected, and count to the limit
        try:
            yield from run(store, mark, data, report)
        except StoreError as error:
            if error.args[0] != "command":
                raise
            raise StoreError(
                "command", "expected info, about, read, claim, patch or load"
            ) from None

    def draw_a_new_id(store):
        _, character = store.identity()
        if character:
            store.claim(character)

    with (
        mock.patch.object(commands, "run", run_as_released),
        mock.patch.object(Files, "advance_id", draw_a_new_id),
    ):
        yield
