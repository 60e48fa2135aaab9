from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from humdial.api import reference
from humdial.api.resources import (
    announcements,
    appeals,
    challenges,
    clips,
    comparisons,
    crowds,
    errata,
    events,
    jobs,
    judges,
    kits,
    members,
    pairs,
    phases,
    protocols,
    raters,
    registrations,
    releases,
    responses,
    results,
    rules,
    runs,
    studies,
    submissions,
    systems,
    teams,
    testsets,
    uploads,
    verdicts,
)

site = SimpleRouter(use_regex_path=False)
site.register("challenges", challenges.Challenges, "api-challenges")
site.register("judges", judges.Judges, "api-judges")
site.register("systems", systems.Systems, "api-systems")

within = SimpleRouter(use_regex_path=False)
for prefix, resource in {
    "uploads": uploads.Uploads,
    "jobs": jobs.Jobs,
    "testset": testsets.TestSet,
    "errata": errata.Errata,
    "teams": teams.Teams,
    "members": members.Members,
    "entrants": events.Entrants,
    "registrations": registrations.Registrations,
    "event-raters": events.EventRaters,
    "announcements": announcements.Announcements,
    "submissions": submissions.Submissions,
    "live-systems": systems.OfferedSystems,
    "drives": systems.Drives,
    "responses": responses.Responses,
    "raters": raters.Raters,
    "studies": studies.Studies,
    "clips": clips.Clips,
    "problem-reports": clips.ProblemReports,
    "example-clips": clips.ExampleClips,
    "kits": kits.Kits,
    "crowds": crowds.Crowds,
    "ratings": studies.Ratings,
    "appointments": judges.Appointments,
    "runs": runs.Runs,
    "verdicts": verdicts.Verdicts,
    "preferences": comparisons.Preferences,
    "tie-breaks": comparisons.TieBreaks,
    "releases": releases.Releases,
    "appeals": appeals.Appeals,
    "departures": rules.Departures,
    "log": challenges.Log,
}.items():
    within.register(prefix, resource, f"api-{prefix}")

singles = [
    *(
        path(f"{name}/", results.Figures.as_view({"get": name}), name=f"api-{name}")
        for name in ("leaderboard", "compare", "agreement", "calibration", "corrected")
    ),
    path("exports/<slug:suffix>/", results.Figures.as_view({"get": "export"}), name="api-export"),
    path("protocol/", protocols.ProtocolText.as_view({"get": "retrieve"}), name="api-protocol"),
    path("protocol/preview/", protocols.ProtocolText.as_view({"post": "preview"}), name="api-protocol-preview"),
    path("judged-pairs/", pairs.JudgedPairs.as_view({"get": "retrieve", "post": "create"}), name="api-judged-pairs"),
    path(
        "event/",
        events.OwnEvent.as_view({"get": "retrieve", "post": "create", "patch": "partial_update"}),
        name="api-event",
    ),
    path("event/preview/", events.OwnEvent.as_view({"post": "preview"}), name="api-event-preview"),
    path("event/join/", events.OwnEvent.as_view({"post": "join"}), name="api-event-join"),
    path("rules/", rules.Rules.as_view({"get": "retrieve", "patch": "partial_update"}), name="api-rules"),
    path("outbox/", announcements.Outbox.as_view({"get": "retrieve"}), name="api-outbox"),
    path(
        "dev-phase/",
        phases.DevPhaseRules.as_view({"get": "retrieve", "post": "create", "delete": "destroy"}),
        name="api-dev-phase",
    ),
    path("dev-phase/score/", phases.DevPhaseRules.as_view({"post": "score"}), name="api-dev-phase-score"),
    path("dev-history/", phases.DevHistory.as_view({"get": "retrieve", "post": "create"}), name="api-dev-history"),
    path("live-leaderboard/", phases.LiveLeaderboard.as_view({"get": "retrieve"}), name="api-live-leaderboard"),
    path("shortlist/", phases.Shortlist.as_view({"get": "retrieve", "post": "create"}), name="api-shortlist"),
    path("inputs/", testsets.Inputs.as_view({"get": "retrieve"}), name="api-inputs"),
    path("scores/", releases.OwnScores.as_view({"get": "retrieve"}), name="api-scores"),
]

version1 = [
    path("", reference.reference, name="api-root"),
    path("docs/", reference.reference, name="api-docs"),
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    *site.urls,
    path("events/<slug:event_slug>/", registrations.PublicEvent.as_view({"get": "retrieve"}), name="api-event-page"),
    path(
        "events/<slug:event_slug>/sign-up/",
        registrations.PublicEvent.as_view({"post": "create"}),
        name="api-event-sign-up",
    ),
    path("challenges/<slug:slug>/", include([*within.urls, *singles])),
    # Only with the closing slash, so that an address without one is still redirected.
    re_path(r"^[\s\S]*/$", reference.NoSuchRoute.as_view(), name="api-unknown"),
]
urlpatterns = [path("api/v1/", include(version1))]
