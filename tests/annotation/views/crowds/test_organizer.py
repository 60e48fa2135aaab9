import csv
import io
from datetime import UTC, datetime

import pytest
from django.urls import reverse

from annotation.domain.crowds.summary import summarise_crowd
from annotation.domain.crowds.terms import set_terms
from annotation.domain.panel.raters import exclude_rater
from annotation.models import Assignment, Crowd, Participant, Rater
from challenge.common.problems import InputError
from humdial.domain.checklist import build_checklist
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.method import describe_method
from scoring.domain.releases.freeze import freeze_release
from tests.fixtures.crowds import Visitor, leave, make_crowd, take_part
from tests.fixtures.forms import hidden_inputs
from tests.fixtures.releases import files_of
from tests.fixtures.studies import make_study

pytestmark = pytest.mark.django_db


def url(name, study, *more):
    return reverse(name, args=[study.challenge.slug, study.pk, *more])


def rows_of(download):
    return list(csv.DictReader(io.StringIO(b"".join(download.streaming_content).decode("utf-8-sig"))))


def test_the_form_makes_a_link_with_prolific_s_placeholders(member, client_of):
    study = make_study()
    client = client_of(member(study.challenge))
    form = client.get(url("study-crowd-terms", study)).context["form"]
    typed = {field.name: field.value() for field in form}
    assert not client.post(url("study-crowd-terms", study), typed | {"max_people": 0}).context["form"].is_valid()
    page = client.post(url("study-crowd-terms", study), typed | {"reward": "2.5"}, follow=True)
    crowd = Crowd.objects.get()
    link = f"/join/{crowd.token}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}&amp;STUDY_ID={{{{%STUDY_ID%}}}}&amp;"
    assert (link in page.text, str(crowd.reward), crowd.completed_code) == (True, "2.50", typed["completed_code"])


@pytest.mark.parametrize(
    "terms",
    [
        {"failed_checks_code": "done"},
        {"study_parameter": "prolific_pid"},
        {"id_parameter": ""},
        {"allowed_misses": 2},
        {"batch_checks": 4},
        {"reward": "-1"},
        {"reward": "NaN"},
        {"completed_url": "javascript:alert(1)"},
        {"completed_url": "http://127.0.0.1/\nSet-Cookie: a"},
        {"token": "mine"},
    ],
    ids=str,
)
def test_unsound_terms_are_refused(terms):
    crowd = make_crowd(make_study(1, 1))
    with pytest.raises(InputError):
        set_terms(crowd.study, by=None, **terms)


def test_everyone_is_listed_with_what_they_earned_and_nobody_is_paid_twice(member, client_of):
    crowd = make_crowd(reward="2.00", bonus="0.25", screened_out_reward="0.10", batch_checks=0)
    study, client = crowd.study, client_of(member(crowd.study.challenge))
    take_part(crowd, "done")
    take_part(crowd, "screened", miss=lambda assignment: True)
    left, returning = take_part(crowd, "left", clips=4), take_part(crowd, "returning", clips=3)
    leave()
    take_part(crowd, "working", clips=3)
    set_terms(study, by=None, qualifying_clips=0, batch_checks=1)
    take_part(crowd, "failed", miss=lambda assignment: True)

    rows = rows_of(client.get(url("study-crowd-pay", study, "csv")))
    assert [(row["participant_id"], row["outcome"], row["amount"]) for row in rows] == [
        ("done", "completed", "2.25"),
        ("screened", "screened_out", "0.10"),
        ("left", "abandoned", "1.33"),
        ("returning", "abandoned", "0.67"),
        ("working", "rating", "0.00"),
        ("failed", "failed_checks", "0.00"),
    ]
    assert (rows[0]["clips"], rows[0]["minutes"]) == ("3", "2.5")
    page = client.get(url("study-crowd", study))
    assert page.context["approvals"] == "done\n"
    assert page.context["bonuses"] == "done,0.25\nscreened,0.10\nleft,1.33\nreturning,0.67\n"

    returning.work()
    after = client.post(url("study-crowd-paid", study), hidden_inputs(page), follow=True).context
    assert (after["approvals"], after["bonuses"]) == ("returning\n", "returning,0.25\n")
    assert (left.work(), left.ending.stage) == ([], "abandoned")
    found = client.get(url("study-crowd", study), {"q": "RE", "outcome": "completed"}).context["page"]
    assert [each.platform_id for each in found] == ["returning"]


def test_a_release_holds_no_id_and_the_answers_about_raters_only_as_totals(member, client_of):
    crowd = make_crowd(make_study(seconds=1.2, ask_background=True), qualifying_clips=0, batch_clips=1)
    study, client = crowd.study, client_of(member(crowd.study.challenge))
    for number in range(6):
        assert client.get(url("study-crowd", study)).context["summary"].backgrounds == {} or number == 5
        visitor = Visitor(crowd, f"xq3k9person{number}", SESSION_ID=f"77sitting{number}")
        visitor.start()
        given = {"age": "25-34" if number else "65+", "native_language": "ko"}
        visitor.client.post(reverse("rate", args=[visitor.slug]), {"step": "background", **given})
        visitor.work()
    rater = Rater.objects.earliest("pk")
    assert "65+" not in client.get(reverse("rater", args=[visitor.slug, rater.pk])).text
    exclude_rater(rater, "XQ3K9person0 asked for it in 77sitting0.", by=None)
    totals = client.get(url("study-crowd", study)).context["summary"].backgrounds
    assert (totals["age"], totals["gender"]) == ({"25-34": 5}, {"undisclosed": 5})
    assert "Native language (Korean: 5)" in str(list(describe_method(gather_record(study.challenge))))

    everything = str(files_of(freeze_release(study.challenge, accept_unscored="xq3k9person3 was the last."))).lower()
    assert [text for text in ("xq3k9", "77sitting", "65+", "asked for it", "25-34") if text in everything] == [
        "asked for it",
        "25-34",
    ]


def test_hours_are_listed_by_the_site_s_days(member, client_of, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    crowd = make_crowd()
    take_part(crowd, "a")
    Assignment.objects.update(rated_at=datetime(2026, 3, 1, 15, 59, tzinfo=UTC))
    Assignment.objects.filter(kind="real").update(rated_at=datetime(2026, 3, 1, 16, 1, tzinfo=UTC))
    client, slug = client_of(member(crowd.study.challenge)), crowd.study.challenge.slug
    rows = rows_of(client.get(reverse("rater-hours", args=[slug, "csv"]), {"by": "day"}))
    assert [(row["day"], row["hours"]) for row in rows] == [("2026-03-01", "0.017"), ("2026-03-02", "0.025")]
    days = client.get(reverse("api-raters-hours", args=[slug])).json()["results"]
    assert [(each["day"], each["clips"]) for each in days] == [("2026-03-01", 2), ("2026-03-02", 3)]


def test_a_crowd_is_run_through_the_api(member, client_of):
    study = make_study(seconds=1.2)
    client, crowds = client_of(member(study.challenge)), reverse("api-crowds-list", args=[study.challenge.slug])

    def send(method, path, **body):
        return getattr(client, method)(path, body, content_type="application/json")

    made = send("post", crowds, batch_clips=4, qualifying_clips=2, batch_checks=0).json()
    crowd, own = Crowd.objects.get(), f"{crowds}{made['id']}/"
    assert (crowd.token in made["links"]["en"], send("post", crowds).status_code) == (True, 400)
    assert send("patch", own, reward="1.50").json()["reward"] == "1.50"
    take_part(crowd, "ann1")
    summary = client.get(f"{own}summary/").json()
    assert (summary["outcomes"]["completed"], summary["batches_left"]) == (1, {"en": 8})
    [listed] = client.get(f"{own}participants/?outcome=completed").json()["results"]
    assert (listed["participant_id"], listed["clips"], listed["amount"]) == ("ann1", 4, "1.50")
    assert client.get(f"{own}participants/?outcome=rich").status_code == 400
    due = client.get(f"{own}payments/").json()
    assert (due["approvals"], send("post", f"{own}payments/", keys=due["keys"]).status_code) == ("ann1\n", 200)
    assert (client.get(f"{own}payments/").json()["keys"], str(Participant.objects.get().paid)) == ([], "1.50")
    assert crowd.token not in send("post", f"{own}link/").json()["links"]["en"]


def test_a_small_study_needs_as_many_people_as_each_clip_has_ratings():
    crowd = make_crowd(make_study(teams=2, items=2, seconds=1.2, ratings_per_clip=3), batch_clips=30)
    assert summarise_crowd(crowd).batches_left == {"en": 3}
    assert Visitor(crowd, "ann").open().context["clips"] == 4 + crowd.qualifying_clips
    assert [Visitor(crowd, name).start().status_code for name in ("ann", "bo", "cy", "di")] == [200, 200, 200, 403]


def test_the_checklist_asks_for_no_panel_beside_a_shared_link():
    (step,) = [each for each in build_checklist(make_crowd().study.challenge) if str(each.title) == "Invite raters"]
    assert step.done and step.url.endswith("/crowd/")
