from django.urls import include, path

from authoring.views import drafting, scripts

challenge_patterns = [
    path("", scripts.overview, name="scripts"),
    path("scripts/review/", scripts.review, name="scripts-review"),
    path("scripts/<int:script_id>/", scripts.edit, name="script"),
    path("scripts/spreadsheet/", scripts.spreadsheet, name="scripts-sheet"),
    path("scripts/lines.<str:suffix>", scripts.download, name="scripts-download"),
    path("scripts/draft/", drafting.plan, name="scripts-draft"),
    path("scripts/prompts/<str:language>/", drafting.prompts, name="scripts-prompts"),
    path("scripts/balance/", drafting.balance, name="scripts-balance"),
]
urlpatterns = [path("c/<slug:slug>/testset/build/", include(challenge_patterns))]
