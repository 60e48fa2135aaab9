from django.urls import include, path

from authoring.views import scripts

challenge_patterns = [
    path("", scripts.overview, name="scripts"),
]
urlpatterns = [path("c/<slug:slug>/testset/build/", include(challenge_patterns))]
