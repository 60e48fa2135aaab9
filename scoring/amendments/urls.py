from django.urls import path

from scoring.amendments import views

urlpatterns = [path("c/<slug:slug>/settings/protocol/edit/", views.edit_protocol, name="protocol-edit")]
