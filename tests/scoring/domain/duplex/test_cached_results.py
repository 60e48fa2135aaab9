from django.db import transaction
from django.urls import reverse

from challenge.domain.departures import disqualify_team, reinstate_team
from challenge.domain.edits import edit_team
from judging.domain.judges import make_official, simulated_judge
from judging.domain.withdrawals import withdraw_verdict
from judging.models import Measurement
from scoring.domain.duplex.overrulings import overrule_label
from scoring.domain.duplex.pinned_anchors import pin_anchors
from scoring.domain.duplex.records import read_records, team_records
from scoring.domain.errata.corrections import correct_item, undo_correction
from scoring.domain.errata.withdrawals import restore_items, withdraw_items
from scoring.domain.evidence import compute_results
from scoring.domain.results_cache import current_results, current_tallies
from tests.fixtures.scored import record_verdict


def test_what_pages_keep_in_memory_follows_every_change(measured, response_of, member, client_of):
    output = response_of("Attentive", "ask")
    team, seen = output.team, []

    def check():
        kept = current_results(measured).results
        assert kept == compute_results(measured)
        assert team_records(measured, [team])[team] == read_records(measured, team.responses.filter(current=True))
        assert not seen or kept.standings != seen[-1]
        seen.append(kept.standings)

    check()
    ruling = overrule_label(output, "C_RESUME", "It went on.", None)
    check()
    page = client_of(member(measured)).get(reverse("duplex-timeline", args=[measured.slug, output.pk])).text
    assert f'<time datetime="{ruling.created_at.isoformat()}">{ruling.created_at:%Y-%m-%d %H:%M} UTC' in page
    withdraw_verdict(ruling, reason="It did not.", author=None)
    check()
    make_official(measured, judge := simulated_judge("Judge"))
    current_results(measured)
    for label in ("C_RESUME", "C_RESPOND"):
        record_verdict(output, judge, {"behaviour": label})
        check()
    with transaction.atomic():
        overrule_label(output, "C_RESUME", "It may have gone on.", None)
        check()
        transaction.set_rollback(True)
    check()
    erratum = correct_item(output.item, {"segments.2.start": output.item.content["event"][0] + 0.2}, reason="Early.")
    check()
    undo_correction(erratum, reason="It was right.")
    check()
    for decide in (withdraw_items, restore_items):
        decide(measured, [output.item], reason="A reason.")
        check()
    for decide in (disqualify_team, reinstate_team):
        decide(measured.teams.get(name="Stubborn"), "A reason.")
        check()
    pin_anchors(measured, 0.624, 2.531)
    check()
    edit_team(team, "Renamed", [], "")
    check()
    Measurement.objects.filter(response=output).update(current=False)  # as a run does before it measures anew
    check()


def test_an_overruling_recomputes_only_its_own_team(measured, response_of):
    output, other = response_of("Attentive", "ask"), response_of("Stubborn", "ask").team
    before, records = current_tallies(measured).by_team, team_records(measured, [other])[other]
    values = [value for value in current_results(measured).results.items if value.team == "Stubborn"]

    overrule_label(output, "C_RESUME", "It went on.", None)

    after, results = current_tallies(measured).by_team, current_results(measured).results
    assert after[other.pk].tally is before[other.pk].tally
    assert after[output.team_id].tally is not before[output.team_id].tally
    assert team_records(measured, [other])[other] is records
    assert [id(value) for value in results.items if value.team == "Stubborn"] == list(map(id, values))
    assert results == compute_results(measured)


def test_a_kept_team_is_timed_anew_when_another_loses_its_word_times(measured, response_of):
    team = response_of("Attentive", "ask").team
    assert current_results(measured).results.method["onset_source"] == "words"
    records = team_records(measured, [team])[team]

    timed = response_of("Stubborn", "ask").measurements.get(values__has_key="first_response")
    timed.values["first_response"]["words"] = None
    timed.save()

    results = current_results(measured).results
    assert results.method["onset_source"] == "vad"
    assert results == compute_results(measured)
    assert team_records(measured, [team])[team] == read_records(measured, team.responses.all()) != records
