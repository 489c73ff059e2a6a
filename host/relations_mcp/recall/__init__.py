"""Choosing what to tell: search, rank, and fit into a budget. Nothing here does I/O."""
