"""Everything that is known about each rater's work in one study."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from annotation.domain.monitoring.check_results import Checks, mark_checks
from annotation.domain.monitoring.concerns import Concern, check_concerns, listening_concerns, score_concerns
from annotation.domain.monitoring.groups import Group, load_groups
from annotation.domain.monitoring.hours import Effort, effort_in_study
from annotation.domain.monitoring.trial_concerns import trial_concerns
from annotation.maths.screening import MIN_RATINGS, RaterFigures, TypicalRater
from annotation.models import Dismissal, Method, Rater, Study
from challenge.protocol import Dimension


@dataclass(frozen=True)
class DimensionReport:
    dimension: Dimension
    figures: RaterFigures
    typical: TypicalRater | None


@dataclass(frozen=True)
class RaterReport:
    rater: Rater
    effort: Effort
    checks: Checks
    dimensions: list[DimensionReport]
    concerns: list[Concern]  # those that stand
    dismissed: dict[Dismissal, list[Concern]]

    @property
    def needs_review(self) -> bool:
        return bool(self.concerns) and self.rater.state != Rater.State.EXCLUDED

    @property
    def is_screened(self) -> bool:
        """Whether there are enough ratings for the absence of a flag to mean something."""
        return any(each.typical and each.figures.compared >= MIN_RATINGS for each in self.dimensions)

    @property
    def bias(self) -> float | None:
        return _mean([each.figures.bias for each in self.dimensions])

    @property
    def correlation(self) -> float | None:
        return _mean([each.figures.correlation for each in self.dimensions])


def report_raters(study: Study, groups: Sequence[Group]) -> list[RaterReport]:
    efforts, checks = effort_in_study(study), mark_checks(study)
    dismissals = list(study.dismissals.filter(lifted_at=None).select_related("author").order_by("-pk"))
    of_trials = trial_concerns(study)
    # Between close systems, an honest rater's second choice is little better than the toss of a coin.
    flag_repeats = study.method not in (Method.PREFERENCE, Method.CMOS)
    reports = []
    for language in dict.fromkeys(group.language for group in groups):
        own_groups = [group for group in groups if group.language == language]
        raters = own_groups[0].raters
        listening = [seconds for rater in raters if (seconds := efforts.get(rater.pk, Effort()).listened_per_clip)]
        typical_listening = median(listening) if listening else None
        for place, rater in enumerate(raters):
            effort, own_checks = efforts.get(rater.pk, Effort()), checks.get(rater.pk, Checks())
            concerns = [concern for group in own_groups for concern in score_concerns(group, place)]
            concerns += check_concerns(own_checks, repeats=flag_repeats) + listening_concerns(effort, typical_listening)
            concerns += filter(None, [of_trials.get(rater.pk)])
            dimensions = [
                DimensionReport(group.dimension, group.screening.figures[place], group.screening.typical)
                for group in own_groups
                if group.screening
            ]
            standing, dismissed = _sort_out(concerns, [each for each in dismissals if each.rater_id == rater.pk])
            reports.append(RaterReport(rater, effort, own_checks, dimensions, standing, dismissed))
    return reports


def report_rater(study: Study, rater: Rater) -> RaterReport | None:
    """None for a rater who has no part in the study."""
    return next(
        (each for each in report_raters(study, load_groups(study, rater.language)) if each.rater == rater), None
    )


def _sort_out(
    concerns: list[Concern], dismissals: list[Dismissal]
) -> tuple[list[Concern], dict[Dismissal, list[Concern]]]:
    """A dismissal covers a concern that it named, until there is new evidence for it."""
    standing: list[Concern] = []
    dismissed: dict[Dismissal, list[Concern]] = {}
    for concern in concerns:
        latest = next((each for each in dismissals if concern.key in each.evidence), None)
        if latest and not concern.has_grown_since(latest.evidence[concern.key]):
            dismissed.setdefault(latest, []).append(concern)
        else:
            standing.append(concern)
    return standing, dismissed


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
