from django.urls import path

from humdial.health import views

urlpatterns = [
    path("health/", views.alive, name="health"),
    path("health/ready/", views.ready, name="health-ready"),
]
