"""Pages on which an organizer listens: disputed clips, reported problems and example clips."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.domain.assignment.pool import real_clips
from annotation.domain.blinding.cards import Card, Side, present_clip, side_part, team_names
from annotation.domain.blinding.name_masks import mask_names
from annotation.domain.blinding.sounds import open_sound
from annotation.domain.monitoring.disputes import find_disputes
from annotation.domain.panel import clips as decisions
from annotation.domain.questions import scale_of
from annotation.domain.sides import organizers_order, sides_of, to_shown
from annotation.models import Clip, Exclusion, Kind, Method, ProblemReport, Study
from annotation.views.forms.panel import MAX_REASON, ExampleClipForm
from annotation.views.study_frame import (
    chosen_group,
    chosen_language,
    go_back,
    plain_study_view,
    render_study,
    study_view,
)
from challenge.accounts.access import ChallengeRequest
from challenge.common.text import storable_text
from challenge.protocol import Dimension
from challenge.protocol.schema import Score
from challenge.ui.audio_responses import serve_audio
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of
from challenge.ui.tags.text import say

CLIPS_ON_A_PAGE = 10


@dataclass(frozen=True)
class Shown:
    """A clip as raters get it, with what has been reported and decided about it."""

    clip: Clip
    card: Card
    expected: list[tuple[Dimension, Score]]
    reports: list[ProblemReport]
    exclusion: Exclusion | None
    sides: list[tuple[str, Clip, Side, str]]  # of a trial: what each is called, its clip, its card and its audio's part

    @property
    def is_waiting(self) -> bool:
        return any(report.state == ProblemReport.State.OPEN for report in self.reports)


@plain_study_view
def disputed(request: ChallengeRequest, study: Study) -> HttpResponse:
    context = chosen_group(request, study)
    page = page_of(request, find_disputes(context["group"]) if context["group"] else [], CLIPS_ON_A_PAGE)
    clips = _with_content(study.clips.all()).in_bulk([dispute.clip_id for dispute in page])
    shown = _show(request, study, [clips[dispute.clip_id] for dispute in page])
    return render_study(request, study, "disputed", page=page, rows=list(zip(shown, page, strict=True)), **context)


@study_view
def problems(request: ChallengeRequest, study: Study) -> HttpResponse:
    page = page_of(request, _with_content(decisions.reported_clips_of(study)), CLIPS_ON_A_PAGE)
    return render_study(request, study, "problems", page=page, rows=_show(request, study, page))


@study_view
def example_clips(request: ChallengeRequest, study: Study) -> HttpResponse:
    language = chosen_language(request, study)
    marked = _with_content(decisions.example_clips_of(study).filter(language=language))
    page = page_of(request, _with_content(real_clips(study, language)).order_by("position"), CLIPS_ON_A_PAGE)
    context = {
        "marked": _show(request, study, marked),
        "page": page,
        "rows": _show(request, study, page),
        "language_code": language,
    }
    return render_study(request, study, "example_clips", **context)


@study_view
def clip_page(request: ChallengeRequest, study: Study, clip_id: int) -> HttpResponse:
    clip = get_object_or_404(_with_content(study.clips.all()), pk=clip_id, lead=None)
    form = ExampleClipForm(clip, posted(request))
    if form.is_valid():
        with errors_on(form), form.saving(clip, form.stored_values):
            feedback, kind = form.cleaned_data["feedback"], form.cleaned_data["kind"]
            decisions.add_example_clip(clip, form.expected(), feedback, kind, by=request.user)
            messages.success(request, _("The clip is now an example clip."))
            url = reverse("study-anchors", args=[study.challenge.slug, study.pk])
            return redirect(f"{url}?language={clip.language}")

    given = clip.ratings.filter(current=True).exclude(kind=Kind.REPEAT).select_related("rater").order_by("score")
    ratings = [(each, [rating for rating in given if rating.dimension == each.key]) for each in form.dimensions]
    return render_study(request, study, "clip", shown=_show(request, study, [clip])[0], form=form, ratings=ratings)


@study_view
def audio(request: ChallengeRequest, study: Study, clip_id: int, part: str) -> HttpResponse:
    clip = get_object_or_404(study.clips, pk=clip_id, lead=None)
    sound = present_clip(study, clip, names=(), order=organizers_order(clip)).sound_of(part)
    if sound is None:
        raise Http404
    return serve_audio(request, open_sound(sound))


@study_view
@require_POST
def decide(request: ChallengeRequest, study: Study, clip_id: int) -> HttpResponse:
    clip = get_object_or_404(study.clips, pk=clip_id, lead=None)
    reason, by = storable_text(request.POST.get("reason", ""))[:MAX_REASON], request.user
    with errors_as_messages(request):
        match request.POST.get("decision"):
            case "more":
                done = _("More ratings asked for: %(count)s.") % {"count": decisions.ask_for_more(clip, by=by)}
            case "requeue":
                decisions.requeue_clip(clip, reason, by=by)
                done = _("The clip will be handed out again, but not to whoever reported it.")
                if decisions.is_stranded(clip):
                    messages.warning(request, _("No other rater can be given it until you invite one."))
            case "exclude":
                decisions.exclude_clip(clip, reason, by=by)
                done = _("The clip is excluded. You can restore it under Problems.")
            case "restore":
                done = _("The clip and its ratings count again.")
                if decisions.restore_clip(clip, reason, by=by):
                    messages.info(request, _("The report about it waits again. Requeue the clip to hand it out."))
            case "unmark":
                decisions.remove_example_clip(clip, by=by)
                done = _("The example clip is removed.")
            case _unknown:
                return HttpResponseBadRequest()
        messages.success(request, done)
    return go_back(request, "study-clip", study.pk, clip.pk)


def _with_content(clips: QuerySet[Clip]) -> QuerySet[Clip]:
    return clips.select_related("item", "response", "team")


def _show(request: ChallengeRequest, study: Study, clips: Iterable[Clip]) -> list[Shown]:
    clips = list(clips)
    names = team_names(study.challenge_id)
    reports = list(ProblemReport.objects.filter(assignment__clip__in=clips).select_related("assignment__rater"))
    for report in reports if request.access.hides_teams else ():
        report.note = mask_names(report.note, names)
    exclusions = {each.clip_id: each for each in Exclusion.objects.filter(clip__in=clips, lifted_at=None)}
    shown = []
    for clip in clips:
        order = organizers_order(clip)
        card, sides = present_clip(study, clip, names, order), sides_of(clip, order)
        labels = map(str, range(1, len(sides) + 1)) if study.method == Method.MUSHRA else "AB"
        shown.append(
            Shown(
                clip=clip,
                card=card,
                expected=_expected(study, sides) if clip.kind != Kind.REAL else [],
                reports=[report for report in reports if report.assignment.clip_id == clip.pk],
                exclusion=exclusions.get(clip.pk),
                sides=list(zip(labels, sides, card.sides, map(side_part, range(len(sides))), strict=False)),
            )
        )
    return shown


def _expected(study: Study, sides: list[Clip]) -> list[tuple[Dimension, Score]]:
    expected = []
    for key, value in to_shown(study, sides, {side.pk: side.expected for side in sides}).items():
        scale = scale_of(study, key)
        if study.method == Method.MUSHRA:
            value = ", ".join("–" if score is None else str(score) for score in value)
        elif study.is_side_by_side:
            value = next(say(level.text) for level in scale.levels if level.value == value)
        expected.append((scale, value))
    return expected
