from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.i18n import set_language

urlpatterns = [
    path("sign-out/", LogoutView.as_view(next_page="/"), name="sign-out"),
    path("language/", set_language, name="set-language"),
]
