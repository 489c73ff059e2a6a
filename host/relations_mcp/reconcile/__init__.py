"""Decisions, without I/O: what a board's answer means, and how an outside version is taken in."""
