"""The results of side-by-side tests as they stand now."""

from annotation.models import Study
from challenge.models import Challenge
from challenge.storage.consistency import consistent_read
from scoring.aggregators.side_by_side.groups import ComparisonResults, measure_comparison
from scoring.domain.comparison_evidence import gather_comparison
from scoring.domain.evidence import rater_names


@consistent_read()
def study_results(study: Study) -> ComparisonResults:
    return measure_comparison(gather_comparison(study, rater_names(study.challenge)))


def tie_break_results(challenge: Challenge) -> dict[int, ComparisonResults]:
    """By the key of each one's study, the earliest first."""
    studies = challenge.studies.filter(tie_break__isnull=False).order_by("tie_break__number")
    return {study.pk: study_results(study) for study in studies}
