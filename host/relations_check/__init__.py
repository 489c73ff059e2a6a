"""Holds whatever answers on a port to docs/protocol.md, and leaves every memory as it was."""
