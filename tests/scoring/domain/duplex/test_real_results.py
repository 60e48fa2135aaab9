"""Against the published leaderboard, and against one team's real run."""

import csv
import json

import pytest

from challenge.common.problems import Report
from challenge.protocol import load_protocol
from challenge.readers.duplex.layout import Layout
from scoring.aggregators.base import aggregate
from scoring.aggregators.snapshot import Item, Measurement, Response, Snapshot, Team, Verdict
from scoring.domain.duplex.label_files import ContentTags


def test_all_ten_published_finals_and_ranks_are_reproduced(reference_data, humdial):
    table = reference_data / "published" / "track2-components.csv"
    rows = json.loads(humdial("score", table, "--protocol", "humdial-track2", "--json").stdout)["leaderboard"]
    with (reference_data / "published" / "track2-expected.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert [(row["team"], row["final"], row["rank"]) for row in rows] == [
        (row["team"], float(row["final"]), int(row["rank"]) if row["rank"] else None) for row in expected
    ]
    # Badcat's is 72.5 for a published 72.6, as the published delays are rounded.
    assert [row["delay_score"] for row in rows] == pytest.approx([float(r["delay_score"]) for r in expected], abs=0.101)


def read_json(folder, ending):
    return next((json.loads(path.read_text()) for path in folder.glob(f"*{ending}")), None)


def add_folder(snapshot, protocol, folder):
    """The run has labels and intervals for each item, but only a count and a mean of first responses."""
    layout = Layout(protocol)
    language, task = layout.language_of([folder.parent.name]), layout.scenario_named(folder.name)
    first, waits = read_json(folder, "_ftd.json"), read_json(folder, "reject_rate.json")
    intervals = (read_json(folder, "_latency_results.json") or {}).get("results", [])
    labels = [
        verdict.scores
        for path in folder.glob("*_content_tags.jsonl")
        for verdict in ContentTags().read(path.read_text(), path.as_posix(), protocol, Report())
    ]
    for number in range(waits["total"] if waits else len(labels)):
        item = f"{language}/{task}/{number}"
        delay = first["avg_first_time_delay"] if number < first["num_samples"] else None
        found = intervals[number] if number < len(intervals) else {}
        values = {
            "system_spans": [],
            "stop_intervals": found.get("latency_stop_list", []),
            "response_intervals": found.get("latency_resp_list", []),
            "first_response": {"words": {"delay": delay, "waited": bool(waits) and number < waits["ahead"]}},
        }
        snapshot.items.append(Item(item, language, task, str(number)))
        snapshot.responses.append(Response("Badcat", item))
        snapshot.measurements.append(Measurement("Badcat", item, "duplex-timing", values))
        snapshot.verdicts += [Verdict("Badcat", item, scores) for scores in labels[number : number + 1]]


def test_the_aggregation_reproduces_badcats_run_on_the_dev_set(reference_data):
    protocol, snapshot = load_protocol("humdial-track2"), Snapshot(teams=[Team("Badcat")])
    for folder in sorted((reference_data / "badcat-dev").glob("*/*/")):
        add_folder(snapshot, protocol, folder)
    figures = aggregate(protocol, snapshot).standing("Badcat").figures

    keys = ("interruption", "rejection", "stop_latency", "response_latency", "first_response_delay", "delay")
    assert [figures["zh"][key].value for key in keys] == [93.2, 49.0, 0.776, 2.095, 1.533, 1.468]
    assert [figures["en"][key].value for key in keys] == [86.2, 51.0, 1.436, 2.826, 1.862, 2.041]
    assert [figures["overall"][key].value for key in ("interruption", "rejection", "delay")] == [89.7, 50.0, 1.755]
