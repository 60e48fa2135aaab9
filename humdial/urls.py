from django.urls import include, path

from humdial.views import event_page, health, overview, tokens

urlpatterns = [
    path("c/<slug:slug>/", overview.overview, name="challenge-overview"),
    path("e/<slug:event_slug>/", event_page.event_page, name="event-page"),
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
    path("", include("authoring.urls")),
    path("", include("scoring.urls")),
]
