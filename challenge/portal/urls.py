from django.urls import path

from challenge.portal import views

urlpatterns = [
    path("c/<slug:slug>/portal/", views.portal, name="portal"),
    path("c/<slug:slug>/portal/submissions/<int:submission_id>/", views.own_submission, name="portal-submission"),
    path("c/<slug:slug>/testset/inputs/", views.inputs, name="inputs"),
    path("c/<slug:slug>/testset/inputs.zip", views.download_inputs, name="inputs-download"),
    path("c/<slug:slug>/testset/check.toml", views.download_protocol, name="check-protocol"),
    path("c/<slug:slug>/descriptions/<int:submission_id>/", views.description, name="submission-description"),
]
