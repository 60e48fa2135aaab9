from django.urls import include, path

from challenge.pages import challenge_views, home, log_views, run_views, submission_views, team_views, testset_views

in_challenge = [
    path("open/", home.open_challenge, name="challenge-open"),
    path("settings/", challenge_views.settings, name="settings"),
    path("settings/protocol/", challenge_views.protocol, name="protocol"),
    path("settings/protocol.toml", challenge_views.download_protocol, name="protocol-download"),
    path("testset/", testset_views.testset, name="testset"),
    path("testset/items/", testset_views.items, name="testset-items"),
    path("testset/imports/<int:job_id>/", testset_views.testset_import, name="testset-import"),
    path("teams/", team_views.teams, name="teams"),
    path("teams/shortlist/", team_views.shortlist, name="shortlist"),
    path("teams/<int:team_id>/", team_views.team_detail, name="team"),
    path("teams/<int:team_id>/details/", team_views.team_details, name="team-details"),
    path("teams/<int:team_id>/remove/", team_views.remove, name="team-remove"),
    path("teams/<int:team_id>/replies/", submission_views.replies, name="team-replies"),
    path("teams/submissions/<int:submission_id>/", submission_views.submission_detail, name="submission"),
    path("teams/submissions/<int:submission_id>/count/", submission_views.make_count, name="submission-count"),
    path("teams/submissions/<int:submission_id>/on-time/", submission_views.pardon, name="submission-on-time"),
    path("runs/", run_views.runs, name="runs"),
    path("runs/<int:run_id>/", run_views.run_detail, name="run"),
    *(
        path(f"runs/<int:run_id>/{action}/", run_views.steer_run, {"action": action}, name=f"run-{action}")
        for action in run_views.ACTIONS
    ),
    path("runs/<int:run_id>/again/", run_views.run_again, name="run-again"),
    path("log/", log_views.log, name="log"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("new/", challenge_views.create, name="challenge-create"),
    path("c/<slug:slug>/", include(in_challenge)),
]
