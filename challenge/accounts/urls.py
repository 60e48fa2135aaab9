from django.contrib.auth.views import LogoutView
from django.urls import path

urlpatterns = [
    path("sign-out/", LogoutView.as_view(next_page="/"), name="sign-out"),
]
