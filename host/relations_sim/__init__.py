"""A simulated board: relations_store, unmodified, under CPython with a folder as its flash."""

from .board import SimulatedBoard
from .line import Line, Realism

__all__ = ["Line", "Realism", "SimulatedBoard"]
