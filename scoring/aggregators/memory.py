import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """For work that makes a row for each rating. Rows form no cycles, and searching them for some doubles the time."""
    was_enabled = gc.isenabled()
    if was_enabled:  # Otherwise another thread has paused it, and may resume it at any moment.
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
