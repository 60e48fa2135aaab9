import io

import pytest
import soundfile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.duplex_full_size import enlarge
from challenge.common.problems import InputError
from challenge.models import Response
from judging.domain.judges import make_official, simulated_judge
from scoring.domain.duplex.overrulings import overrule_label
from scoring.domain.evidence import compute_results
from tests.fixtures.scored import record_verdict

PAGES = [f"duplex-{name}" for name in ("scenarios", "latency", "items", "review", "profile", "anchors")]


@pytest.fixture
def organizer(imported, member, client_of):
    return client_of(member(imported))


def url(name, *arguments):
    return reverse(name, args=["duplex", *arguments])


def listed(client, name, **query):
    return [(row["record"].team, row["record"].task) for row in client.get(url(name), query).context["rows"]]


def test_pages_open_before_anything_is_measured_and_say_what_to_do(organizer, response_of):
    assert [organizer.get(url(name)).status_code for name in PAGES] == [200] * len(PAGES)
    assert "Start a run" in organizer.get(url("duplex-scenarios")).text
    assert "not measured yet" in organizer.get(url("duplex-timeline", response_of("Stubborn", "ask").pk)).text


def test_a_dialogue_challenge_has_no_such_pages(track1, member, client_of):
    client = client_of(member(track1))
    assert {client.get(reverse(name, args=[track1.slug])).status_code for name in PAGES} == {404}


def test_the_heat_map_leads_to_the_failures_and_the_profile_marks_what_is_untested(measured, organizer):
    page = organizer.get(url("duplex-scenarios"))
    attentive, stubborn = page.context["heat_map"].cells
    assert [cell.value for cell in stubborn] == [0, 0, None, None, None, 100, 0, None, None, None]
    assert {cell.value for cell in attentive} == {100, None}
    assert "This is an estimate: 6 labels" in page.text
    (row,) = organizer.get(stubborn[0].href).context["rows"]
    assert (row["record"].team, row["record"].task, row["badge"].tone) == ("Stubborn", "ask", "bad")
    assert listed(organizer, "duplex-items", show="early", team="nobody") == [("Stubborn", "pause")]

    measured.teams.filter(name="Attentive").update(architecture_level="L2")
    page = organizer.get(url("duplex-profile"))
    assert [cell.text or cell.value for cell in page.context["acid_map"].cells[1]] == [100, 0, 0, 100, "untested", 0]
    transitions = page.context["summary"].transitions
    assert [transitions[pair] for pair in [("dual", "listen"), ("dual", "speak"), ("listen", "wait")]] == [2, 1, 1]
    assert "decided in the token stream" in page.text


def test_a_disagreement_is_reviewed_and_overruled_and_the_original_stays(measured, organizer, response_of):
    judge, response = simulated_judge("Judge"), response_of("Attentive", "ask")
    make_official(measured, judge)
    assert listed(organizer, "duplex-review") == []
    record_verdict(response, judge, {"behaviour": "C_RESUME"}, {"behaviour": "<b>It went on.</b>"})
    record_verdict(response_of("Attentive", "deny"), judge, {"behaviour": "C_RESPOND"})
    assert listed(organizer, "duplex-review") == [("Attentive", "ask")]
    assert compute_results(measured).standing("Attentive").final == 80

    address, form = url("duplex-timeline", response.pk), {"response": response.pk, "label": "C_RESPOND"}
    assert organizer.post(address, {**form, "reason": " "}).context["findings"][0].form.errors.keys() == {"reason"}
    page = organizer.post(address, {**form, "reason": "It answers the question."}, follow=True)
    assert [opinion.counts for opinion in page.context["findings"][0].opinions] == [True, False, False]
    assert "It answers the question." in page.text
    assert "&lt;b&gt;It went on." in page.text
    assert compute_results(measured).standing("Attentive").final == 100
    assert listed(organizer, "duplex-review") == []
    assert listed(organizer, "duplex-items", show="overruled") == [("Attentive", "ask")]
    assert measured.log.first().reason == "It answers the question."


def test_only_a_label_that_counts_can_be_overruled_and_only_by_an_organizer(imported, member, client_of, response_of):
    Response.objects.filter(item__task="deny").update(faults=["missing"], audio={})
    for task in ("pause", "deny"):
        with pytest.raises(InputError, match="no label to overrule"):
            overrule_label(response_of("Attentive", task), "C_RESPOND", "Because.", None)

    auditor, response = client_of(member(imported, "auditor")), response_of("Attentive", "ask")
    assert "counts as a failure" in auditor.get(url("duplex-timeline", response_of("Attentive", "deny").pk)).text
    assert "Save the label" not in auditor.get(url("duplex-timeline", response.pk)).text
    form = {"response": response.pk, "label": "C_RESUME", "reason": "Because."}
    assert auditor.post(url("duplex-timeline", response.pk), form).status_code == 403


def test_the_timeline_draws_two_teams_on_one_clock(measured, organizer, response_of):
    response, other = response_of("Attentive", "ask"), response_of("Stubborn", "ask")
    context = organizer.get(url("duplex-timeline", response.pk), {"compare": other.team_id}).context
    user, attentive, stubborn = context["timeline"].lanes
    assert [" ".join(word.text for word in caption.words) for caption in user.captions] == [
        segment["text"] for segment in response.item.content["segments"]
    ]
    assert sorted(mark.kind for row in attentive.intervals for mark in row) == ["first", "response", "response", "stop"]
    assert [mark.kind for mark in stubborn.states] == ["idle", "listen", "speak", "dual", "speak", "idle"]
    assert stubborn.outcome.text == "Carries on (estimate)"
    assert context["neighbours"].following == response_of("Attentive", "deny").pk

    sound = soundfile.info(io.BytesIO(organizer.get(stubborn.audio_url).content))
    assert (sound.channels, sound.duration) == (2, pytest.approx(response.item.content["seconds"], abs=0.01))
    assert organizer.get(url("duplex-audio", response_of("Attentive", "pause").pk, "clean")).status_code == 404


def test_anchors_can_be_pinned_and_released(measured, organizer):
    def pin(fastest, baseline):
        page = organizer.post(
            url("duplex-anchors"), {"fastest": fastest, "baseline": baseline, "reason": "As in 2026."}
        )
        measured.refresh_from_db()
        return page

    original = measured.protocol_source
    assert "must be less than" in pin(3, 2).text
    pin(0.624, 2.531)
    method = compute_results(measured).method
    assert (method["fastest_delay"], method["baseline_delay"], method["anchors_pinned"]) == (0.624, 2.531, True)
    pin("", "")
    assert measured.protocol_source == original


def test_no_page_needs_more_queries_for_more_items_and_teams(measured, organizer, response_of):
    def count_queries():
        with CaptureQueriesContext(connection) as queries:
            assert {organizer.get(address).status_code for address in addresses} == {200}
        return len(queries)

    addresses = [*map(url, PAGES), url("duplex-timeline", response_of("Stubborn", "ask").pk)]
    before = count_queries()
    enlarge(measured, count=9, teams=4)
    assert count_queries() <= before
