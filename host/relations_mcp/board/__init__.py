"""Reaching the board and moving bytes to and from it. It knows nothing of the disk."""
