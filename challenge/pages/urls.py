from django.urls import path

from challenge.pages import home

urlpatterns = [
    path("", home.home, name="home"),
    path("c/<slug:slug>/open/", home.open_challenge, name="challenge-open"),
]
