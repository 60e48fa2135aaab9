from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from challenge.accounts import throttling
from challenge.accounts.links import DEFAULT_DAYS, MAX_DAYS
from challenge.accounts.members import set_password
from challenge.accounts.usernames import find_user_discreetly, is_username_taken
from challenge.common.names import NAME_CHARACTERS
from challenge.models import Challenge, Role, Team, User


class SignInForm(AuthenticationForm):
    throttled = False

    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username")
        if not username or not self.cleaned_data.get("password") or self.request is None:
            return self.cleaned_data
        address = self.request.META.get("REMOTE_ADDR", "")
        if user := find_user_discreetly(username):
            username = self.cleaned_data["username"] = user.username
        # Two older accounts may have one name, and a sign-in to one must not excuse guesses at the other.
        account = f"account {user.pk}" if user else f"unknown {username}"
        if not throttling.admit_attempt(account, address):
            self.throttled = True
            raise forms.ValidationError(_("Too many wrong passwords. Wait 15 minutes, or use your personal link."))
        cleaned = super().clean()
        throttling.forget_attempts(account, address)
        return cleaned

    def get_invalid_login_error(self) -> forms.ValidationError:
        return forms.ValidationError(_("The username or the password is wrong."))


def password_input(kind: str) -> forms.PasswordInput:
    return forms.PasswordInput(attrs={"autocomplete": kind})


class PasswordForm(forms.ModelForm):
    """Chooses a username and a password."""

    current_password = forms.CharField(
        label=_("Current password"), strip=False, widget=password_input("current-password")
    )
    new_password = forms.CharField(
        label=_("New password"),
        help_text=_("At least 10 characters."),
        strip=False,
        widget=password_input("new-password"),
    )
    repeated_password = forms.CharField(
        label=_("Repeat the password"), strip=False, widget=password_input("new-password")
    )

    class Meta:
        model = User
        fields = ["name", "username"]
        field_classes = {"username": UsernameField}
        labels = {"name": _("Your name")}
        help_texts = {"username": _("What you sign in with. An email address will do.")}

    def __init__(self, *args: Any, ask_current: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["name"].required = True
        if not ask_current:
            del self.fields["current_password"]

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if is_username_taken(username, self.instance):
            raise forms.ValidationError(_("Somebody has this username already."))
        return username

    def clean_current_password(self) -> None:
        if not self.instance.check_password(self.cleaned_data["current_password"]):
            raise forms.ValidationError(_("This is not your current password."))

    def clean_new_password(self) -> str:
        password: str = self.cleaned_data["new_password"]
        validate_password(password)
        return password

    def clean_repeated_password(self) -> None:
        if self.cleaned_data["repeated_password"] != self.data.get("new_password"):
            raise forms.ValidationError(_("The two passwords differ."))

    def save(self, commit: bool = True) -> User:
        user: User = self.instance
        set_password(user, self.cleaned_data["new_password"])
        return user


class LinkForm(forms.Form):
    days = forms.IntegerField(label=_("Days the link lasts"), min_value=1, max_value=MAX_DAYS, required=False)


class MemberForm(forms.Form):
    name = forms.CharField(label=pgettext_lazy("of a person", "Name"), max_length=NAME_CHARACTERS)
    email = forms.EmailField(label=_("Email"), required=False, max_length=254)
    role = forms.ChoiceField(
        label=_("Role"), choices=[(role.value, role.label) for role in (Role.TEAM, Role.ORGANIZER, Role.AUDITOR)]
    )
    team = forms.ModelChoiceField(
        label=_("Team"), queryset=Team.objects.none(), required=False, empty_label=_("No team")
    )
    days = forms.IntegerField(label=_("Days the link lasts"), min_value=1, max_value=MAX_DAYS, initial=DEFAULT_DAYS)
    has_account = forms.BooleanField(
        label=_("They already sign in with a password, and the name above is their username"), required=False
    )

    def __init__(self, *args: Any, challenge: Challenge, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["team"].queryset = challenge.teams.order_by("name")  # type: ignore[attr-defined]
