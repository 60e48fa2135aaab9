import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from challenge.common.problems import InputError
from challenge.domain.challenges import create_challenge
from challenge.models import Response
from challenge.protocol import read_protocol_source
from humdial.domain.tokens import issue_token
from judging.domain.judges import make_official, simulated_judge
from judging.domain.verdicts import counting_verdicts, describe_overruling, overrule
from judging.domain.withdrawals import withdraw_verdict
from judging.models import Measurement, Verdict
from scoring.domain.evidence import gather_snapshot
from scoring.domain.results_cache import current_results
from tests.fixtures.audits import build_challenge
from tests.fixtures.forms import hidden_inputs
from tests.fixtures.scored import record_verdict


@pytest.fixture
def challenge(db):
    return build_challenge(items=1)


@pytest.fixture
def reply(challenge):
    return Response.objects.first()


@pytest.fixture
def judge_says(challenge, reply):
    judge = simulated_judge("Judge")
    make_official(challenge, judge)
    record_verdict(reply, judge, {"task3_d1": 4})
    return lambda score: record_verdict(reply, judge, {"task3_d1": score})


def rule(reply, score, reason="I listened."):
    return overrule(reply, {"task3_d1": score}, reason=reason, author=None)


def shown(reply):
    """Through the cache that pages use."""
    values = current_results(reply.team.challenge).results.items
    return next(each.value for each in values if each.dimension == "task3_d1" and each.value)


def test_after_a_withdrawal_the_reply_follows_the_judge_and_all_stays_on_record(challenge, reply, judge_says, member):
    first, second, author = rule(reply, 1), rule(reply, 2), member(challenge)
    assert shown(reply) == 2
    with pytest.raises(InputError, match="later overruling"):
        withdraw_verdict(first, reason="From an old page.", author=author)
    assert [withdraw_verdict(second, reason="Wrong item.", author=author) for _ in range(2)] == [2, 0]
    assert shown(reply) == 4
    judge_says(5)
    assert shown(reply) == 5
    verdicts = gather_snapshot(challenge, details=True).verdicts
    assert [each.status for each in verdicts] == ["scored", "withdrawn", "withdrawn", "scored"]
    assert {"reason": "Wrong item.", "author": str(author)}.items() <= verdicts[2].details["withdrawal"].items()


def test_overruling_back_sets_the_reply_free_even_if_it_is_sent_twice(reply, judge_says):
    rule(reply, 1)
    back = rule(reply, 4, "My mistake.")
    assert rule(reply, 4, "My mistake.") == back
    assert "follows the judge again" in str(describe_overruling(back))
    judge_says(3)
    assert shown(reply) == 3


def test_overruling_back_to_an_estimate_leaves_the_label_to_a_later_judge(db):
    challenge = create_challenge("Duplex", read_protocol_source("humdial-track2"))
    item = challenge.items.create(language="en", task="ask", key="1", content={})
    output = Response.objects.create(team=challenge.teams.create(name="A"), item=item, current=True)
    Measurement.objects.create(response=output, scorer="rules", values={"label": "C_RESPOND"})
    for label in ("C_RESUME", "C_RESPOND"):
        overrule(output, {"behaviour": label}, reason="I listened.", author=None)
    assert counting_verdicts(challenge) == {}


def test_confirming_the_judge_holds_and_the_leaderboard_says_so(challenge, reply, judge_says, member, client_of):
    assert "until the overruling is withdrawn" in str(describe_overruling(rule(reply, 4)))
    judge_says(3)
    assert shown(reply) == 4
    page = client_of(member(challenge)).get(reverse("leaderboard", args=[challenge.slug])).text
    assert "overruling and not the judge: 1" in page
    assert "TeleAI" in page
    assert "Raters: yours are other people" in page


def test_a_judges_own_verdict_and_a_blank_reason_are_refused(reply, judge_says):
    for verdict, reason in [(judge_says(2), "Why."), (rule(reply, 1), " ")]:
        with pytest.raises(InputError):
            withdraw_verdict(verdict, reason=reason, author=None)


def test_an_organizer_withdraws_in_the_browser_and_the_log_names_and_links_the_item(
    challenge, reply, judge_says, member, client_of
):
    address = reverse("verdict", args=[challenge.slug, rule(reply, 1).pk])
    data = {"withdraw": "1", "reason": "Wrong item.", "next": "//elsewhere.example/"}
    assert client_of(member(challenge, "auditor")).post(address, data).status_code == 403
    organizer = client_of(member(challenge))
    assert organizer.post(address, data).url == address
    assert (shown(reply), "Wrong item." in organizer.get(address).text) == (4, True)
    log = organizer.get(reverse("log", args=[challenge.slug])).text
    link = f'<a href="{reverse("response-evidence", args=[challenge.slug, reply.pk])}">'
    assert f"{link}Withdrew the overruling on en/task3/task3_en_0 of Aurora." in log
    assert f"{link}Overruled the verdict on en/task3/task3_en_0 of Aurora" in log


def test_a_form_opened_earlier_does_not_replace_an_overruling_unseen(challenge, reply, judge_says, member, client_of):
    client, address = client_of(member(challenge)), reverse("verdict", args=[challenge.slug, judge_says(4).pk])
    opened = hidden_inputs(client.get(address))
    rule(reply, 1)
    assert "Nothing was saved" in client.post(address, {**opened, "score-task3_d1": "5", "reason": "Mine."}).text
    assert shown(reply) == 1


def test_the_api_withdraws(challenge, reply, judge_says, member):
    api = APIClient(headers={"Authorization": f"Bearer {issue_token(member(challenge), 'Tests')}"})
    address = reverse("api-verdicts-withdraw", args=[challenge.slug, rule(reply, 1).pk])
    assert api.post(address, {"reason": "Wrong item."}, format="json").json()["withdrawal"]["reason"] == "Wrong item."
    listed = api.get(reverse("api-verdicts-list", args=[challenge.slug])).json()["results"]
    assert [bool(each["withdrawal"]) for each in listed] == [False, True]
    assert (shown(reply), Verdict.objects.count()) == (4, 2)
