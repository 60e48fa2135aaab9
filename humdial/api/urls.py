from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from humdial.api import reference
from humdial.api.resources import (
    challenges,
    comparisons,
    crowds,
    jobs,
    judges,
    members,
    pairs,
    protocols,
    raters,
    releases,
    responses,
    results,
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
    "teams": teams.Teams,
    "members": members.Members,
    "submissions": submissions.Submissions,
    "live-systems": systems.OfferedSystems,
    "drives": systems.Drives,
    "responses": responses.Responses,
    "raters": raters.Raters,
    "studies": studies.Studies,
    "crowds": crowds.Crowds,
    "ratings": studies.Ratings,
    "appointments": judges.Appointments,
    "runs": runs.Runs,
    "verdicts": verdicts.Verdicts,
    "preferences": comparisons.Preferences,
    "tie-breaks": comparisons.TieBreaks,
    "releases": releases.Releases,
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
    path("inputs/", testsets.Inputs.as_view({"get": "retrieve"}), name="api-inputs"),
    path("scores/", releases.OwnScores.as_view({"get": "retrieve"}), name="api-scores"),
]

version1 = [
    path("", reference.reference, name="api-root"),
    path("docs/", reference.reference, name="api-docs"),
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    *site.urls,
    path("challenges/<slug:slug>/", include([*within.urls, *singles])),
    # Only with the closing slash, so that an address without one is still redirected.
    re_path(r"^[\s\S]*/$", reference.NoSuchRoute.as_view(), name="api-unknown"),
]
urlpatterns = [path("api/v1/", include(version1))]
