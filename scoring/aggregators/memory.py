"""Pausing Python's garbage collector while many small objects are made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Our rows form no reference cycles, and the collector's search for cycles would double the time."""
    was_enabled = gc.isenabled()
    if was_enabled:  # Otherwise another thread has paused it, and may resume it at any moment.
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
