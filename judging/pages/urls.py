from django.urls import path

from judging.pages import judges, verdicts

urlpatterns = [
    path("c/<slug:slug>/judge/", judges.overview, name="judge"),
    path("c/<slug:slug>/judge/run/", judges.run, name="judge-run"),
    path("c/<slug:slug>/judge/prompts/", judges.prompts, name="judge-prompts"),
    path("c/<slug:slug>/judge/new/", judges.edit, name="judge-add"),
    path("c/<slug:slug>/judge/<int:pk>/", judges.detail, name="judge-detail"),
    path("c/<slug:slug>/judge/<int:pk>/settings/", judges.edit, name="judge-settings"),
    path("c/<slug:slug>/judge/<int:pk>/remove/", judges.remove, name="judge-remove"),
    path("c/<slug:slug>/judge/<int:pk>/test/", judges.trial, name="judge-test"),
    path("c/<slug:slug>/judge/<int:pk>/official/", judges.appoint, name="judge-official"),
    path("c/<slug:slug>/judge/<int:pk>/compare/", judges.compare, name="judge-compare"),
    path("c/<slug:slug>/judge/verdicts/", verdicts.verdict_list, name="verdicts"),
    path("c/<slug:slug>/judge/verdicts/import/", verdicts.upload, name="verdicts-import"),
    path("c/<slug:slug>/judge/verdicts/<int:pk>/", verdicts.detail, name="verdict"),
]
