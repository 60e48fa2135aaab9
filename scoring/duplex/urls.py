from django.urls import path

from scoring.duplex.pages import views as pages
from scoring.duplex.timeline import views as timeline

urlpatterns = [
    path("c/<slug:slug>/duplex/", pages.scenarios, name="duplex-scenarios"),
    path("c/<slug:slug>/duplex/latency/", pages.latency, name="duplex-latency"),
    path("c/<slug:slug>/duplex/items/", pages.items, name="duplex-items"),
    path("c/<slug:slug>/duplex/review/", pages.review, name="duplex-review"),
    path("c/<slug:slug>/duplex/profile/", pages.profile, name="duplex-profile"),
    path("c/<slug:slug>/duplex/anchors/", pages.anchors, name="duplex-anchors"),
    path("c/<slug:slug>/duplex/timeline/<int:response_id>/", timeline.timeline, name="duplex-timeline"),
    path("c/<slug:slug>/duplex/timeline/<int:response_id>/audio/<str:run>/", timeline.audio, name="duplex-audio"),
]
