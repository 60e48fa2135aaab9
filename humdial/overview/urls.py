from django.urls import path

from humdial.overview import views

urlpatterns = [path("c/<slug:slug>/", views.overview, name="challenge-overview")]
