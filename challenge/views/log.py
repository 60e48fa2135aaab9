"""The audit log."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge
from challenge.ui.pagination import page_of

# The filter's choices, each with the first words of its actions. An action that none of them names is a setting.
AREAS = {
    "settings": (_("Settings"), ""),
    "people": (_("People"), "member link registration"),
    "building": (_("Scripts and recordings"), "script actor actors take takes"),
    "testset": (_("Test set"), "testset inputs item items"),
    "teams": (_("Teams and submissions"), "team teams submission drive"),
    "rating": (_("Raters and ratings"), "study rater ratings clip anchor crowd kit flag audit tie-break"),
    "judging": (_("Judges and verdicts"), "judge verdict verdicts overruling run reply response"),
    "releases": (_("Releases and appeals"), "release appeal"),
}
_AREA_BY_WORD = {word: area for area, (_label, words) in AREAS.items() for word in words.split()}


@challenge_view()
def log(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    """`?action=` names an area, or one action such as `protocol.changed`."""
    actions = challenge.log.order_by("action").values_list("action", flat=True).distinct()
    area_of = {action: _AREA_BY_WORD.get(action.partition(".")[0], "settings") for action in actions}
    entries, chosen = challenge.log.select_related("actor"), request.GET.get("action")
    if wanted := [action for action, area in area_of.items() if chosen in (action, area)]:
        entries = entries.filter(action__in=wanted)
    areas = {area: label for area, (label, _words) in AREAS.items() if area in area_of.values()}
    return render(request, "challenge/log.html", {"page": page_of(request, entries), "areas": areas, "chosen": chosen})
