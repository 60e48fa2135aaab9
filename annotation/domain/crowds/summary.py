"""A crowd at a glance, for the organizer's page, the API and the method sheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlencode

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse

from annotation.domain.crowds import places
from annotation.domain.crowds.stages import HEADPHONE_TRIES
from annotation.domain.crowds.terms import LANGUAGE_PARAMETER
from annotation.domain.monitoring.backgrounds import Totals, total_backgrounds
from annotation.models import Assignment, Crowd, Kind, Participant, Rater

Stage = Participant.Stage
# Prolific fills these in. Another platform's placeholders are the organizer's to add.
PLACEHOLDERS = {name: f"{{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")}


@dataclass(frozen=True)
class Summary:
    outcomes: dict[str, int]
    places_taken: int
    batches_left: dict[str, int | None]  # by language; None where every rater may hear every clip
    short_qualifications: int  # people who passed a shorter set than was asked for, since the study had no more
    backgrounds: Totals


@dataclass(frozen=True)
class Turnout:
    """What became of everyone who took a place, in one language. The other counts add up to `people`."""

    language: str
    people: int
    completed: int
    failed_headphones: int
    not_qualified: int
    failed_checks: int
    unfinished: int  # at work or abandoned, so that time alone changes no count


def summarise_crowd(crowd: Crowd) -> Summary:
    places.release_abandoned(crowd)
    study, participants = crowd.study, crowd.participants.all()
    outcomes = {stage: with_outcome(participants, stage).count() for stage in Stage.values}
    batches = {
        code: study.ratings_per_clip and -(-places.unpromised_ratings(crowd, code) // places.batch_size(crowd, code))
        for code in places.languages_of(crowd)
    }
    short = participants.filter(qualified_at__isnull=False, qualifying_clips__lt=crowd.qualifying_clips).count()
    rated = study.assignments.filter(rater=OuterRef("pk"), kind=Kind.REAL, state=Assignment.State.DONE)
    counted = Rater.objects.filter(Exists(rated), crowd=crowd).exclude(state=Rater.State.EXCLUDED)
    return Summary(outcomes, places.places_taken(crowd), batches, short, total_backgrounds(counted.only("background")))


def count_turnout(crowd: Crowd) -> Iterator[Turnout]:
    for language in crowd.study.challenge.protocol.languages:
        participants = crowd.participants.filter(rater__language=language)
        if people := participants.count():
            screened_out = with_outcome(participants, Stage.SCREENED_OUT)
            yield Turnout(
                language=language,
                people=people,
                completed=with_outcome(participants, Stage.COMPLETED).count(),
                failed_headphones=screened_out.filter(rater__headphone_failures__gte=HEADPHONE_TRIES).count(),
                not_qualified=screened_out.filter(rater__headphone_failures__lt=HEADPHONE_TRIES).count(),
                failed_checks=with_outcome(participants, Stage.FAILED_CHECKS).count(),
                unfinished=participants.filter(stage__in=[*Participant.AT_WORK, Stage.ABANDONED]).count(),
            )


def with_outcome(participants: QuerySet[Participant], stage: str) -> QuerySet[Participant]:
    """Like filtering by stage, but those whom an organizer has restored count as completed."""
    accepted = places.accepted()
    return participants.filter(accepted if stage == Stage.COMPLETED else Q(stage=stage) & ~accepted)


def link_paths(crowd: Crowd) -> dict[str, str]:
    """By language. Where a study has several, each path names its own, and one with none lets the newcomer choose."""
    names = (crowd.id_parameter, crowd.study_parameter, crowd.session_parameter)
    query = {name: PLACEHOLDERS[name] for name in names if name} if set(names) <= {"", *PLACEHOLDERS} else {}
    path, languages = reverse("crowd-join", args=[crowd.token]), places.languages_of(crowd)
    queries = {code: {LANGUAGE_PARAMETER: code} | query for code in languages} if len(languages) > 1 else {}
    queries = queries or {next(iter(languages), ""): query}
    return {code: f"{path}?{urlencode(each, safe='{}%')}".removesuffix("?") for code, each in queries.items()}
