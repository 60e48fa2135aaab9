"""Comparisons of hand-written scorecards, and of two teams of a challenge."""

import json
import random
from dataclasses import replace

import pytest
from django.urls import reverse
from scipy.stats import ttest_rel

import humdial as library
from challenge.common.problems import InputError
from challenge.protocol import read_protocol_source
from scoring.aggregators.base import aggregate, load_aggregator
from scoring.aggregators.snapshot import Item, Measurement, Response, Snapshot, Team, Verdict, item_id
from scoring.domain.differences.comparison import Choice, Scored, compare_teams
from scoring.domain.duplex.delay_anchors import read_anchors, write_anchors
from scoring.domain.results_cache import current_results
from scoring.domain.scorecards import Scorecard, Setup, read_scorecard
from tests.fixtures.snapshots import TRACK1, noisy_snapshot, track1_snapshot

TRACK2_SOURCE = write_anchors(read_protocol_source("humdial-track2"), read_anchors("2026"))


def scorecard_of(snapshot, source, judge="a-judge"):
    digests = {item.id: item.id for item in snapshot.items}
    return Scorecard(source, snapshot, digests, Setup([judge] if judge else [], []), None, bool(judge), [])


def judged(name, shift=0, count=12, judge="a-judge"):
    """Each item has a difficulty of its own, the same for every system. `shift` moves two items in three."""
    snapshot = track1_snapshot({name: 3}, count, raters=0)
    for verdict in snapshot.verdicts:
        own = random.Random(verdict.item)
        verdict.scores = {key: own.randint(2, 4) + shift * (own.random() < 2 / 3) for key in verdict.scores}
    return scorecard_of(snapshot, read_protocol_source("humdial-track1"), judge)


def timed(name, slowness=0.0, labelled=True, early=False):
    """Track II, with every label right. Items differ far more in their delays than the systems do."""
    scorecard = scorecard_of(Snapshot([Team(name)]), TRACK2_SOURCE)
    snapshot, protocol = scorecard.snapshot, scorecard.protocol
    for language in protocol.languages:
        for task, number in ((task, number) for task in protocol.tasks for number in range(4)):
            item = Item(item_id(language, task.key, str(number)), language, task.key, str(number))
            delay = 0.5 + number / 2 + slowness * random.Random(item.id).uniform(0.5, 1.5)
            first = {"onset": 1 if early and number else 2 + delay, "delay": delay, "waited": True}
            values = {"first_response": {"vad": first, "words": None}, "request_end": 2, "system_spans": []}
            values |= {"stop_intervals": [[0, delay]], "response_intervals": [[0, delay]]}
            label = task.options.get("success")
            snapshot.items.append(item)
            snapshot.responses.append(Response(name, item.id))
            snapshot.measurements.append(Measurement(name, item.id, "duplex-timing", values | {"label": label}))
            if labelled and task.judge:
                snapshot.verdicts.append(Verdict(name, item.id, {"behaviour": label}))
    return scorecard_of(snapshot, TRACK2_SOURCE, "a-judge" if labelled else "")


def changes(comparison):
    return {each.column.key: each.change.value for each in comparison.columns}


def test_a_judged_column_gets_the_paired_t_interval_where_there_is_no_final():
    old, new = judged("old"), judged("new", -1)
    comparison = library.compare(old, new, column="d1", language="en")
    first, second = (
        [value.value for value in side.results.items if value.dimension == "task3_d1" and value.item[:2] == "en"]
        for side in (old, new)
    )
    expected = ttest_rel(second, first)
    (found,) = comparison.columns
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert found.p_value == pytest.approx(expected.pvalue)
    assert found.changed_items == len(comparison.items) == sum(a != b for a, b in zip(first, second, strict=True))


def test_the_main_columns_leave_out_what_nobody_rated_and_say_so():
    comparison = library.compare(judged("old"), judged("new", -1))
    assert changes(comparison) == {"T1": "worse", "T2": "worse", "D1": "worse"}
    assert comparison.outcome == "regression"
    assert any("need raters are left out" in str(warning) for warning in comparison.warnings)
    sizes = [sum(abs(pair.second.value - pair.first.value) for pair in each.values) for each in comparison.items]
    assert sizes == sorted(sizes, reverse=True) and sizes[0] == 3
    assert library.compare(judged("new", -1), judged("old")).outcome == "no_regression"
    assert library.compare(judged("old"), judged("old")).as_json()["second"] == "old (2)"
    assert library.compare(judged("old"), judged("new"), column="final").outcome == "undecided"


def test_a_loss_within_the_tolerance_is_no_regression():
    old, new = judged("old"), judged("new", -1)
    assert changes(library.compare(old, new, column="T1", tolerance=0.9)) == {"T1": "tolerated"}
    assert library.compare(old, new, column="T1", tolerance=0.9).outcome == "no_regression"
    assert library.compare(old, new, column="T1", tolerance=0.3).outcome == "regression"


def test_a_longer_delay_is_worse_though_the_two_intervals_overlap():
    old, new = timed("old"), timed("new", 0.05)
    assert old.figure("delay").high > new.figure("delay").low
    comparison = library.compare(old, new)
    assert changes(comparison) == {
        "final": "worse",
        "interruption": "unclear",
        "rejection": "unclear",
        "delay_score": "worse",
        "delay": "worse",
        "strict_final": "worse",
    }
    delay = comparison.columns[-2]
    assert 0.04 < delay.low < 0.05 < delay.high < 0.06
    assert (delay.first, delay.second) == (old.figure("delay"), new.figure("delay"))
    assert changes(library.compare(new, old, column="ask_stop_latency")) == {"ask_stop_latency": "better"}


def test_a_diagnostic_is_paired_too():
    (found,) = library.compare(timed("old"), timed("new", early=True), column="early_interrupt_rate").columns
    assert (found.difference, found.change) == (75, "worse")
    assert 60 < found.low < 70
    (same,) = library.compare(timed("a", early=True), timed("b", early=True), column="early_interrupt_rate").columns
    assert (same.low, same.high) == (0, 0)


def without_a_verdict(scorecard):
    return replace(scorecard, snapshot=replace(scorecard.snapshot, verdicts=scorecard.snapshot.verdicts[1:]))


def driven(name, given_up=0, user=None):
    scorecard = judged(name)
    scorecard.snapshot.teams[0].details["drive"] = {"given_up": given_up, "simulated_user": user}
    return scorecard


@pytest.mark.parametrize(
    ("make_pair", "words"),
    [
        (lambda: (judged("old"), driven("new", given_up=2)), "gave up on 2 items"),
        (lambda: (driven("old", user={"model": "a"}), driven("new", user={"model": "b"})), "different simulated users"),
        (lambda: (judged("old"), without_a_verdict(judged("new"))), "no score on one side"),
        (lambda: (judged("old"), judged("new", count=6)), "different items (72 and 36). Only the 36"),
        (lambda: (judged("old"), judged("new", judge="other")), "different judges: a-judge against other"),
        (lambda: (timed("old"), timed("new", labelled=False)), "timing rules"),
        (
            lambda: (replace(timed("a"), setup=Setup([], ["v1"])), replace(timed("b"), setup=Setup([], ["v2"]))),
            "v1, v2",
        ),
    ],
)
def test_doubtful_evidence_passes_only_when_told_to(make_pair, words):
    pair = make_pair()
    comparison = library.compare(*pair)
    assert comparison.outcome == "undecided"
    assert any(words in str(warning) for warning in comparison.warnings)
    assert library.compare(*pair, ignore_doubts=True).outcome == "no_regression"


@pytest.mark.parametrize(("lateness", "outcome"), [(0.1, "regression"), (0.4, "undecided")])
def test_a_late_driver_does_not_pass_for_a_slower_system(lateness, outcome):
    new = timed("new", slowness=0.3)
    new.snapshot.teams[0].details["drive"] = {"given_up": 0, "simulated_user": None, "worst_lateness": lateness}
    assert library.compare(timed("old"), new, column="delay").outcome == outcome
    assert ("too long by as much: new (0.40 s)" in str(new.warnings)) == (outcome == "undecided")


def test_a_missing_judge_casts_no_doubt_on_a_delay():
    assert library.compare(timed("old"), timed("new", labelled=False), column="delay").outcome == "no_regression"


def test_outputs_with_sound_but_no_speech_are_named():
    hummed = timed("hummed")
    for measurement in hummed.snapshot.measurements[::4]:
        measurement.values["first_response"]["vad"] = {"onset": None, "delay": None, "waited": None}
    warning = "No speech was found in many outputs of: hummed (25%)."
    assert warning in str(hummed.warnings) and any(warning in str(note.message) for note in hummed.results.notes)
    assert "No speech" not in str(timed("spoken").warnings)


@pytest.mark.parametrize(("alike", "warned"), [(0.5, False), (0.6, True)])
def test_a_language_whose_transcripts_are_mostly_the_same_is_warned_of(alike, warned):
    new = timed("new")
    english = [each for each in new.snapshot.measurements if each.item.startswith("en/")]
    for measurement in new.snapshot.measurements:
        is_alike = measurement in english[: int(alike * len(english))]
        measurement.values["transcript_hash"] = "same" if is_alike else measurement.item
    for read in (new, library.compare(timed("old"), new)):
        assert ("new: Most outputs were transcribed as the same words" in str(read.warnings)) == warned


def test_with_no_interval_nothing_passes():
    assert library.compare(judged("old", count=1), judged("new", count=1), ignore_doubts=True).outcome == "undecided"


def test_what_cannot_be_compared_is_refused():
    old, other = judged("old"), timed("other")
    pinned = replace(other, protocol_source=write_anchors(TRACK2_SOURCE, read_anchors("0.5,2")))
    for first, second, arguments, words in [
        (old, other, {}, "different protocols"),
        (other, pinned, {}, "differ in scoring"),
        (old, replace(old, item_digests=dict.fromkeys(old.item_digests, "other")), {}, "no item in common"),
        (old, old, {"column": "speed"}, "no column “speed”. There are: final, T1"),
        (old, old, {"language": "fr"}, "not one of: zh, en"),
        (old, old, {"tolerance": 1}, "name the column"),
        (old, old, {"column": "T1", "tolerance": float("nan")}, "from 0 up"),
    ]:
        with pytest.raises(InputError, match=words):
            library.compare(first, second, **arguments)


def test_the_exit_status_tells_a_regression_from_doubt_and_from_a_mistake(humdial, tmp_path):
    cards = {"old": judged("old"), "worse": judged("worse", -1), "partial": without_a_verdict(judged("partial"))}
    for name, scorecard in cards.items():
        (tmp_path / name).write_text(json.dumps(scorecard.as_json()), encoding="utf-16")  # as PowerShell redirects
    (tmp_path / "cut").write_text(json.dumps(cards["old"].as_json())[:-99])
    (tmp_path / "export").write_text('{"leaderboard": []}')

    def status(second, *options):
        return humdial("compare", tmp_path / "old", tmp_path / second, *options).exit_code

    gated = [status(name, "--fail-on-regression") for name in ("old", "worse", "partial", "cut", "export", "absent")]
    assert gated == [0, 3, 4, 1, 1, 1]
    assert status("worse") == 0
    assert read_scorecard(tmp_path / "old") == cards["old"]


def test_the_finals_difference_is_the_leaderboards_own_with_raters_too():
    snapshot = noisy_snapshot({"A": 4, "B": 3, "C": 3}, random.Random(1), count=4)
    aggregator = load_aggregator(TRACK1)
    results = aggregate(TRACK1, snapshot)
    scored = Scored(TRACK1, snapshot, aggregator.tally(snapshot), results)
    for pair in results.differences:
        final = compare_teams(scored, pair.second, pair.first, Choice()).columns[0]
        assert (final.difference, final.low, final.high) == pytest.approx((pair.value, pair.low, pair.high))


def test_the_page_the_api_and_the_command_compare_two_teams_alike(scored, member, client_of, humdial):
    client, results = client_of(member(scored)), current_results(scored).results
    best, next_best = (scored.teams.get(name=standing.team) for standing in results.standings[:2])
    address = reverse("leaderboard-compare", args=[scored.slug])
    page, pairs = client.get(address), client.get(reverse("leaderboard-uncertainty", args=[scored.slug]))
    assert f'href="{address}?first={next_best.pk}&amp;second={best.pk}"' in pairs.text
    assert f'href="{address}"' in client.get(scored.get_absolute_url()).text
    shown = page.context["comparison"]
    assert (shown.first, shown.second, shown.columns[0].low) == (next_best.name, best.name, results.differences[0].low)
    api = reverse("api-compare", args=[scored.slug])
    answered = client.get(api, {"first": next_best.pk, "second": best.pk}).json()
    printed = humdial("compare", next_best.name, best.name, "--challenge", scored.name, "--json")
    assert answered == json.loads(printed.stdout) == shown.as_json()

    assert "Choose two different teams" in client.get(address, {"first": best.pk, "second": best.pk}).text
    assert "Select a valid choice" in client.get(address, {"column": "speed"}).text
    assert client.get(api, {"first": next_best.pk, "second": best.pk, "column": "speed"}).status_code == 400
    assert client.get(api, {"first": 10**30, "second": best.pk}).status_code == 404
    assert page.context["items"][0]["pages"][0].endswith(f"?compare={best.pk}")

    scored.teams.get(name="Cinder").responses.update(current=False)
    assert best.pk < next_best.pk  # Of two checkpoints the older is the reference, even where it is the better.
    assert client.get(address).context["comparison"].first == best.name
