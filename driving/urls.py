from django.urls import include, path

from driving.views import drives, systems

challenge_patterns = [
    path("systems/", systems.overview, name="systems"),
    path("systems/new/", systems.edit, name="system-add"),
    path("systems/<int:pk>/", systems.detail, name="system-detail"),
    path("systems/<int:pk>/settings/", systems.edit, name="system-settings"),
    path("systems/<int:pk>/remove/", systems.remove, name="system-remove"),
    path("systems/<int:pk>/test/", systems.test, name="system-test"),
    path("systems/<int:pk>/test/audio/", systems.test_audio, name="system-test-audio"),
    path("systems/drives/<int:drive_id>/", drives.detail, name="drive"),
]
urlpatterns = [path("c/<slug:slug>/", include(challenge_patterns))]
