from django.urls import path

from annotation.rating import endpoints, views

urlpatterns = [
    path("c/<slug:slug>/rate/", views.rate, name="rate"),
    path("c/<slug:slug>/rate/headphones/", views.headphone_sound, name="rate-headphones"),
    path("c/<slug:slug>/rate/clips/", endpoints.clips, name="rate-clips"),
    path("c/<slug:slug>/rate/clips/<slug:token>/rating/", endpoints.rating, name="rate-rating"),
    path("c/<slug:slug>/rate/clips/<slug:token>/problem/", endpoints.problem, name="rate-problem"),
    path("c/<slug:slug>/rate/clips/<slug:token>/audio/<slug:part>/", endpoints.sound, name="rate-sound"),
]
