from django.urls import path

from judging.measuring import views

urlpatterns = [
    path("transcriber/", views.transcriber_settings, name="transcriber"),
    path("c/<slug:slug>/transcripts/", views.transcripts, name="transcripts"),
]
