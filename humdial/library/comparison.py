"""`humdial.compare`: two systems or checkpoints on the same items."""

import zipfile
from collections.abc import Sequence
from typing import Any

from humdial.library.arguments import AnyPath, ArgumentError, existing_path, unreadable_as_input_error
from humdial.library.evaluation import evaluate
from scoring.domain.differences.comparison import Choice, Comparison
from scoring.domain.differences.scorecards import compare_scorecards
from scoring.domain.scorecards import Scorecard, read_scorecard


@unreadable_as_input_error()
def compare(
    first: Scorecard | AnyPath,
    second: Scorecard | AnyPath,
    *,
    column: str | Sequence[str] = (),
    language: str | None = None,
    tolerance: float = 0,
    ignore_doubts: bool = False,
    testset: AnyPath | None = None,
    protocol: AnyPath | None = None,
    **evaluating: Any,
) -> Comparison:
    """How the second differs from the first. Raises InputError.

    Each is a result of `evaluate`, its report or its JSON. A folder or a ZIP of outputs is evaluated first, with
    `testset`, `protocol` and any further arguments of `evaluate`.
    """
    choice = Choice([column] if isinstance(column, str) else column, language, tolerance, ignore_doubts)
    sides = [side if isinstance(side, Scorecard) else _read_unless_outputs(side) for side in (first, second)]
    if all(isinstance(side, Scorecard) for side in sides):
        if testset or protocol or evaluating.keys() - {"progress", "on_warnings"}:
            raise ArgumentError("Both are scored already, so a test set and the options for scoring have no use.")
    elif testset is None or protocol is None:
        raise ArgumentError("To compare outputs, give --testset and --protocol too.")

    def scored(side: Scorecard | AnyPath) -> Scorecard:
        if isinstance(side, Scorecard):
            return side
        return evaluate(testset or "", side, protocol=protocol or "", **evaluating)

    return compare_scorecards(scored(sides[0]), scored(sides[1]), choice)


def _read_unless_outputs(side: AnyPath) -> Scorecard | AnyPath:
    path = existing_path(side)
    return path if path.is_dir() or zipfile.is_zipfile(path) else read_scorecard(path)
