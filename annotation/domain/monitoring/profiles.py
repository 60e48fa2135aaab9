"""Who the raters were, for the method sheet."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from annotation.domain.monitoring.backgrounds import Totals, total_backgrounds
from annotation.models import Assignment, Kind, Rater, Study

NOT_ASKED = "not_asked"


@dataclass(frozen=True)
class PanelProfile:
    """One language's raters whose ratings count. Answers are counted by their stored value."""

    language: str
    raters: int
    excluded: int
    simulated: int
    consented: int
    passed_headphone_check: int
    education: dict[str, int]
    experience: dict[str, int]
    proficiency: dict[str, int]
    backgrounds: Totals


def summarise_profiles(study: Study) -> list[PanelProfile]:
    rated = study.assignments.filter(rater=OuterRef("pk"), state=Assignment.State.DONE)
    rated = rated.filter(Q(kind=Kind.REAL) | Q(rater__crowd=None))  # A qualifying set makes nobody a rater.
    raters = list(study.challenge.raters.filter(Exists(rated)))
    profiles = []
    for language in study.challenge.protocol.languages:
        panel = [rater for rater in raters if rater.language == language]
        counted = [rater for rater in panel if rater.state != Rater.State.EXCLUDED]
        if panel:
            profiles.append(
                PanelProfile(
                    language=language,
                    raters=len(counted),
                    excluded=len(panel) - len(counted),
                    simulated=sum(rater.simulated for rater in counted),
                    consented=sum(rater.consented_at is not None for rater in counted),
                    passed_headphone_check=sum(rater.headphones_passed_at is not None for rater in counted),
                    education=dict(Counter(rater.education or NOT_ASKED for rater in counted)),
                    experience=dict(Counter(rater.experience or NOT_ASKED for rater in counted)),
                    proficiency=dict(Counter(rater.proficiency or NOT_ASKED for rater in counted)),
                    backgrounds=total_backgrounds(counted),
                )
            )
    return profiles
