import re

from django.test import Client
from django.urls import reverse

from challenge.accounts.links import find_link
from challenge.models import User


def paths(result):
    return re.findall(r"/enter/[^/]+/", result.stdout)


def landing(path):
    return Client().get(path).headers.get("Location")


def test_each_role_gets_a_link_to_its_own_page(track1, humdial):
    options = {
        "rate": ["--language", "zh"],
        "portal": ["--team", "aurora"],
        "challenge-overview": ["--role", "auditor"],
    }
    for route, given in options.items():
        (path,) = paths(humdial("invite", track1.slug, "王芳", *given))
        assert landing(path) == reverse(route, args=[track1.slug])


def test_raters_come_from_a_list_all_or_none(track1, humdial, tmp_path):
    table = tmp_path / "raters.csv"
    table.write_bytes("name,language\r\n王芳,zh\r\nAda,klingon\r\n".encode("gbk"))
    assert "raters.csv:3" in humdial("invite", track1.slug, "--list", table).stderr
    assert not track1.raters.exists()
    table.write_bytes("name,language\r\n王芳,zh\r\nAda,en\r\n".encode("gbk"))
    assert len(paths(humdial("invite", track1.slug, "--list", table))) == 2
    assert list(track1.raters.values_list("name", "language")) == [("王芳", "zh"), ("Ada", "en")]


def test_a_link_is_replaced_only_on_request_and_can_be_revoked(track1, humdial):
    ada = ["invite", track1.slug, "Ada", "--role", "organizer"]
    (first,) = paths(humdial(*ada))
    assert "--renew" in humdial(*ada).stderr
    assert landing(first)
    (second,) = paths(humdial(*ada, "--renew"))
    assert (landing(first), bool(landing(second))) == (None, True)
    humdial(*ada, "--revoke")
    assert landing(second) is None


def test_an_administrator_is_made_or_let_back_in_but_nobody_is_promoted(track1, member, humdial):
    humdial("invite", "--administrator", "root")
    assert landing(*paths(humdial("invite", "--administrator", "root"))) == reverse("home")
    assert humdial("invite", "--administrator", member(track1).username).exit_code == 1
    assert [user.username for user in User.objects.filter(is_superuser=True)] == ["root"]


def test_a_language_after_a_name_is_read_or_refused(track1, humdial):
    assert "could be a name or a language" in humdial("invite", track1.slug, "Ann", "en", "--language", "zh").stderr
    humdial("invite", track1.slug, "Ann Lee en", "Lee, Bo", "Li En, zh", "--language", "zh")
    assert list(track1.raters.values_list("name", "language")) == [
        ("Ann Lee", "en"),
        ("Lee, Bo", "zh"),
        ("Li En", "zh"),
    ]


def test_names_match_in_any_case_or_width_but_never_by_a_guess(track1, humdial):
    for name in ("Émile", "星火(A)", "星火（A）"):
        track1.raters.create(name=name, language="zh")
    assert len(paths(humdial("invite", track1.slug, "éMILE", "星火（A）", "--renew"))) == 2
    assert list(track1.raters.exclude(user=None).values_list("name", flat=True)) == ["Émile", "星火（A）"]
    assert "could mean any of" in humdial("invite", track1.slug, "星火(a)", "--renew").stderr


def test_an_administrators_link_lasts_a_day_or_as_asked(db, humdial):
    for options, days in [([], 1), (["--days", "5"], 5)]:
        link = find_link(*paths(humdial("invite", "--administrator", "root", *options)))
        assert round((link.expires_at - link.created_at).total_seconds() / 86400) == days
