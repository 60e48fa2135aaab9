"""`humdial.check`: whether a team's package would be accepted."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass

from challenge.common.packages import Package
from challenge.common.problems import InputError, Problem
from challenge.protocol import Protocol
from challenge.readers.description import read_description
from challenge.readers.intake import Intake, driven_items, reader_for
from humdial.library.arguments import AnyPath, existing_path, open_protocol, reader_settings, unreadable_as_input_error
from humdial.progress import progress_bar


@dataclass(frozen=True)
class CheckResult:
    errors: list[Problem]
    warnings: list[Problem]

    @property
    def accepted(self) -> bool:
        return not self.errors


@unreadable_as_input_error()
def check(
    path: AnyPath,
    protocol: AnyPath | Protocol,
    *,
    testset: AnyPath | None = None,
    channel: str | None = None,
    options: Mapping[str, str] | None = None,
    progress: bool = False,
) -> CheckResult:
    """Checks a folder or a ZIP as an import would. With `testset`, it finds missing items too.

    The package's faults are in the result. InputError says that a package or the protocol cannot be opened at all.
    """
    rules, warnings = open_protocol(protocol)
    settings = reader_settings(options, channel)
    with ExitStack() as stack:
        show = stack.enter_context(progress_bar("Checking", progress))

        def open_intake(at: AnyPath) -> Intake:
            return Intake(stack.enter_context(Package(existing_path(at))), options=settings, on_progress=show)

        intake, inputs = open_intake(path), None if testset is None else open_intake(testset)
        try:
            driven_items(intake)
            reader_for(rules).check(intake, inputs)
            read_description(intake)
        except InputError as error:
            intake.report.add(error.problems)
    errors = dict.fromkeys([*(inputs.report.errors if inputs else []), *intake.report.errors])
    return CheckResult(list(errors), [*warnings, *intake.report.warnings])
