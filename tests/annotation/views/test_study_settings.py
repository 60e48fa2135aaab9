import pytest
from django.urls import reverse

from annotation.models import Study
from tests.fixtures.studies import make_study


@pytest.mark.parametrize("stale", ["open", "paused"])
def test_only_the_button_that_says_so_reopens_a_closed_study(db, member, client_of, stale):
    study = make_study(teams=1, items=1, state=Study.State.CLOSED)
    client, url = client_of(member(study.challenge)), reverse("study-state", args=[study.challenge.slug, study.pk])
    page = client.post(url, {"state": stale}, follow=True)
    assert [message.level_tag for message in page.context["messages"]] == ["error"]
    assert Study.objects.get().state == Study.State.CLOSED

    assert 'name="state" value="reopen"' in page.text
    client.post(url, {"state": "reopen"})
    assert Study.objects.get().state == Study.State.OPEN
