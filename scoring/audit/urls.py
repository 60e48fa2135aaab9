from django.urls import path

from scoring.audit import views

urlpatterns = [
    path("c/<slug:slug>/audit/", views.overview, name="audit"),
    path("c/<slug:slug>/audit/sample/", views.sample, name="audit-sample"),
    path("c/<slug:slug>/audit/rankings/", views.rankings, name="audit-rankings"),
    path("c/<slug:slug>/audit/judges/", views.judges, name="audit-judges"),
    path("c/<slug:slug>/audit/flags/", views.flags, name="audit-flags"),
    path("c/<slug:slug>/audit/<int:judge>/<str:dimension>/<str:language>/", views.detail, name="audit-detail"),
]
