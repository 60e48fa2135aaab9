from django.urls import path

from scoring.releases import audience_views, views

urlpatterns = [
    path("c/<slug:slug>/releases/", views.releases, name="releases"),
    path("c/<slug:slug>/releases/freezing/<int:job_id>/", views.freezing, name="release-freezing"),
    path("c/<slug:slug>/releases/<int:number>/", views.release, name="release"),
    path("c/<slug:slug>/releases/<int:number>/archive.zip", views.archive, name="release-archive"),
    path("c/<slug:slug>/releases/<int:number>/verification/", views.verification, name="release-verification"),
    path("c/<slug:slug>/releases/<int:number>/results.<slug:suffix>", views.download, name="release-download"),
    path("c/<slug:slug>/scores/", audience_views.team_results, name="team-results"),
    path("c/<slug:slug>/scores/feedback.html", audience_views.team_report, name="team-report"),
    path("public/<slug:slug>/", audience_views.public_leaderboard, name="public-leaderboard"),
    path("public/<slug:slug>/<int:number>/", audience_views.public_leaderboard, name="public-release"),
    path("public/<slug:slug>/<int:number>/archive.zip", audience_views.public_archive, name="public-archive"),
]
