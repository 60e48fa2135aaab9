"""`humdial.measure`: a protocol's scorers on one system's outputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from challenge.common.packages import Package
from challenge.common.problems import InputError, Problem
from challenge.protocol import Protocol
from challenge.readers.datasheet import SYNTHETIC_CAVEAT, has_synthetic_tag
from challenge.readers.drive_record import read_drive_record
from challenge.readers.intake import Intake, read_submission, read_testset
from humdial.library.arguments import AnyPath, existing_path, open_protocol, reader_settings, unreadable_as_input_error
from humdial.progress import progress_bar
from judging.maths.same_words import SAME_WORDS, are_mostly_alike
from judging.scorers.offline import FolderCache, Measured, measure_responses, tabulate


@dataclass(frozen=True)
class MeasureResult:
    """The rows' columns are those of the protocol's scorers."""

    items: list[dict[str, Any]]
    scenarios: list[dict[str, Any]]
    warnings: list[Problem]
    sample: dict[str, int] | None = None  # if the outputs are a driven sample: its "items", "of" how many, and "seed"

    def as_json(self) -> dict[str, Any]:
        return {"items": self.items, "scenarios": self.scenarios} | ({"sample": self.sample} if self.sample else {})


@unreadable_as_input_error()
def measure(
    testset: AnyPath,
    outputs: AnyPath | None = None,
    *,
    protocol: AnyPath | Protocol,
    no_transcripts: bool = False,
    channel: str | None = None,
    options: Mapping[str, str] | None = None,
    progress: bool = False,
    on_warnings: Callable[[list[Problem]], None] = lambda warnings: None,
) -> MeasureResult:
    """Measures the outputs in a folder or a ZIP. Without `outputs`, they lie beside the inputs. Raises InputError.

    `on_warnings` gets the result's warnings as they are found, so those about the packages before the slow measuring.
    """
    rules, warnings = open_protocol(protocol)
    if not any(task.scorers for task in rules.tasks):
        raise InputError("Judges and raters score all of %(name)s: there is nothing to measure.", name=rules.name)
    settings = {**reader_settings(options, channel), "transcripts": not no_transcripts}
    with (
        Package(existing_path(testset)) as input_package,
        Package(existing_path(testset if outputs is None else outputs)) as output_package,
    ):
        inputs = Intake(input_package, options=settings)
        submission = Intake(output_package, options={**settings, "sample": True}, open_input=inputs.open_audio)
        with progress_bar("Reading the test set", progress) as inputs.on_progress:
            items = read_testset(rules, inputs)
        inputs.report.raise_errors()
        with progress_bar("Reading the outputs", progress) as submission.on_progress:
            responses = read_submission(rules, submission, items)
        submission.report.raise_errors()
        warnings += [*inputs.report.warnings, *submission.report.warnings]
        if has_synthetic_tag(item.tags for item in items):
            warnings.append(Problem("warning", SYNTHETIC_CAVEAT))
        on_warnings(warnings)
        drive = read_drive_record(output_package)

        measured: list[Measured] = []
        with progress_bar("Measuring", progress) as show:
            for entry in measure_responses(rules, items, responses, [inputs, submission], FolderCache()):
                measured.append(entry)
                show(len(measured), len(responses))
    if are_mostly_alike((each.case.language, each.transcript_hash) for each in measured if each.transcript_hash):
        warnings.append(Problem("warning", SAME_WORDS))
        on_warnings(warnings[-1:])
    table = tabulate(measured)
    sample = drive.sample if drive else None
    size = {"items": len(sample.items), "of": sample.of, "seed": sample.seed} if sample else None
    return MeasureResult(table["items"], table["scenarios"], warnings, size)
