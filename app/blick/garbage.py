"""Sparing a short process the search for reference cycles."""

import atexit
import gc


def collect_seldom() -> None:
    """Nearly all objects are the libraries' own. Walking them, at exit too, is slow."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
