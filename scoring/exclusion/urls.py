from django.urls import path

from scoring.exclusion import views

urlpatterns = [path("c/<slug:slug>/raters/<int:rater_id>/exclusion/", views.exclusion, name="rater-exclusion")]
