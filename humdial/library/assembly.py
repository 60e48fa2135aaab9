"""`humdial.assemble`: a test set from a table of lines and their recordings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from authoring.assembly.datasheet import Origin
from authoring.assembly.layouts import Timing
from authoring.assembly.recordings import find_recordings
from authoring.assembly.scripts import SPLITS, ScriptData
from authoring.assembly.table import read_scripts, scripts_in
from authoring.assembly.testset import assemble_testset, refuse_existing
from challenge.common.names import fold
from challenge.common.packages import Package
from challenge.common.problems import InputError, Problem, Report
from challenge.common.tables.reader import read_table_bytes
from challenge.protocol import Protocol
from humdial.library.arguments import (
    AnyPath,
    ArgumentError,
    PathOrRows,
    existing_path,
    open_protocol,
    open_table,
    unreadable_as_input_error,
)
from humdial.progress import progress_bar


@dataclass(frozen=True)
class AssembleResult:
    path: Path
    datasheet: dict[str, Any]  # as in datasheet.json
    warnings: list[Problem]

    def as_json(self) -> dict[str, Any]:
        return {**self.datasheet, "warnings": [str(warning) for warning in self.warnings]}


@unreadable_as_input_error()
def assemble(
    script: PathOrRows,
    recordings: AnyPath,
    out: AnyPath,
    protocol: AnyPath | Protocol,
    *,
    split: str | None = None,
    gap: float = Timing.gap,
    tail: float = Timing.tail,
    pause: float = Timing.pause,
    lead: float = Timing.lead,
    synthetic: bool = False,
    consent: str = "",
    drafted_by: str = "",
    progress: bool = False,
) -> AssembleResult:
    """Writes a test set with its datasheet to `out`: a new or empty folder, or a new file that ends in .zip.

    `recordings` is a folder or a ZIP. An InputError lists every error, and then nothing has been written.
    """
    rules, warnings = open_protocol(protocol)
    timing, report = Timing(gap, tail, pause, lead), Report(warnings)
    if split not in (None, *SPLITS):
        raise ArgumentError("The split must be dev or test.")
    refuse_existing(Path(out))
    source = open_table(script)
    if isinstance(source, Path):
        scripts = read_scripts(read_table_bytes(source, source.name), source.name, rules, report)
    else:
        scripts = scripts_in([source], rules, report)
    report.raise_errors()
    chosen = _choose(scripts, split, report)
    wanted = {each.id for each in chosen}
    with Package(existing_path(recordings)) as package, progress_bar("Assembling", progress) as show:
        try:
            found = find_recordings(package, rules, scripts, report, optional=lambda each: each.id not in wanted)
            origin = Origin(synthetic=synthetic, consent=consent, drafted_by=drafted_by)
            sheet = assemble_testset(
                rules, chosen, found, Path(out), report, timing=timing, origin=origin, on_progress=show
            )
        except InputError as error:
            # A file that was left out is often the misnamed one that is missing.
            raise InputError.of(dict.fromkeys([*report.errors, *error.problems, *report.warnings])) from None
    return AssembleResult(Path(out), sheet, report.warnings)


def _choose(scripts: list[ScriptData], split: str | None, report: Report) -> list[ScriptData]:
    """One split, as an import would mix the two, and without what a reviewer has rejected."""
    file = scripts[0].file
    if split is None and len({each.split or "test" for each in scripts}) > 1:
        raise InputError("The table holds both dev and test. Assemble one at a time, with --split.", file=file)
    chosen = [each for each in scripts if split in (None, each.split or "test")]
    kept = [each for each in chosen if fold(each.status) != "rejected"]
    if len(kept) < len(chosen):
        report.warning("Rejected scripts are left out: %(count)s.", count=len(chosen) - len(kept), file=file)
    if not kept:
        raise InputError("The table holds no script to assemble.", file=file)
    return kept
