from django.urls import include, path

from judging.views import judges, transcripts, verdicts

challenge_patterns = [
    path("transcripts/", transcripts.transcripts, name="transcripts"),
    path("judge/", judges.overview, name="judge"),
    path("judge/run/", judges.run, name="judge-run"),
    path("judge/prompts/", judges.prompts, name="judge-prompts"),
    path("judge/new/", judges.edit, name="judge-add"),
    path("judge/<int:pk>/", judges.detail, name="judge-detail"),
    path("judge/<int:pk>/settings/", judges.edit, name="judge-settings"),
    path("judge/<int:pk>/remove/", judges.remove, name="judge-remove"),
    path("judge/<int:pk>/test/", judges.trial, name="judge-test"),
    path("judge/<int:pk>/official/", judges.appoint, name="judge-official"),
    path("judge/<int:pk>/compare/", judges.compare, name="judge-compare"),
    path("judge/verdicts/", verdicts.verdict_list, name="verdicts"),
    path("judge/verdicts/import/", verdicts.upload, name="verdicts-import"),
    path("judge/verdicts/<int:pk>/", verdicts.detail, name="verdict"),
]
urlpatterns = [
    path("transcriber/", transcripts.transcriber_settings, name="transcriber"),
    path("c/<slug:slug>/", include(challenge_patterns)),
]
