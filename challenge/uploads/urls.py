from django.urls import path

from challenge.uploads import views

urlpatterns = [
    path("c/<slug:slug>/uploads/", views.begin, name="upload-begin"),
    path("c/<slug:slug>/uploads/<uuid:upload_id>/", views.append, name="upload"),
]
