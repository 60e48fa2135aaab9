import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from challenge.common.problems import InputError
from challenge.domain.team_inputs import known_names
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Response
from challenge.models.log import name_item
from judging.domain.verdicts import counting_verdicts
from judging.domain.withdrawals import withdraw_verdict
from judging.models import Measurement
from scoring.domain.appeals.decisions import answer_appeal, judge_again, judged_scores, overrule_on_appeal
from scoring.domain.appeals.filing import file_appeal, set_appeal_window
from scoring.domain.errata.changes import undo_erratum
from scoring.domain.errata.corrections import correct_item
from scoring.domain.releases.appeal_outcomes import list_outcomes
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release, released_feedback
from scoring.domain.releases.stored import verify_release
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.releases import files_of

ITEM = "en/task3/task3_3_en_0001_0001"


def release(challenge, audience="teams"):
    set_appeal_window(challenge, timezone.now() + timedelta(days=1), 2)
    frozen = freeze_release(challenge, accept_unscored="A test.")
    publish_release(frozen, audience)
    return frozen


def test_an_overruling_reaches_the_team_and_the_release_without_private_words(scored, member, client_of, client):
    release(scored)
    team, rival = scored.teams.all()[:2]
    own, other = (client_of(member(scored, "team", team=each)) for each in (team, rival))
    organizer, url = client_of(member(scored)), reverse("api-appeals-list", args=[scored.slug])
    for _ in range(2):
        assert own.post(url, {"item": ITEM, "text": "Secret plea"}, "application/json").json()["number"] == 1
    assert (other.get(url).json()["results"], other.get(f"{url}1/").status_code) == ([], 404)
    assert "Secret plea" not in other.get(reverse("team-appeals", args=[scored.slug])).text
    assert "Appeals that await a decision: 1" in organizer.get(reverse("releases", args=[scored.slug])).text
    freezing = organizer.post(reverse("api-releases-list", args=[scored.slug]), {}, "application/json").json()
    run_due_jobs()
    [warning] = organizer.get(reverse("api-jobs-detail", args=[scored.slug, freezing["id"]])).json()["problems"]
    assert (warning["severity"], "await a decision: 1" in warning["message"]) == ("warning", True)

    response = scored.appeals.get().response
    before = judged_scores(response)
    scores = {"task3_d1": 1 if before["task3_d1"] != 1 else 2}
    assert (
        organizer.post(f"{url}1/overrule/", {"answer": "No", "scores": before}, "application/json").status_code == 400
    )
    organizer.post(f"{url}1/overrule/", {"answer": "Secret answer", "scores": scores}, "application/json")
    assert judged_scores(response) == before | scores
    seen = own.get(f"{url}1/").json()
    assert (seen["state"], seen["answer"], seen["response"]) == ("overruled", "Secret answer", None)
    assert organizer.post(f"{url}1/answer/", {"answer": "Again"}, "application/json").status_code == 400

    frozen = release(scored, "public")
    files, page = files_of(frozen), client.get(reverse("public-leaderboard", args=[scored.slug])).text
    [outcome] = json.loads(files["appeals.json"])
    assert (outcome["item"], outcome["after"], outcome["superseded"]) == (ITEM, before | scores, False)
    assert "A score changed" in page
    assert "Secret" not in page + "".join(files.values())
    assert verify_release(frozen).intact
    withdraw_verdict(response.verdicts.last(), reason="Second thoughts", author=None)
    assert list_outcomes(scored)[0]["superseded"]


@pytest.mark.postgresql
def test_the_judge_is_really_asked_once_more_and_that_verdict_lasts(one_reply, stand_in, run_judge):
    team, challenge = one_reply.team, one_reply.team.challenge
    run_judge(challenge)
    release(challenge)
    appeal = file_appeal(team, name_item(one_reply.item), "Secret plea")
    judge_again(appeal, "We will ask.")
    run_due_jobs()
    appeal.refresh_from_db()
    first, second = one_reply.verdicts.all()
    assert (appeal.state, second.cached, second.prompt) == ("rejudged", False, first.prompt)
    assert counting_verdicts(challenge)[one_reply.pk].id == second.pk

    # A new measurement makes the next run copy from the cache, which must not bring the first verdict back.
    one_reply.verdicts.filter(pk=second.pk).update(comment="the second")
    Measurement.objects.create(response=one_reply, scorer="any", values={}, current=False)
    run_judge(challenge)
    assert [(each.cached, each.comment) for each in one_reply.verdicts.all()[2:]] == [(True, "the second")]

    release(challenge)
    again = file_appeal(team, name_item(one_reply.item), "Once more")
    with pytest.raises(InputError, match="only once"):
        judge_again(again, "We will ask.")


def test_a_judge_that_fails_puts_the_appeal_back(one_reply, stand_in, run_judge, settings):
    challenge = one_reply.team.challenge
    run_judge(challenge)
    release(challenge)
    appeal = judge_again(file_appeal(one_reply.team, name_item(one_reply.item), "Low"), "We will ask.")
    settings.HUMDIAL_JUDGE_KEY = "wrong"
    run_due_jobs()
    appeal.refresh_from_db()
    assert (appeal.state, appeal.job.state) == ("open", "failed")
    assert counting_verdicts(challenge)[one_reply.pk].id == one_reply.verdicts.first().pk


def test_blind_names_the_window_the_quota_and_a_replaced_reply(track2):
    start_run(track2)
    run_due_jobs()
    team = track2.teams.first()
    with pytest.raises(InputError, match="not open"):
        file_appeal(team, "any", "Early")
    release(track2)
    track2.log.create(action="inputs.packed", message={})
    names = [row["item"] for row in released_feedback(track2, team.pk).items]
    real = {blind[0]: full for full, blind in known_names(track2).items()}
    with pytest.raises(InputError, match="has no item"):
        file_appeal(team, real[names[0]], "A guess")
    appeal = file_appeal(team, names[0], "It did stop.")
    assert name_item(appeal.response.item) == real[names[0]] != appeal.item_name
    with pytest.raises(InputError, match="already"):
        file_appeal(team, names[0], "Other words")
    file_appeal(team, names[1], "This too.")
    with pytest.raises(InputError, match="used all"):
        file_appeal(team, names[2], "And this.")
    set_appeal_window(track2, timezone.now() - timedelta(seconds=1), 9)
    with pytest.raises(InputError, match="not open"):
        file_appeal(team, names[2], "Late")

    Response.objects.filter(pk=appeal.response_id).update(current=False)
    with pytest.raises(InputError, match="can only be answered"):
        overrule_on_appeal(appeal, {}, "Yes.")
    assert answer_appeal(appeal, "It was replaced.").state == "answered"


@pytest.mark.browser
def test_an_appeal_and_a_withdrawal_in_the_browser(scored, member, page_of):
    publish_release(freeze_release(scored), "teams")
    team, organizer = page_of(member(scored, "team", team=scored.teams.first())), page_of(member(scored))
    organizer.goto(reverse("appeals", args=[scored.slug]))
    organizer.get_by_label("Appeals close").fill(f"{timezone.now().year + 2}-01-01T12:00")
    organizer.get_by_role("button", name="Save").click()
    organizer.get_by_text("Saved.").wait_for()
    team.goto(reverse("team-results", args=[scored.slug]))
    team.get_by_role("row").filter(has_text=ITEM).get_by_role("link", name="Appeal").click()
    team.get_by_label("What is wrong?").fill("The reply names the user's worry.")
    team.get_by_role("button", name="Send the appeal").click()
    team.get_by_text("Appeal 1 has gone").wait_for()
    organizer.reload()
    organizer.get_by_role("link", name="Appeal 1").click()
    organizer.get_by_label("Answer to the team").fill("You are right.")
    assert serious_accessibility_findings(organizer) == []
    score = organizer.get_by_role("main").get_by_role("combobox").first
    score.select_option("5" if score.input_value() != "5" else "1")
    organizer.get_by_role("button", name="Answer only").click()
    organizer.get_by_text("You chose other scores").wait_for()
    organizer.get_by_role("button", name="Overrule", exact=True).click()
    organizer.get_by_text("The organizers' answer").wait_for()
    team.reload()
    assert "Overruled by an organizer" in team.get_by_role("main").inner_text()
    team.goto(reverse("portal-withdraw", args=[scored.slug]))
    team.get_by_label("Reason").fill("We have no time.")
    team.get_by_role("button", name="Withdraw from the challenge").click()
    team.get_by_text("This team has withdrawn.").wait_for()
    assert team.get_by_role("button", name="Upload and check").count() == 0


def test_a_correction_supersedes_an_overruling_on_appeal_until_it_is_undone(scored):
    release(scored)
    appeal = file_appeal(scored.teams.first(), ITEM, "Too low")
    overrule_on_appeal(appeal, {"task3_d1": judged_scores(appeal.response)["task3_d1"] % 5 + 1}, "Agreed")
    erratum = correct_item(appeal.response.item, {"turns.1.text": "Something else"}, reason="Misheard")
    assert list_outcomes(scored)[0]["superseded"]
    undo_erratum(erratum, reason="It was right")
    assert not list_outcomes(scored)[0]["superseded"]
