"""Appeals: a team's own page, and the organizers' queue."""

from typing import Any
from zoneinfo import ZoneInfo

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.problems import InputError
from challenge.domain.deadlines import deadline_from_clock, describe_zone
from challenge.models import Challenge, Role
from challenge.models.log import name_item
from challenge.ui.forms import errors_on, posted
from challenge.ui.pagination import page_of
from challenge.views.portal import own_team
from scoring.domain.appeals import decisions
from scoring.domain.appeals.filing import appeals_left, appeals_of, file_appeal, set_appeal_window, takes_appeals
from scoring.domain.leaderboard.response_evidence import conversation, dimension_titles, other_recordings, verdict_cards
from scoring.domain.releases.publication import released_feedback
from scoring.models import Appeal, Feedback
from scoring.views.forms.appeals import AppealForm, DecisionForm, WindowForm


@challenge_view(Role.TEAM)
def team_appeals(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    team = own_team(request)
    form = AppealForm(posted(request), initial={"item": request.GET.get("item", "")})
    if form.is_valid():
        with errors_on(form):
            filed = file_appeal(team, by=request.user, **form.cleaned_data)
            messages.success(request, _("Appeal %(number)s has gone to the organizers.") % {"number": filed.number})
            return redirect("team-appeals", challenge.slug)
    titles = dimension_titles(challenge.protocol)
    context = {
        "form": form,
        "appeals": [(each, _moves(each, titles)) for each in appeals_of(team).reverse()],
        "left": appeals_left(team),
        "is_open": takes_appeals(challenge) and not team.is_out and released_feedback(challenge, team.pk),
    }
    return render(request, "scoring/appeals/own.html", context)


@challenge_view()
def queue(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = WindowForm(posted(request), initial=_window_of(challenge))
    if form.is_valid():
        with errors_on(form), form.saving(challenge, _window_of) as stored:
            clock = form.cleaned_data["closes"]
            closes = deadline_from_clock(clock, stored.deadline_zone) if clock else None
            set_appeal_window(stored, closes, form.cleaned_data["most"], request.user)
            messages.success(request, _("Saved."))
            return redirect("appeals", challenge.slug)
    appeals = challenge.appeals.select_related("response__team", "response__item")
    open_first = appeals.annotate(waits=Q(state__in=Appeal.UNDECIDED)).order_by("-waits", "number")
    context = {"form": form, "page": page_of(request, open_first), "zone": describe_zone(challenge)}
    return render(request, "scoring/appeals/queue.html", context)


def _window_of(challenge: Challenge) -> dict[str, Any]:
    closes = challenge.appeals_close and challenge.appeals_close.astimezone(ZoneInfo(challenge.deadline_zone))
    return {"closes": closes and closes.replace(second=0, microsecond=0, tzinfo=None), "most": challenge.max_appeals}


@challenge_view()
def appeal_detail(request: ChallengeRequest, challenge: Challenge, number: int) -> HttpResponse:
    appeal = get_object_or_404(challenge.appeals, number=number)
    response = appeal.response
    form = DecisionForm(posted(request), decisions.contestable_dimensions(response), decisions.judged_scores(response))
    if form.is_valid():
        with errors_on(form):
            _decide(request, appeal, form)
            return redirect(appeal)
    context = {
        "appeal": appeal,
        "response": response,
        "item": name_item(response.item),
        "form": form,
        "marks": _contested_marks(appeal),
        "moves": _moves(appeal, dimension_titles(challenge.protocol)),
        "conversation": conversation(challenge, response),
        "recordings": other_recordings(challenge, response),
        "verdicts": verdict_cards(challenge, response),
        "no_overruling": decisions.obstacle_to_overruling(response),
        "no_judging": decisions.obstacle_to_judging(response),
    }
    return render(request, "scoring/appeals/appeal.html", context)


def _decide(request: ChallengeRequest, appeal: Appeal, form: DecisionForm) -> None:
    answer = form.cleaned_data["answer"]
    if "overrule" in request.POST:
        decisions.overrule_on_appeal(appeal, form.scores, answer, request.user)
    elif not form.scores.items() <= decisions.judged_scores(appeal.response).items():
        raise InputError("You chose other scores than those that count. Press Overrule, or put them back.")
    elif "judge" in request.POST:
        decisions.judge_again(appeal, answer, request.user)
    else:
        decisions.answer_appeal(appeal, answer, request.user)


def _contested_marks(appeal: Appeal) -> list[Any]:
    """What the team was shown of the reply."""
    feedback = Feedback.objects.get(release=appeal.release_id, team=appeal.response.team_id)
    item = name_item(appeal.response.item)
    return next((row["marks"] for row in feedback.items if row["item"] == item), [])


def _moves(appeal: Appeal, titles: dict[str, str]) -> list[tuple[str, Any, Any]]:
    return [(titles.get(key, key), appeal.before.get(key), score) for key, score in appeal.after.items()]
