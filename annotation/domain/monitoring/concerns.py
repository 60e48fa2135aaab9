"""Why a rater is flagged, in words that an organizer can act on."""

from dataclasses import dataclass

from annotation.domain.monitoring.check_results import Checks, Tally
from annotation.domain.monitoring.groups import Group
from annotation.domain.monitoring.hours import Effort
from annotation.maths.screening import MIN_RATINGS, Flag, RaterFigures, TypicalRater
from challenge.common.problems import Message
from challenge.protocol import Dimension

MIN_TIMED_CLIPS = 20
HASTY_SHARE = 0.5
CHECK_KINDS = ("gold", "traps", "repeats", "reference")


@dataclass(frozen=True)
class Concern:
    """`kind` is a screening flag, or gold, traps, repeats, hasty, reference or one_side."""

    kind: str
    message: Message
    dimension: Dimension | None = None
    evidence: int = 0  # the misses behind a concern about checks, and the clips behind any other

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.dimension.key}" if self.dimension else self.kind

    def has_grown_since(self, evidence: int) -> bool:
        """Whether a dismissed concern returns: after any further missed check, or much more work for a statistic."""
        more = 1 if self.kind in CHECK_KINDS else max(MIN_RATINGS, evidence / 2)
        return self.evidence >= evidence + more


def score_concerns(group: Group, place: int) -> list[Concern]:
    """The concerns that the scores raise about the rater who has this place in the group."""
    screening = group.screening
    if screening is None or (flag := screening.flags[place]) is None:
        return []
    figures = screening.figures[place]
    return [Concern(flag, _explain(flag, figures, screening.typical, group.levels), group.dimension, figures.ratings)]


def check_concerns(checks: Checks, *, repeats: bool = True) -> list[Concern]:
    """One slip is no reason for a flag, and honest raters now and then differ from themselves by two levels."""
    concerns = []
    known = Tally(checks.gold.passed + checks.traps.passed, checks.gold.total + checks.traps.total)
    if _misses(checks.traps, at_least=2, share=0.3):
        message = Message("Ignored the instruction in %(missed)s of %(total)s traps.", **_counts(checks.traps))
        concerns.append(Concern("traps", message, evidence=checks.traps.missed))
    if _misses(checks.gold, at_least=3, share=0.5):
        message = Message("Missed the known answer on %(missed)s of %(total)s gold clips.", **_counts(checks.gold))
        concerns.append(Concern("gold", message, evidence=known.missed))
    if not concerns and _misses(known, at_least=3, share=0.5):  # early on, there are too few of either kind alone
        message = Message("Failed %(missed)s of %(total)s gold clips and traps.", **_counts(known))
        concerns.append(Concern("gold", message, evidence=known.missed))
    if repeats and _misses(checks.repeats, at_least=5, share=0.6):
        message = Message("Contradicted their own score on %(missed)s of %(total)s repeats.", **_counts(checks.repeats))
        concerns.append(Concern("repeats", message, evidence=checks.repeats.missed))
    return concerns


def listening_concerns(effort: Effort, typical_seconds: float | None) -> list[Concern]:
    if effort.timed_clips < MIN_TIMED_CLIPS or effort.listened_per_clip is None or not typical_seconds:
        return []
    if effort.listened_per_clip >= HASTY_SHARE * typical_seconds:
        return []
    message = Message(
        "Listens for %(own)s seconds a clip, where others listen for %(usual)s.",
        own=f"{effort.listened_per_clip:.1f}",
        usual=f"{typical_seconds:.1f}",
    )
    return [Concern("hasty", message, evidence=effort.timed_clips)]


def _explain(flag: Flag, rater: RaterFigures, typical: TypicalRater | None, levels: list[float]) -> Message:
    if flag is Flag.CONSTANT or typical is None:
        return Message(
            "Gives nearly every clip the same score: a %(score)s for %(count)s of %(total)s.",
            score=f"{levels[rater.commonest_step]:g}",
            count=max(rater.histogram),
            total=rater.ratings,
        )
    correlations = {"own": f"{rater.correlation or 0:z.2f}", "usual": f"{typical.correlation:z.2f}"}
    match flag:
        case Flag.REVERSED:
            return Message(
                "Scores high where others score low, so may have the scale upside down "
                "(correlation %(own)s, typically %(usual)s).",
                **correlations,
            )
        case Flag.ERRATIC:
            return Message(
                "Scores look random: they stray from the others' by %(own)s points, typically %(usual)s, "
                "and their correlation with them is %(correlation)s.",
                own=f"{(rater.noise or 0) ** 0.5:.1f}",
                usual=f"{typical.noise**0.5:.1f}",
                correlation=correlations["own"],
            )
        case Flag.FAR_OFF:
            return Message(
                "Differs from the others on the same clips by %(points)s points, so may have misread the scale.",
                points=f"{rater.bias:+.1f}",
            )
        case Flag.DRIFTING:
            return Message(
                "Has shifted by %(points)s points against the others since the first half of their work.",
                points=f"{rater.drift:+.1f}",
            )


def _misses(tally: Tally, at_least: int, share: float) -> bool:
    return tally.missed >= max(at_least, share * tally.total)


def _counts(tally: Tally) -> dict[str, int]:
    return {"missed": tally.missed, "total": tally.total}
