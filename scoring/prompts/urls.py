from django.urls import path

from scoring.prompts import views

urlpatterns = [path("c/<slug:slug>/judge/prompts/supply/", views.supply_prompt, name="judge-prompts-supply")]
