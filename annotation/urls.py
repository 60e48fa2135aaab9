from django.urls import URLPattern, URLResolver, include, path

from annotation.views import (
    clips,
    dashboard,
    exchange,
    flags,
    raters,
    rating,
    rating_requests,
    side_by_side,
    study_settings,
)
from annotation.views.crowds import organizer, participants

rater_patterns = [
    path("", raters.panel, name="raters"),
    path("hours.<str:suffix>", raters.hours, name="rater-hours"),
    path("join/", raters.join, name="raters-join"),
    path("share/", raters.share, name="raters-share"),
    path("hide-teams/", raters.set_hiding, name="hide-teams"),
    path("<int:rater_id>/", dashboard.rater_page, name="rater"),
    path("<int:rater_id>/link/", raters.renew_link, name="rater-link"),
    path("<int:rater_id>/revoke/", raters.revoke, name="rater-revoke"),
    path("<int:rater_id>/remove/", raters.remove, name="rater-remove"),
    path("<int:rater_id>/pause/", raters.pause, name="rater-pause"),
    path("<int:rater_id>/resume/", raters.resume, name="rater-resume"),
]
study_patterns = [
    path("", dashboard.dashboard, name="study"),
    path("agreement/", dashboard.agreement, name="study-agreement"),
    path("state/", study_settings.set_state, name="study-state"),
    path("settings/", study_settings.edit, name="study-settings"),
    path("crowd/", organizer.overview, name="study-crowd"),
    path("crowd/settings/", organizer.edit_terms, name="study-crowd-terms"),
    path("crowd/link/", organizer.renew_link, name="study-crowd-link"),
    path("crowd/pay.<str:suffix>", organizer.download_pay, name="study-crowd-pay"),
    path("crowd/paid/", organizer.mark_paid, name="study-crowd-paid"),
    path("disputed/", clips.disputed, name="study-disputed"),
    path("problems/", clips.problems, name="study-problems"),
    path("anchors/", clips.example_clips, name="study-anchors"),
    path("clips/<int:clip_id>/", clips.clip_page, name="study-clip"),
    path("clips/<int:clip_id>/audio/<slug:part>/", clips.audio, name="study-clip-audio"),
    path("clips/<int:clip_id>/decision/", clips.decide, name="study-clip-decision"),
    path("raters/<int:rater_id>/flags/", flags.decide, name="rater-flags"),
    path("exchange/", exchange.page, name="study-exchange"),
    path("exchange/kits/<int:job_id>/", exchange.download_kit, name="study-kit"),
    path("exchange/raters/<int:rater_id>/withdraw/", exchange.withdraw, name="study-kit-withdraw"),
]
challenge_patterns: list[URLPattern | URLResolver] = [
    # These are asked for most, so they come first. Their views must suit annotation/views/shortcut.py.
    path("rate/clips/<slug:token>/audio/<slug:part>/", rating_requests.sound, name="rate-sound"),
    path("rate/clips/<slug:token>/rating/", rating_requests.rating, name="rate-rating"),
    path("rate/clips/<slug:token>/problem/", rating_requests.problem, name="rate-problem"),
    path("raters/", include(rater_patterns)),
    path("studies/", dashboard.first_study, name="studies"),
    path("studies/new/", side_by_side.new, name="side-by-side-new"),
    path("studies/<int:study_id>/", include(study_patterns)),
    path("rate/", rating.rate, name="rate"),
    path("rate/headphones/", rating.headphone_sound, name="rate-headphones"),
    path("rate/clips/", rating_requests.clips, name="rate-clips"),
]
urlpatterns = [
    path("c/<slug:slug>/", include(challenge_patterns)),
    path("join/<slug:token>/", participants.join, name="crowd-join"),
]
