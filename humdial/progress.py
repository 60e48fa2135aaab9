"""The progress bar of the commands and the Python functions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total). It draws on standard error, and only if that is a terminal."""
    with tqdm(desc=title, disable=None if shown else True, leave=False, unit="") as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
