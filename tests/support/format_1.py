"""Makes the simulator a board of the first release, which lacks the later commands."""

from contextlib import contextmanager
from unittest import mock

from relations_store import StoreError, commands
from relations_store.files import Files

LATER_COMMANDS = (b"for", b"characters", b"owner", b"sums", b"slice", b"splice", b"discard")


@contextmanager
def format_1():
    """Holds for every simulated board in this process. Leaving it is an upgrade."""
    run, claim = commands.run, Files.claim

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

    def claim_with_a_random_id(store, character, board=b""):
        claim(store, character)

    with (
        mock.patch.object(commands, "run", run_as_released),
        mock.patch.object(Files, "claim", claim_with_a_random_id),
    ):
        yield
