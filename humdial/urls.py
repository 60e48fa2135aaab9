from django.urls import include, path

from humdial.features import feature_modules

urlpatterns = [
    path("language/", include("django.conf.urls.i18n")),
    *(path("", include(module)) for module in feature_modules("urls")),
]
