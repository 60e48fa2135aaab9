import pytest
from django.test import Client
from django.urls import reverse

from challenge.accounts.links import issue_link, revoke_links
from challenge.accounts.members import add_member, remove_member, set_password
from challenge.common.problems import InputError
from tests.fixtures.forms import hidden_inputs


@pytest.fixture
def invite(challenge):
    """An organizer who has only a link, and a browser in which they have opened it."""

    def make(name, by=None):
        membership, browser = add_member(challenge, name, "organizer", by=by), Client()
        browser.get(issue_link(membership, by=by))
        return membership, browser

    return make


def press(browser, button, membership, **data):
    return browser.post(reverse(f"member-{button}", args=[membership.challenge.slug, membership.pk]), data, follow=True)


def test_an_organizer_revokes_their_own_link_only_once_they_have_a_password(invite):
    ann, browser = invite("Ann")
    assert "your only way to sign in" in press(browser, "revoke", ann).text
    assert ann.links.get().state == "valid"
    ann.user.set_password("correct horse battery")
    ann.user.save()
    revoke_links(ann, by=ann.user)
    assert ann.links.get().state == "revoked"


def test_removing_the_organizer_who_made_ones_link_does_not_shut_one_out(challenge, invite):
    ann, _ = invite("Ann")
    bo, browser = invite("Bo", by=ann.user)
    assert "your only way to sign in" in press(browser, "remove", ann).text
    assert challenge.memberships.count() == 2
    set_password(bo.user, "correct horse battery")
    remove_member(ann, by=bo.user)
    assert challenge.memberships.get() == bo


@pytest.mark.parametrize("shut_out", [remove_member, revoke_links])
def test_two_organizers_cannot_shut_each_other_out_but_an_administrator_can(invite, administrator, shut_out):
    """The second request was let in before the first one ended."""
    (ann, _), (bo, _) = invite("Ann"), invite("Bo")
    shut_out(bo, by=ann.user)
    with pytest.raises(InputError, match="no organizer who can sign in"):
        shut_out(ann, by=bo.user)
    shut_out(ann.user.memberships.get(), by=administrator)


def test_replacing_ones_own_link_survives_an_answer_that_is_lost(challenge, invite):
    ann, browser = invite("Ann")
    form = hidden_inputs(browser.get(reverse("members", args=[challenge.slug])))
    cookie = browser.cookies["sessionid"].value
    shown = press(browser, "link", ann, **form).context["url"]
    browser.cookies["sessionid"] = cookie
    assert press(browser, "link", ann, **form).context["url"] == shown
