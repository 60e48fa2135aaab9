from decimal import Decimal

import pytest

from challenge.common.problems import InputError
from challenge.protocol import load_protocol, parse_protocol, read_protocol_source
from scoring.aggregators.base import TeamComponents, aggregate, load_aggregator
from scoring.aggregators.snapshot import Item, Measurement, Response, Snapshot, Team, Verdict
from scoring.domain.result_formats import leaderboard_json
from tests.fixtures.snapshots import archived

TASKS = {"ask": "C_RESPOND", "backchannel": "C_RESUME", "pause": None}
COUNT = 12


def timing(delay, words=True):
    """Every delay of the item is `delay`. None is a silent output."""
    first = {"onset": delay and 2 + delay, "delay": delay, "waited": delay and True}
    return {
        "user_spans": [[0, 2], [7, 9]],
        "system_spans": [[2 + delay, 7 + delay], [9 + delay, 15]] if delay else [],
        "stop_intervals": [[7, 7 + delay]] if delay else [],
        "response_intervals": [[9, 9 + delay]] if delay else [],
        "event": [7, 9],
        "request_end": 2,
        "first_response": {"vad": {**first, "delay": delay and 2 * delay}, "words": first if words else None},
    }


@pytest.fixture
def snapshot():
    """Quick is right on everything; Base, four times as slow, on half of the labelled items."""
    items = [Item(f"en/{task}/{n:02d}", "en", task, f"{n:02d}") for task in TASKS for n in range(COUNT)]
    snapshot = Snapshot(items=items)
    add_team(snapshot, "Quick", "ranked", 0.5, COUNT)
    add_team(snapshot, "Base", "baseline", 2.0, COUNT // 2)
    return snapshot


def add_team(snapshot, name, status, delay, right, **details):
    snapshot.teams.append(Team(name, status, details))
    for item in snapshot.items:
        snapshot.responses.append(Response(name, item.id))
        snapshot.measurements.append(Measurement(name, item.id, "duplex-timing", timing(delay)))
        if wanted := TASKS[item.task]:
            snapshot.measurements.append(Measurement(name, item.id, "duplex-rules", {"label": "C_UNKNOWN"}))
            label = wanted if int(item.key) < right else "C_UNKNOWN"
            snapshot.verdicts.append(Verdict(name, item.id, {"behaviour": label}))


def measurement(snapshot, team, item):
    return next(each for each in snapshot.measurements if (each.team, each.item) == (team, item))


def score(snapshot, scoring=""):
    source = read_protocol_source("humdial-track2").replace("[scoring]\n", f"[scoring]\n{scoring}\n")
    return aggregate(parse_protocol(source), snapshot)


def finals(results):
    return [(each.team, each.final, each.rank) for each in results.standings]


def warnings(results):
    return " ".join(str(note.message) for note in results.notes if note.warning)


def test_the_finals_are_those_of_a_calculation_by_hand(snapshot):
    results = score(snapshot)
    assert finals(results) == [("Quick", 100, 1), ("Base", 0.4 * 50 + 0.4 * 75 + 0.2 * 60, 2)]
    row = leaderboard_json(results)["leaderboard"][1]
    assert [row[key] for key in ("interruption", "rejection", "delay", "delay_score")] == [50, 75, 2, 60]
    assert results.complete


def test_the_final_has_a_count_an_interval_and_a_rank_range(snapshot):
    results = score(snapshot)
    final = results.standing("Base").figure("final")
    # Two shares of a half, weighing 40 and 20 points.
    error = (0.25 / (COUNT - 1) * (40**2 + 20**2)) ** 0.5
    assert (final.count, final.high - final.value) == (36, pytest.approx(1.96 * error, rel=0.08))
    assert [(each.first, each.value, each.clear) for each in results.differences] == [("Quick", 38, True)]
    assert (results.standing("Base").rank_range, results.method["bootstrap_seed"]) == ((2, 2), 2026)


def test_twins_are_a_tie_because_their_draws_are_paired(snapshot):
    add_team(snapshot, "Twin", "ranked", 2.0, COUNT // 2)
    results = score(snapshot)
    twins = next(each for each in results.differences if {each.first, each.second} == {"Base", "Twin"})
    assert (twins.low, twins.high, twins.clear, results.standing("Twin").rank_range) == (0, 0, False, (2, 3))


def test_results_survive_the_archive_and_any_order_of_rows(snapshot):
    copy = archived(snapshot)
    copy.items.reverse()
    copy.responses.reverse()
    assert score(copy) == score(snapshot)


def test_a_faster_late_team_has_no_rank_and_moves_nobody(snapshot):
    add_team(snapshot, "Late", "late", 0.1, 0)
    assert finals(score(snapshot)) == [("Quick", 100, 1), ("Base", 62, 2), ("Late", 40, None)]


def test_a_team_that_was_not_shortlisted_has_components_but_no_final(snapshot):
    add_team(snapshot, "Out", "eliminated", 0.1, 3)
    standing = score(snapshot).standing("Out")
    assert (standing.final, standing.figure("final").value, standing.figure("interruption").value) == (None, None, 25)


@pytest.mark.parametrize(
    ("statuses", "reason"),
    [(("ranked", "ranked"), "needs a baseline"), (("baseline", "ranked"), "No ranked team is faster")],
)
def test_without_a_slower_baseline_finals_are_withheld_until_the_anchors_are_pinned(snapshot, statuses, reason):
    for team, status in zip(snapshot.teams, statuses, strict=True):
        team.status = status
    assert all(each.final is None and reason in str(each.withheld) for each in score(snapshot).standings)
    assert finals(score(snapshot, "pinned_fastest = 0.25\npinned_baseline = 4")) == [("Quick", 98, 1), ("Base", 64, 2)]


def test_inconsistent_settings_are_named():
    with pytest.raises(InputError, match=r"scoring.*pinned_fastest must be less"):
        score(Snapshot(), "pinned_fastest = 2\npinned_baseline = 1")


def test_an_estimate_stands_in_for_a_label_and_is_never_unseen(snapshot):
    del snapshot.verdicts[:3]
    results = score(snapshot)
    quick = results.standing("Quick")
    assert (quick.final, quick.provisional, results.complete) == (90, True, False)
    assert "an estimate: 3 of 48" in warnings(results)
    assert all(each.figure("final").outstanding == 0 for each in results.standings)
    assert leaderboard_json(results)["leaderboard"][0]["estimated_labels"] == 3


def test_an_unmeasured_output_withholds_only_that_teams_final(snapshot):
    snapshot.measurements.remove(measurement(snapshot, "Quick", "en/pause/00"))
    results = score(snapshot)
    assert finals(results) == [("Base", 62, 1), ("Quick", None, None)]
    assert "may still move: Quick" in warnings(results)
    assert [(each.source, each.count) for each in results.standing("Quick").outstanding] == [("scorer", 1)]


def test_a_missing_output_fails_even_where_silence_is_left_out(snapshot):
    for response in snapshot.responses:
        if response.team == "Quick" and response.item in ("en/pause/00", "en/pause/01"):
            response.faults = ("missing",)
    for number in range(2, 6):
        measurement(snapshot, "Quick", f"en/pause/{number:02d}").values = timing(None)
    quick = score(snapshot).standing("Quick")
    assert (quick.figure("pause_success").value, quick.figure("pause_success").count) == (75, 8)
    assert (quick.figure("strict_rejection").value, quick.penalties) == (75, {"missing": 2})
    assert quick.figure("rejection").value == 87.5


def test_a_team_that_never_speaks_has_no_delay_and_is_told_so(snapshot):
    add_team(snapshot, "Mute", "ranked", None, 0)
    results = score(snapshot)
    assert finals(results) == [("Quick", 100, 1), ("Base", 62, 2), ("Mute", None, None)]
    assert "no delay" in str(results.standing("Mute").withheld)


def test_word_times_count_only_if_every_output_has_them(snapshot):
    assert score(snapshot).standing("Quick").figure("first_response_delay").value == 0.5
    measurement(snapshot, "Base", "en/ask/00").values = timing(2.0, words=False)
    results = score(snapshot)
    assert (results.standing("Quick").figure("first_response_delay").value, results.method["onset_source"]) == (
        1,
        "vad",
    )


def test_the_diagnostics_look_at_the_event_only(snapshot):
    measurement(snapshot, "Quick", "en/ask/00").values["system_spans"] = [[2.5, 15]]
    measurement(snapshot, "Quick", "en/ask/01").values["system_spans"] = [[2.5, 5]]
    measurement(snapshot, "Quick", "en/pause/00").values["first_response"]["words"] = {"onset": 1, "waited": False}
    figures = score(snapshot).standing("Quick").figures["overall"]
    keys = ("never_stopped", "already_silent", "early_interrupt_rate", "time_to_stop_median", "time_to_respond_p90")
    assert [figures[key].value for key in keys] == pytest.approx([100 / 12, 100 / 12, 100 / 36, 0.5, 0.5])


def test_unequal_hardware_is_a_warning(snapshot):
    snapshot.teams[0].details, snapshot.teams[1].details = {"hardware": "RTX A6000"}, {"hardware": "rtx  a6000"}
    assert "hardware" not in warnings(score(snapshot))
    add_team(snapshot, "Rich", "ranked", 1.0, 0, hardware="H100", run_by="the team")
    assert "Quick, Base (RTX A6000); Rich (H100)." in warnings(score(snapshot))


def test_an_empty_challenge_has_columns_and_no_standings():
    results = score(Snapshot())
    assert (results.standings, results.has_final) == ([], True)


def test_a_table_with_an_empty_cell_withholds_that_final():
    def team(name, status, delay, **values):
        return TeamComponents(name, status, {"overall": {"delay": Decimal(delay)}, "zh": values, "en": values})

    teams = [team("A", "ranked", 1, interruption=Decimal(80)), team("B", "baseline", 2, interruption=50, rejection=50)]
    results = load_aggregator(load_protocol("humdial-track2")).score_components(teams)
    assert finals(results) == [("B", 52, 1), ("A", None, None)]
    assert "rejection" in str(results.standing("A").withheld)


def test_a_table_in_one_language_or_in_shares_is_warned_of_and_two_baselines_are_refused():
    def score_statuses(*statuses):
        values = {"zh": {"interruption": 0.8, "rejection": 0.5, "delay": 1}}
        teams = [TeamComponents(f"Team {number}", status, values) for number, status in enumerate(statuses)]
        return load_aggregator(load_protocol("humdial-track2")).score_components(teams)

    assert "no values in: en" in warnings(score_statuses("ranked", "baseline"))
    assert "Write 0.8 as 80" in warnings(score_statuses("ranked", "baseline"))
    with pytest.raises(InputError, match="only one"):
        score_statuses("baseline", "baseline")
