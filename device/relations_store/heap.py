import gc
import sys


def tidy() -> None:
    """MicroPython never moves objects. What is made amid garbage splits the free heap for good."""
    if sys.implementation.name == "micropython":
        gc.collect()
