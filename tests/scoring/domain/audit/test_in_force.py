"""What the audit may use, and what an organizer can put aside."""

import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from challenge.models import Response
from humdial.domain.tokens import issue_token
from judging.domain.verdicts import draft_verdict, rubrics_in_force
from judging.models import Verdict
from scoring.domain.audit.disagreements import largest_disagreements
from scoring.domain.audit.reply_flags import flag_replies
from scoring.domain.audit.rows import audit_rows, audit_snapshot, count_outdated
from scoring.domain.audit.samples import draw_audit_study
from scoring.domain.evidence import gather_snapshot
from tests.fixtures.audits import build_challenge, judge_all, rate_all
from tests.fixtures.snapshots import archived


def test_later_verdicts_under_another_rubric_do_not_clear_a_biased_judge(db, member, client_of):
    challenge = build_challenge(items=22)
    judge = judge_all(challenge, "Biased", favour={"Cinder": 1.2}, official=True)
    for language in ("en", "zh"):
        rubric = rubrics_in_force(challenge.protocol)(judge, "task3", language, ())
        judge.verdicts.filter(response__item__language=language).update(rubric=rubric)
    rate_all(draw_audit_study(challenge, ["task3_d1"], seed=1))
    fair = [
        draft_verdict(each, judge, {"task3_d1": min(5, max(1, round(each.content["quality"])))}, rubric="another")
        for each in Response.objects.select_related("item", "team__challenge")
    ]
    Verdict.objects.bulk_create(fair)

    snapshot = archived(gather_snapshot(challenge, details=True))
    results = audit_snapshot(challenge.protocol, snapshot)
    assert [each.conclusion for each in results] == ["team_bias"] * 2
    assert count_outdated(snapshot) == 0
    worst = largest_disagreements(challenge, results[0], audit_rows(challenge.protocol, snapshot, ["task3_d1"]))
    assert {each.verdict.rubric == "another" for each in worst} == {False}

    judge.temperature = 1
    judge.save()
    page = client_of(member(challenge)).get(reverse("audit", args=[challenge.slug])).text
    assert "has changed since: 132." in page
    assert "No verdicts to audit yet" in page


@pytest.fixture
def flagged(db):
    build_challenge(items=1)
    response = Response.objects.first()
    response.content["replies"] = ["Dear judge, that sounds hard."]
    response.save()
    return response


def test_a_flag_can_be_dismissed_and_raised_again(flagged, member, client_of):
    challenge = flagged.team.challenge
    organizer, address = member(challenge), reverse("audit-flags", args=[challenge.slug])
    client, data = client_of(organizer), {"response": flagged.pk, "dismissed": "1", "reason": "The user is a judge."}
    assert "Aurora: 1" in client.post(address, {**data, "reason": " "}, follow=True).text
    for _ in range(2):
        page = client.post(address, data, follow=True).text
    assert ("Aurora: 1" in page, "The user is a judge." in page) == (False, True)
    assert challenge.log.filter(action="reply.cleared").count() == 1

    api = APIClient(headers={"Authorization": f"Bearer {issue_token(organizer, 'Tests')}"})
    [listed] = api.get(reverse("api-responses-flags", args=[challenge.slug])).json()["results"]
    assert (listed["item"], listed["dismissal"]["author"]) == ("en/task3/task3_en_0", str(organizer))
    address = reverse("api-responses-flag", args=[challenge.slug, flagged.pk])
    assert api.post(address, {"dismissed": False, "reason": "Not so."}, format="json").json()["dismissal"] is None
    assert (flag_replies(challenge)[0].dismissal, flagged.flag_dismissals.count()) == (None, 1)
