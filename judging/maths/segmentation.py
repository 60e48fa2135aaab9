"""MTR-DuplexBench's vote among several proposals of where the user's turns lie."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import Literal

from judging.maths.timing import Span

# The paper does not say what the overlap is a share of.
Denominator = Literal["proposal", "shorter", "union"]

LEAST_OVERLAP = 0.3


def vote_on_turns(proposals: Iterable[Span], denominator: Denominator = "proposal") -> list[Span]:
    """The turns that at least two proposals agree on, in order and without overlap."""
    clusters: list[list[Span]] = []
    for proposal in proposals:
        for cluster in clusters:
            if _overlap_share(proposal, _centre(cluster), denominator) >= LEAST_OVERLAP:
                cluster.append(proposal)
                break
        else:
            clusters.append([proposal])

    turns: list[Span] = []
    for start, end in sorted(_centre(cluster) for cluster in clusters if len(cluster) > 1):
        if turns and start < turns[-1][1]:
            turns[-1] = Span(turns[-1].start, max(turns[-1].end, end))
        else:
            turns.append(Span(start, end))
    return turns


def answer_window(turns: Sequence[Span], index: int, seconds: float, released: bool = False) -> Span:
    """Where the model may answer a turn: from its start to the end of the next, or of the recording.

    The released scorer also runs the last turn but one to the end of the recording.
    """
    runs_to_the_end = index >= len(turns) - (2 if released else 1)
    return Span(turns[index][0], seconds if runs_to_the_end else turns[index + 1][1])


def _centre(cluster: Sequence[Span]) -> Span:
    return Span(median(start for start, _ in cluster), median(end for _, end in cluster))


def _overlap_share(proposal: Span, centre: Span, denominator: Denominator) -> float:
    overlap = min(proposal[1], centre[1]) - max(proposal[0], centre[0])
    if overlap <= 0:
        return 0.0
    lengths = {
        "proposal": proposal[1] - proposal[0],
        "shorter": min(proposal[1] - proposal[0], centre[1] - centre[0]),
        "union": max(proposal[1], centre[1]) - min(proposal[0], centre[0]),
    }
    return overlap / lengths[denominator]
