"""Whether two systems were judged and measured alike."""

from collections.abc import Iterator

from challenge.common.problems import Message
from scoring.domain.differences.comparison import Mismatch
from scoring.domain.scorecards import Setup


def find_mismatches(first: Setup, second: Setup) -> Iterator[Mismatch]:
    """A side with no judge or no scorer at all has unscored items instead, which are a doubt of their own."""
    if first.judges and second.judges and first.judges != second.judges:
        message = Message(
            "The two had different judges: %(first)s against %(second)s.",
            first=", ".join(first.judges),
            second=", ".join(second.judges),
        )
        yield Mismatch(message, "judge")
    if first.scorers and second.scorers and first.scorers != second.scorers:
        names = ", ".join(sorted(set(first.scorers) ^ set(second.scorers)))
        yield Mismatch(Message("These scorers or transcribers served only one of the two: %(names)s.", names=names))
