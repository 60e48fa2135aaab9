"""Looks up the entries of `humdial/plugins.py`. Shared code knows a benchmark's parts only by these names."""

from pkgutil import resolve_name
from typing import Any


class Registry:
    """One table of `humdial/plugins.py`."""

    def __init__(self, table: str) -> None:
        # The table is found by name, as Django finds its settings, because this app imports nothing above it.
        self._paths: dict[str, str] = resolve_name(f"humdial.plugins:{table}")

    def names(self) -> list[str]:
        return sorted(self._paths)

    def __contains__(self, name: str) -> bool:
        return name in self._paths

    def __getitem__(self, name: str) -> Any:
        return resolve_name(self._paths[name])


# `challenge/protocol/options.py` says how these four declare their options.
readers = Registry("READERS")
scorers = Registry("SCORERS")
judge_inputs = Registry("JUDGE_INPUTS")
aggregators = Registry("AGGREGATORS")

verdict_formats = Registry("VERDICT_FORMATS")
system_kinds = Registry("SYSTEM_KINDS")
drive_scripts = Registry("DRIVE_SCRIPTS")
stages = Registry("STAGES")
job_handlers = Registry("JOB_HANDLERS")
job_cleanups = Registry("JOB_CLEANUPS")
