from django.contrib.auth.views import LogoutView
from django.urls import include, path

from challenge.views import (
    accounts,
    announcements,
    audio,
    challenges,
    events,
    home,
    log,
    members,
    portal,
    registrations,
    rules,
    runs,
    submissions,
    teams,
    testsets,
    uploads,
)

challenge_patterns = [
    # The challenge and its members
    path("open/", home.open_challenge, name="challenge-open"),
    path("settings/", challenges.settings, name="settings"),
    path("settings/rules/", rules.requirements, name="rules"),
    path("settings/protocol/", challenges.protocol, name="protocol"),
    path("settings/protocol.toml", challenges.download_protocol, name="protocol-download"),
    path("log/", log.log, name="log"),
    path("members/", members.members, name="members"),
    path("members/<int:membership_id>/link/", members.renew_link, name="member-link"),
    path("members/<int:membership_id>/revoke/", members.revoke_link, name="member-revoke"),
    path("members/<int:membership_id>/remove/", members.remove, name="member-remove"),
    path("announcements/", announcements.announcements, name="announcements"),
    path("announcements/<int:announcement_id>/remove/", announcements.remove, name="announcement-remove"),
    # Its event
    path("settings/event/", events.join, name="event-join"),
    path("event/", events.event_settings, name="event"),
    path("event/teams/", events.entrants, name="entrants"),
    path("event/teams/<int:entrant_id>/", events.entrant_detail, name="entrant"),
    path("event/registrations/", registrations.registrations, name="registrations"),
    path("event/registrations/approve/", registrations.approve_teams, name="registrations-approve"),
    path("event/registrations/<int:registration_id>/", registrations.registration_detail, name="registration"),
    # The test set
    path("testset/", testsets.testset, name="testset"),
    path("testset/items/", testsets.items, name="testset-items"),
    path("testset/imports/<int:job_id>/", testsets.testset_import, name="testset-import"),
    path("testset/inputs/", portal.inputs, name="inputs"),
    path("testset/inputs.zip", portal.download_inputs, name="inputs-download"),
    path("testset/hold/", portal.hold_inputs, name="inputs-hold"),
    path("testset/check.toml", portal.download_protocol, name="check-protocol"),
    # Teams and their submissions
    path("teams/", teams.teams, name="teams"),
    path("teams/<int:team_id>/", teams.team_detail, name="team"),
    path("teams/<int:team_id>/details/", teams.team_details, name="team-details"),
    path("teams/<int:team_id>/departure/", rules.departure, name="team-departure"),
    path("teams/<int:team_id>/remove/", teams.remove, name="team-remove"),
    path("teams/<int:team_id>/replies/", submissions.replies, name="team-replies"),
    path("teams/submissions/<int:submission_id>/", submissions.submission_detail, name="submission"),
    path("teams/submissions/<int:submission_id>/count/", submissions.make_count, name="submission-count"),
    path("teams/submissions/<int:submission_id>/on-time/", submissions.pardon, name="submission-on-time"),
    # Runs
    path("runs/", runs.runs, name="runs"),
    path("runs/<int:run_id>/", runs.run_detail, name="run"),
    *(
        path(f"runs/<int:run_id>/{action}/", runs.steer_run, {"action": action}, name=f"run-{action}")
        for action in runs.ACTIONS
    ),
    path("runs/<int:run_id>/again/", runs.run_again, name="run-again"),
    # A team's own pages
    path("portal/", portal.portal, name="portal"),
    path("portal/withdraw/", rules.withdraw, name="portal-withdraw"),
    path("portal/announcements/", announcements.own_announcements, name="portal-announcements"),
    path("portal/submissions/<int:submission_id>/", portal.own_submission, name="portal-submission"),
    path("descriptions/<int:submission_id>/", portal.description, name="submission-description"),
    # Audio and uploads
    path("audio/items/<int:item_id>/<str:role>/", audio.item_audio, name="item-audio"),
    path("audio/responses/<int:response_id>/<str:role>/", audio.response_audio, name="response-audio"),
    path("uploads/", uploads.begin, name="upload-begin"),
    path("uploads/<uuid:upload_id>/", uploads.append, name="upload"),
]
urlpatterns = [
    path("sign-in/", accounts.SignInView.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("enter/<str:token>/", accounts.enter, name="enter"),
    path("welcome/<str:token>/", accounts.first_organizer, name="first-organizer"),
    path("account/", accounts.account, name="account"),
    path("", home.home, name="home"),
    path("new/", challenges.create, name="challenge-create"),
    path("e/<slug:event_slug>/sign-up/", registrations.sign_up_team, name="event-sign-up"),
    path("c/<slug:slug>/", include(challenge_patterns)),
]
