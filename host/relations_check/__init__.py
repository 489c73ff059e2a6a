"""Holds whatever answers on a port to docs/internals/protocol.md, and changes no memory."""
