import io
import zipfile

import pytest
from django.urls import reverse

from challenge.domain.team_inputs import write_inputs
from challenge.models import Response
from judging.domain.judges import make_official, simulated_judge
from judging.domain.verdicts import overrule
from scoring.domain.exports.feedback import list_feedback
from scoring.domain.exports.live_record import gather_record
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from scoring.models.releases import Feedback
from tests.fixtures.releases import exported
from tests.fixtures.scored import record_verdict


@pytest.fixture
def released(measured, response_of):
    """Attentive fails “deny” by the judge's word and “backchannel” by an organizer's. “ask” has only an estimate."""
    write_inputs(measured, io.BytesIO())
    judge = simulated_judge("Simulated judge")
    make_official(measured, judge)
    for task, reason in {"deny": "It talked on.", "backchannel": "It went on, rightly."}.items():
        record_verdict(response_of("Attentive", task), judge, {"behaviour": "C_RESUME"}, {"behaviour": reason})
    overrule(response_of("Attentive", "backchannel"), {"behaviour": "C_RESPOND"}, reason="As for Stubborn", author=None)
    publish_release(freeze_release(measured, accept_unscored="A test"), "teams")
    return measured


def test_track2_feedback_explains_each_item_under_the_name_that_the_team_knows(released, member, client_of):
    client = client_of(member(released, "team", team=released.teams.get(name="Attentive")))
    tasks = {item.secrets["blind"]["input"].removesuffix(".wav"): item.task for item in released.items.all()}

    def read_items():
        return client.get(reverse("api-scores", args=[released.slug])).json()["items"]

    items = read_items()
    marks = {tasks[item["item"]]: {mark["dimension"]: mark for mark in item["marks"]} for item in items}
    assert set(list(marks)[:2]) == {"deny", "backchannel"}
    order = [
        (each["success"]["value"], -max(mark["value"] for mark in each.values() if mark["unit"] == "s"))
        for each in marks.values()
    ]
    assert order == sorted(order)
    told = {
        task: [each["behaviour"][key] for key in ("reason", "overruled", "estimated")] for task, each in marks.items()
    }
    assert told == {
        "deny": ["It talked on.", False, False],
        "backchannel": ["", True, False],
        "ask": ["", False, True],
        "pause": ["", False, False],
    }

    with zipfile.ZipFile(io.BytesIO(exported(released, "zip"))) as reports:
        pages = [client.get(reverse(route, args=[released.slug])).text for route in ("team-results", "team-report")]
        pages.append(reports.read("attentive.html").decode())
    delay = f"{marks['ask']['first_response_delay']['value']:.3f} s"
    for page in pages:
        shown = [*tasks, "Carries on", "(expected: Responds)", "Waited", "Overruled by an organizer", delay]
        assert [words for words in shown if words not in page] == []
        assert [words for words in ("en/ask/", "Stubborn") if words in page] == []

    # Version 0.1.0 stored less, under the real ids and in their order.
    old = [{"item": "en/ask/" + released.items.get(task="ask").key, "reply": "", "marks": []}]
    Feedback.objects.update(items=old)
    assert read_items() == items

    Feedback.objects.update(items=old)
    released.releases.get().archive.delete(save=False)
    assert [tasks[item["item"]] for item in read_items()] == ["ask"]


def test_an_overruling_is_marked_only_where_it_changed_the_score(scored):
    response = Response.objects.filter(team__name="Aurora", item__task="task1").first()
    changed, *kept = (each.key for each in scored.protocol.dimensions_of("task1"))
    overrule(response, {changed: 1}, reason="Off topic.", author=None)
    items = list_feedback(gather_record(scored))["Aurora"]
    place, item = next(each for each in enumerate(items) if each[1]["item"].endswith(response.item.key))
    assert {mark["dimension"]: (mark["overruled"], bool(mark["reason"])) for mark in item["marks"]} == {
        changed: (True, False),
        **dict.fromkeys(kept, (False, True)),
    }
    assert place == 0


def test_feedback_leaves_out_a_measure_that_the_protocol_does_not_list(measured):
    record = gather_record(measured)
    for key in ("success", "first_response_delay"):
        record.protocol_source = record.protocol_source.replace(f'key = "{key}"', f'key = "own_{key}"')
    told = {mark["dimension"] for items in list_feedback(record).values() for item in items for mark in item["marks"]}
    assert told == {"stop_latency", "response_latency"}
