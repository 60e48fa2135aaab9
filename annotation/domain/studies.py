"""Making studies, and keeping their clips in step with the responses that count."""

from collections.abc import Iterable, Sequence
from random import Random

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.domain.assignment.pool import lock_study, return_to_pool
from annotation.domain.blinding.audio_jobs import queue_audio
from annotation.domain.questions import scale_of
from annotation.domain.sides import Answers, copy_sides, organizers_order, sides_of, to_stored
from annotation.domain.trials.plans import follow_protocol, sync_trials
from annotation.models import Assignment, Clip, Kind, Rater, Study
from challenge.common.problems import InputError
from challenge.models import Challenge, Response, Team, User
from challenge.protocol import Dimension

# All teams' replies to a dialogue come up within about this many dialogues of each other, so that a study which
# stops early has still compared the teams on much the same ones.
SHUFFLE_WINDOW = 12


def official_study(challenge: Challenge) -> Study:
    defaults = {"ratings_per_clip": challenge.protocol.ratings_per_clip, "dimensions": _rated_dimensions(challenge)}
    study = Study.objects.filter(challenge=challenge, purpose=Study.Purpose.OFFICIAL).first()
    if study is None:
        if not defaults["dimensions"]:
            raise InputError("Raters score nothing in this protocol.")
        with transaction.atomic():
            study, _ = Study.objects.get_or_create(
                challenge=challenge, purpose=Study.Purpose.OFFICIAL, defaults=defaults
            )
            sync_clips(study)
    study.challenge = challenge
    return study


@transaction.atomic
def create_audit_study(
    challenge: Challenge,
    name: str,
    dimensions: Sequence[str],
    responses: Iterable[Response],
    ratings_per_clip: int | None = 3,
    raters: Iterable[Rater] = (),
) -> Study:
    """A study of chosen responses whose ratings enter no score. With no `raters`, the whole panel takes part."""
    rateable = {dimension.key for dimension in challenge.protocol.dimensions if dimension.levels}
    for key in dimensions:
        if key not in rateable:
            raise InputError("The protocol has no scale for %(dimension)s.", dimension=key)
    study = Study.objects.create(
        challenge=challenge,
        name=name,
        purpose=Study.Purpose.AUDIT,
        dimensions=list(dimensions),
        ratings_per_clip=ratings_per_clip,
    )
    study.chosen_raters.set(raters)
    chosen = Response.objects.filter(team__challenge=challenge, pk__in=[response.pk for response in responses])
    Clip.objects.bulk_create(_clips_for(study, chosen).values(), batch_size=500)
    return study


def study_dimensions(study: Study) -> list[Dimension]:
    """The dimensions that the study asks about, in the protocol's order."""
    if study.is_side_by_side:
        return [scale_of(study, key) for key in study.dimensions]
    return [dimension for dimension in study.challenge.protocol.dimensions if dimension.key in study.dimensions]


def refuse_side_by_side(study: Study) -> None:
    """Only the rating page keeps the order in which a trial was heard, and that all of it was."""
    if study.is_side_by_side:
        raise InputError("A side-by-side test is answered on the rating page. It takes no tables and makes no kits.")


def sync_studies(challenge: Challenge, team: Team | None = None) -> None:
    follow_protocol(challenge)
    if _rated_dimensions(challenge):
        official_study(challenge)
    for study in challenge.studies.all():
        sync_clips(study, team)


@transaction.atomic
def sync_clips(study: Study, team: Team | None = None) -> None:
    """Add clips for new replies, and retire those of replies that were replaced or penalised or whose team is out.

    A retired clip keeps its ratings, and they count again if the reply does. An audit gains no clips.
    With a `team`, the other teams' clips are known to be in step, and are not read.
    """
    if study.is_side_by_side:
        queue_audio(study, sync_trials(study))
        return
    lock_study(study)
    whose = Q(team=team) if team else Q()
    responses = Response.objects.filter(whose, team__challenge=study.challenge, current=True)
    if study.purpose == Study.Purpose.OFFICIAL:
        study.dimensions = _rated_dimensions(study.challenge)
        study.save(update_fields=["dimensions"])
        responses = responses.exclude(team__status=Team.Status.ELIMINATED)
    else:
        responses = responses.filter(clips__study=study)

    wanted = _clips_for(study, responses)
    changed = []
    for clip in study.clips.filter(whose, kind=Kind.REAL).only("study", "response", "state", "dimensions"):
        fresh = wanted.pop(clip.response_id, None)
        state = Clip.State.ACTIVE if fresh else Clip.State.RETIRED
        dimensions = fresh.dimensions if fresh else clip.dimensions
        if clip.state != Clip.State.EXCLUDED and (clip.state, clip.dimensions) != (state, dimensions):
            clip.state, clip.dimensions = state, dimensions
            changed.append(clip)
    Clip.objects.bulk_update(changed, ["state", "dimensions"], batch_size=200)
    queue_audio(study, Clip.objects.bulk_create(wanted.values(), batch_size=500))
    return_to_pool(Assignment.objects.filter(study=study, clip__state=Clip.State.RETIRED))


def mark_example_clip(
    clip: Clip, expected: Answers, feedback: str = "", kind: str = Kind.PRACTICE, by: User | None = None
) -> Clip:
    """Makes an example clip with known answers, for practice or as hidden gold. The real clip is rated as before.

    A trial's answers are to its clips in the `organizers_order`.
    """
    if kind not in (Kind.PRACTICE, Kind.GOLD):
        raise InputError("An anchor is either a practice clip or a gold clip.")
    sides = sides_of(clip, organizers_order(clip))
    stored = to_stored(clip.study, sides, expected, partly=True)
    if not stored:
        raise InputError("Give at least one score.")
    copied = {name: getattr(clip, name) for name in ("team_id", "item_id", "language", "dimensions", "place")}
    example, _ = Clip.objects.update_or_create(
        study=clip.study,
        response_id=clip.response_id,
        lineup=clip.lineup,
        kind=kind,
        damage="",
        state=Clip.State.ACTIVE,
        defaults={
            **copied,
            "expected": stored.get(clip.pk, {}),
            "feedback": feedback,
            "marked_by": by,
        },
    )
    if clip.lineup and not example.others.exists():
        copy_sides(clip, example)
    for side in sides if clip.lineup else ():
        example.others.filter(place=side.place).update(expected=stored.get(side.pk, {}))
    return example


def _rated_dimensions(challenge: Challenge) -> list[str]:
    return [dimension.key for dimension in challenge.protocol.dimensions_of(scored_by="raters")]


def _clips_for(study: Study, responses: QuerySet[Response]) -> dict[int, Clip]:
    """Unsaved clips, by response, for the responses that have something to be rated."""
    dimensions = study_dimensions(study)
    tasks = {task for dimension in dimensions for task in dimension.tasks}
    fields = ("id", "team_id", "item_id", "item__language", "item__task", "faults")
    took_place = responses.filter(item__task__in=tasks).exclude(content__has_key="ended")
    rows = list(took_place.values_list(*fields))
    items = {(item, language) for _, _, item, language, _, _ in rows}
    places = {item: Random(f"{study.pk}:{item}").random() for item, _ in items}
    window = SHUFFLE_WINDOW * len({language for _, language in items}) / max(len(items), 1)
    jitter = Random()
    clips = {}
    for response, team, item, language, task, faults in rows:
        asked = [each.key for each in dimensions if task in each.tasks and not each.is_penalised(faults)]
        if asked:
            clips[response] = Clip(
                study=study,
                response_id=response,
                team_id=team,
                item_id=item,
                language=language,
                dimensions=asked,
                position=places[item] + window * jitter.random(),
            )
    return clips
