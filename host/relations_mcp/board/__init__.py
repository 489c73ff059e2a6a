"""Reaching the board and keeping it in step with the host."""
