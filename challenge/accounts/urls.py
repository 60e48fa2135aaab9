from django.contrib.auth.views import LogoutView
from django.urls import path

from challenge.accounts import member_views, views

urlpatterns = [
    path("sign-in/", views.SignInView.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("enter/<str:token>/", views.enter, name="enter"),
    path("welcome/<str:token>/", views.first_organizer, name="first-organizer"),
    path("account/", views.account, name="account"),
    path("c/<slug:slug>/members/", member_views.members, name="members"),
    path("c/<slug:slug>/members/<int:membership_id>/link/", member_views.renew_link, name="member-link"),
    path("c/<slug:slug>/members/<int:membership_id>/revoke/", member_views.revoke_link, name="member-revoke"),
    path("c/<slug:slug>/members/<int:membership_id>/remove/", member_views.remove, name="member-remove"),
]
