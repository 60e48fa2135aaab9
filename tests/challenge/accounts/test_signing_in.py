from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from challenge.accounts import first_organizer, throttling
from challenge.accounts.links import issue_administrator_link, issue_link
from challenge.domain.teams import add_team
from challenge.models import SignInAttempt, User
from humdial.domain.tokens import find_token, issue_token

PASSWORD = "correct horse battery"
ACCOUNT = {"name": "Ada", "username": "ada", "new_password": PASSWORD, "repeated_password": PASSWORD}


def sign_in(password, username="administrator", address="10.0.0.1", **extra):
    return Client().post(reverse("sign-in"), {"username": username, "password": password, **extra}, REMOTE_ADDR=address)


def test_a_password_signs_in_and_never_redirects_off_the_site(administrator):
    assert sign_in(PASSWORD, next="https://elsewhere.example/").url == reverse("home")


def test_after_five_wrong_passwords_even_the_right_one_must_wait(administrator):
    assert [sign_in("wrong").status_code for _ in range(5)] == [200] * 5
    assert sign_in(PASSWORD).status_code == 429
    assert sign_in(PASSWORD, address="10.0.0.2").status_code == 302
    SignInAttempt.objects.update(created_at=timezone.now() - throttling.WINDOW)
    assert sign_in(PASSWORD).status_code == 302


def test_guesses_count_over_addresses_and_over_accounts(db):
    assert sum(throttling.admit_attempt("Ada", f"10.0.0.{n}") for n in range(60)) == throttling.TRIES_FOR_ACCOUNT
    assert sum(throttling.admit_attempt(f"user{n}", "10.1.0.1") for n in range(60)) == throttling.TRIES_FOR_ADDRESS


def test_the_first_organizers_link_works_once(db):
    path, client = first_organizer.first_organizer_path(), Client()
    assert client.post(path, ACCOUNT).url == reverse("home")
    assert "New challenge" in client.get(reverse("home")).text
    assert Client().post(path, {**ACCOUNT, "username": "eve"}).status_code == 403
    assert list(User.objects.values_list("username", "is_superuser")) == [("ada", True)]
    assert first_organizer.first_organizer_path() is None


def test_the_first_organizers_link_cannot_be_made_up_and_expires(db, monkeypatch):
    assert Client().post(reverse("first-organizer", args=["first.0.0"]), ACCOUNT).status_code == 403
    monkeypatch.setattr(first_organizer, "LIFETIME", timedelta(seconds=-1))
    assert Client().post(first_organizer.first_organizer_path(), ACCOUNT).status_code == 403


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"repeated_password": "another one entirely"}, "differ"), ({"new_password": "short"}, "too short")],
)
def test_a_poor_password_makes_no_account(db, change, complaint):
    assert complaint in Client().post(first_organizer.first_organizer_path(), ACCOUNT | change).text
    assert not User.objects.exists()


def test_changing_a_password_takes_the_old_one_and_ends_other_sessions(administrator, client_of):
    here, elsewhere = client_of(administrator), client_of(administrator)
    assert "not your current" in here.post(reverse("account"), {**ACCOUNT, "current_password": "guess"}).text
    here.post(reverse("account"), {**ACCOUNT, "current_password": PASSWORD})
    assert [client.get(reverse("home")).status_code for client in (here, elsewhere)] == [200, 302]


def test_a_link_replaces_a_forgotten_password(administrator):
    client = Client()
    client.get(issue_administrator_link(administrator))
    client.post(reverse("account"), ACCOUNT)
    assert sign_in(PASSWORD, "ada").status_code == 302


def test_a_team_member_cannot_outlast_their_link_with_a_password(challenge, member, client_of):
    user = member(challenge, "team", team=add_team(challenge, "Aurora"))
    assert client_of(user).post(reverse("account"), ACCOUNT).status_code == 403


def test_teams_are_offered_api_tokens_and_raters_are_not(challenge, member, client_of):
    users = [member(challenge, "team", team=add_team(challenge, "Aurora")), member(challenge, "rater")]
    assert [reverse("tokens") in client_of(user).get(reverse("account")).text for user in users] == [True, False]


def signed_in_as(username, password=PASSWORD):
    response = sign_in(password, username)
    return response.wsgi_request.user.username if response.status_code == 302 else None


def test_a_username_is_the_same_in_any_case_and_width(db):
    User.objects.create_user("Ötto@lab.org", password=PASSWORD)
    assert {signed_in_as(name) for name in ("ötto@lab.org", "ÖTTO@Lab.org", " Öｔｔｏ@lab.org ")} == {"Ötto@lab.org"}
    taken = Client().post(first_organizer.first_organizer_path(), ACCOUNT | {"username": "ötto@LAB.org"})
    assert "has this username already" in taken.text


@pytest.fixture
def namesakes(db):
    return [User.objects.create_user(name, password=PASSWORD) for name in ("Otto@lab.org", "otto@lab.org")]


def test_between_two_older_accounts_only_the_exact_spelling_chooses(namesakes, client_of):
    names = ["Otto@lab.org", "otto@lab.org"]
    assert [signed_in_as(name) for name in [*names, "OTTO@lab.org"]] == [*names, None]
    assert "otto@lab.org" not in sign_in(PASSWORD, "OTTO@lab.org").text
    kept = {**ACCOUNT, "username": "Otto@lab.org", "current_password": PASSWORD}
    assert client_of(namesakes[0]).post(reverse("account"), kept).status_code == 302


def test_guesses_count_in_any_spelling_and_a_namesakes_sign_in_excuses_none(namesakes, administrator):
    for name in ["Administrator", "ADMINISTRATOR", "ａdministrator", "administratoR", "administrator"]:
        sign_in("wrong", name)
        sign_in("wrong", "Otto@lab.org")
    assert [sign_in(PASSWORD, name).status_code for name in ("otto@lab.org", "Otto@lab.org")] == [302, 429]
    assert sign_in(PASSWORD).status_code == 429


def test_a_new_password_ends_links_and_tokens_and_is_asked_for_from_then_on(challenge, member):
    user, here = member(challenge), Client()
    paths = [issue_link(user.memberships.get(), by=None), issue_administrator_link(user)]
    here.get(paths[0])
    token = issue_token(user, "Script")
    assert here.post(reverse("account"), ACCOUNT).status_code == 302
    assert [Client().get(path).status_code for path in paths] == [403, 403]
    assert find_token(token) is None
    assert "current_password" in here.get(reverse("account")).context["form"].fields


def test_a_new_password_ends_the_tokens_of_an_account_that_has_no_link(administrator, client_of):
    token = issue_token(administrator, "Script")
    client_of(administrator).post(reverse("account"), {**ACCOUNT, "current_password": PASSWORD})
    assert find_token(token) is None
