"""Imports the simulator's M5, without the rest of its package, which only CPython can run."""

import sys


def load(folder):
    class Package:
        __path__ = folder if sys.implementation.name == "micropython" else [folder]
        __spec__ = None

    sys.modules["relations_sim"] = Package
    __import__("relations_sim.m5")
    return sys.modules["relations_sim.m5"]
