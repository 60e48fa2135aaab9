"""Protocols other than Track I, written as data alone."""

import pytest

from challenge.protocol import parse_protocol
from scoring.aggregators.base import aggregate
from scoring.aggregators.means.options import find_mistakes
from scoring.aggregators.snapshot import Item, Measurement, Response, Snapshot, Team, Verdict

BASE = """
format = 1
name = "sample"
title = "Sample"
languages = ["zh", "en"]
reader = "dialogues"
tasks = [{ key = "talk", title = "Talk" }]
dimensions = [
    { key = "right", title = "Right", tasks = ["talk"], scored_by = "scorer", needs = ["text"], penalty = 0 },
    { key = "latency", title = "Latency", tasks = ["talk"], scored_by = "scorer" },
    { key = "act", title = "Act", tasks = ["talk"], scored_by = "judge", levels = [
        { value = "stop", text = "Stops" }, { value = "go", text = "Goes on" },
    ] },
]
"""


def protocol(**keys):
    table = "breakdowns" if "tag" in keys else "columns"
    lines = [f"{key} = {value}" for key, value in {"key": '"figure"', "title": '"Figure"', **keys}.items()]
    return parse_protocol(f"{BASE}[[scoring.{table}]]\n" + "\n".join(lines), check=False)


def snapshot(*rows):
    """Each row is a language, the item's tags, and what was measured (None: not yet)."""
    made = Snapshot(teams=[Team("A")])
    for number, (language, tags, values) in enumerate(rows):
        made.items.append(Item(str(number), language, "talk", str(number), tags))
        made.responses.append(Response("A", str(number)))
        if values is not None:
            made.measurements.append(Measurement("A", str(number), "scorer", values))
    return made


def figure(rules, evidence, scope="overall"):
    return aggregate(rules, evidence).standing("A").figure("figure", scope)


def test_with_no_weights_there_is_no_final_no_rank_and_nothing_withheld():
    results = aggregate(protocol(dimensions='["right"]'), snapshot(("zh", {}, {"right": True})))
    (standing,) = results.standings
    assert not results.has_final
    assert (standing.final, standing.rank, standing.withheld, results.differences) == (None, None, None, [])


def test_an_undefined_measurement_is_left_out_and_a_missing_one_is_outstanding():
    evidence = snapshot(*(("zh", {}, v) for v in ({"latency": 1}, {"latency": [2, 6]}, {"latency": None}, None)))
    latency = figure(protocol(dimensions='["latency"]'), evidence)
    assert (latency.value, latency.count, latency.outstanding) == (3, 2, 1)


def test_a_fault_gets_the_protocols_penalty_or_no_value_where_it_has_none():
    evidence = snapshot(("zh", {}, {"right": 1, "latency": 2}), ("zh", {}, {}))
    evidence.responses[1].faults = ("missing",)
    right, latency = (figure(protocol(dimensions=f'["{key}"]'), evidence) for key in ("right", "latency"))
    assert [(each.value, each.count, each.penalised) for each in (right, latency)] == [(0.5, 2, 1), (2, 1, 1)]


@pytest.mark.parametrize(("languages", "expected"), [('"mean"', 50), ('"pooled"', 75)])
def test_a_percentage_is_the_mean_of_the_languages_or_of_all_items(languages, expected):
    evidence = snapshot(*[("zh", {}, {"right": True})] * 3, ("en", {}, {"right": False}))
    assert figure(protocol(dimensions='["right"]', unit='"%"', languages=languages), evidence).value == expected


def test_a_column_takes_only_items_with_its_tags_and_the_languages_that_have_some():
    tags = [{"voice": "conflict"}, {"voice": "agree"}]
    evidence = snapshot(("zh", tags[0], {"right": 0}), ("zh", tags[1], {"right": 1}), ("en", tags[1], {"right": 1}))
    conflict = figure(protocol(dimensions='["right"]', tags='{ voice = ["conflict"] }'), evidence)
    assert (conflict.value, conflict.count) == (0, 1)


def test_the_share_of_a_label_leaves_out_replies_that_needed_no_verdict():
    evidence = snapshot(*[("zh", {}, {})] * 4)
    evidence.verdicts = [Verdict("A", "0", {"act": "stop"}), Verdict("A", "1", {"act": "go"})]
    evidence.verdicts.append(Verdict("A", "2", {}, status="skipped"))
    share = figure(protocol(dimensions='["act"]', share_of='"stop"', unit='"%"'), evidence)
    assert (share.value, share.count, share.outstanding) == (50, 2, 1)


def test_without_columns_each_scale_gives_its_mean_and_each_label_its_share():
    results = aggregate(parse_protocol(BASE, check=False), snapshot(("zh", {}, {})))
    assert [column.key for column in results.columns] == ["right", "latency", "act.1", "act.2"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, {"1": 1, "2": 1, "10": 0}),
        ({"cumulative": "true", "values": "[1, 10]"}, {"1": 1, "1–10": pytest.approx(2 / 3)}),
    ],
)
def test_a_breakdown_has_a_column_for_each_round_alone_or_with_all_before_it(keys, expected):
    evidence = snapshot(*(("zh", {"round": n}, {"right": n < 10}) for n in (10, 2, 1)))
    (table,) = aggregate(protocol(dimensions='["right"]', tag='"round"', **keys), evidence).tables
    assert {column.title: table.figures["A"]["overall"][column.key].value for column in table.columns} == expected


def test_repeating_each_dialogues_outcome_over_rounds_does_not_narrow_the_interval():
    def interval(rounds):
        rows = [("zh", {"dialogue": n}, {"latency": n}) for n in range(6) for _ in range(rounds)]
        latency = figure(protocol(dimensions='["latency"]'), snapshot(*rows))
        return latency.low, latency.high

    assert interval(10) == pytest.approx(interval(1))


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        ({"dimensions": '["wrong"]'}, "dimensions"),
        ({"dimensions": '["act"]'}, "dimensions"),
        ({"dimensions": '["act"]', "share_of": '"wait"'}, "share_of"),
        ({"dimensions": '["right"]', "tasks": '["sing"]'}, "tasks"),
        ({"dimensions": '["right"]', "key": '"final"'}, "key"),
    ],
)
def test_a_mistake_in_a_column_is_named_by_its_key(keys, place):
    assert [key for key, _ in find_mistakes(protocol(**keys))] == [f"scoring.columns[1].{place}"]


def test_a_column_that_the_test_set_has_no_items_for_has_no_figure():
    rules = protocol(dimensions='["latency"]', tags='{ voice = ["conflict"] }')
    results = aggregate(rules, snapshot(("zh", {"voice": "conflict"}, {}), ("en", {}, {"latency": 1})))
    assert {scope: list(own) for scope, own in results.standing("A").figures.items()} == {
        "overall": ["figure"],
        "zh": ["figure"],
        "en": [],
    }
