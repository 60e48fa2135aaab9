from django.urls import include, path

from scoring.leaderboard import drilling, questioning, views

leaderboard = [
    path("", views.leaderboard, name="leaderboard"),
    path("uncertainty/", questioning.uncertainty, name="leaderboard-uncertainty"),
    path("sensitivity/", questioning.sensitivity, name="leaderboard-sensitivity"),
    path("planner/", questioning.planner, name="leaderboard-planner"),
    path("teams/<int:team_id>/", drilling.team_scores, name="leaderboard-team"),
    path("teams/<int:team_id>/items/", drilling.team_items, name="leaderboard-items"),
    path("responses/<int:response_id>/", drilling.response_evidence, name="response-evidence"),
    path("responses/<int:response_id>/language/", drilling.rule_language, name="response-language"),
]

urlpatterns = [
    path("c/<slug:slug>/leaderboard/", include(leaderboard)),
    path("published/2026/", views.published_2026, name="published-2026"),
]
