from django.urls import path

from scoring.exports import views

urlpatterns = [
    path("c/<slug:slug>/exports/", views.exports, name="exports"),
    path("c/<slug:slug>/exports/results.<slug:suffix>", views.download, name="export-download"),
]
