"""Measures work in a forked copy of this process, so that it pays for no start-up and leaves nothing behind."""

import io
import multiprocessing
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import connections

from humdial.cli import main

_RSS_UNITS_IN_A_MB = 1e6 if sys.platform == "darwin" else 1e3
_work: list[Callable[[], Any]] = []  # A fork inherits it, so the work need not be pickled.


@dataclass(frozen=True)
class Use:
    milliseconds: float  # of CPU time, that of child processes included
    megabytes: float  # by which the process grew at most, or the peak of its largest child
    result: Any = None


def measure(work: Callable[[], Any]) -> Use:
    connections.close_all()
    _work[:] = [work]
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_measure_here).result()


def command(*arguments: object) -> Use:
    return measure(partial(run_command, *arguments))


def run_command(*arguments: object) -> None:
    """Runs `humdial ARGUMENTS` in this process, and drops what it prints unless it fails."""
    with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
        try:
            main(list(map(str, arguments)))
        except SystemExit as end:
            if end.code:
                raise RuntimeError(f"humdial {arguments} failed:\n{output.getvalue()[-2000:]}") from None


def _measure_here() -> Use:
    before = resource.getrusage(resource.RUSAGE_SELF)
    result = _work[0]()
    own, children = resource.getrusage(resource.RUSAGE_SELF), resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = sum(each.ru_utime + each.ru_stime for each in (own, children)) - before.ru_utime - before.ru_stime
    return Use(1000 * seconds, max(own.ru_maxrss - before.ru_maxrss, children.ru_maxrss) / _RSS_UNITS_IN_A_MB, result)
