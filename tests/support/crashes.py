"""Stops the host just before or after any step of a call that reaches the disk."""

from contextlib import ExitStack, contextmanager
from unittest import mock

from relations_mcp.storage import files, host_copy, ledger

SAVE = ["writing the temp file", "committing the change", "renaming"]
SEND = ["noting what is sent", "noting the acknowledgement"]


def around(steps):
    return [f"{when} {step}" for step in steps for when in ("before", "after")]


class Crash(BaseException):
    pass


def _writing(files, path, *rest):
    return "writing the temp file" if path == files.temp else "writing a set-aside file"


def _committing(ledger, state):
    if state.current != ledger.state.current:
        return "committing the change"
    if state.board.sent and state.board.sent != ledger.state.board.sent:
        return "noting what is sent"
    if ledger.state.board.sent and not state.board.sent:
        return "noting the acknowledgement"
    return None if state == ledger.state else "noting something else"


@contextmanager
def at_step(wanted, happen=None):
    """Crashes, or calls `happen`, the first time that step comes, or at the step of that
    number. Yields the steps so far."""
    steps = []

    def step(name):
        steps.append(name)
        if (name == wanted and steps.count(name) == 1) or len(steps) - 1 == wanted:
            if not happen:
                raise Crash
            happen()

    def wired(owner, method, name_of):
        real = getattr(owner, method)

        def call(*arguments, **keywords):
            if name := name_of(*arguments):
                step(f"before {name}")
            real(*arguments, **keywords)
            if name:
                step(f"after {name}")

        return mock.patch.object(owner, method, call)

    with ExitStack() as stack:
        stack.enter_context(wired(files.Files, "write", _writing))
        stack.enter_context(wired(ledger.Ledger, "commit", _committing))
        stack.enter_context(wired(ledger.Ledger, "vacuum", lambda ledger: "vacuuming"))
        stack.enter_context(wired(host_copy, "rename", lambda *paths: "renaming"))
        yield steps
