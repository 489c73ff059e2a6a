"""Keeping the board and the host in step."""
