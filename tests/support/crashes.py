"""Stops the host between any two steps of a save."""

from contextlib import contextmanager
from unittest import mock

from relations_mcp.disk import disk, files, ledger


class Crash(BaseException):
    pass


@contextmanager
def at_step(number, happen=None):
    """Counts a step before and after each write, commit and rename. Yields the steps so far."""
    steps = []

    def step():
        steps.append(None)
        if len(steps) == number:
            if not happen:
                raise Crash
            happen()

    def wired(owner, name):
        real = getattr(owner, name)

        def call(*arguments, **keywords):
            step()
            real(*arguments, **keywords)
            step()

        return mock.patch.object(owner, name, call)

    with wired(files.Files, "write"), wired(ledger.Ledger, "commit"), wired(disk, "rename"):
        yield steps
