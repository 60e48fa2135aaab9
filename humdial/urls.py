from django.urls import include, path

from humdial.views import health, overview, tokens

urlpatterns = [
    path("c/<slug:slug>/", overview.overview, name="challenge-overview"),
    path("account/tokens/", tokens.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", tokens.revoke, name="token-revoke"),
    path("health/", health.alive, name="health"),
    path("health/ready/", health.ready, name="health-ready"),
    path("language/", include("django.conf.urls.i18n")),
    path("", include("humdial.api.urls")),
    path("", include("challenge.urls")),
    path("", include("annotation.urls")),
    path("", include("judging.urls")),
    path("", include("driving.urls")),
    path("", include("scoring.urls")),
]
