from django.urls import path

from challenge.audio import views

urlpatterns = [
    path("c/<slug:slug>/audio/items/<int:item_id>/<str:role>/", views.item_audio, name="item-audio"),
    path("c/<slug:slug>/audio/responses/<int:response_id>/<str:role>/", views.response_audio, name="response-audio"),
]
