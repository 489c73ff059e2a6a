"""What can go wrong, and how the host is told."""

ENOSPC = 28  # MicroPython's errno module doesn't have it


class StoreError(Exception):
    """A refusal that left the store unchanged. `args` is a stable code and a detail."""


def describe(error: Exception) -> str:
    """The text of an error frame: a code, a space and a detail."""
    if isinstance(error, StoreError):
        return " ".join(error.args)
    if isinstance(error, MemoryError):
        return "memory out of heap"
    if isinstance(error, OSError):
        if error.errno == ENOSPC:
            return "full no room on flash"
        return "io errno %s" % error.errno
    return "syntax malformed request"
