"""What the page "What changed" says, from records that need no database, and across a rename."""

from copy import deepcopy
from dataclasses import replace

import pytest

from challenge.protocol import read_protocol_source
from scoring.aggregators.results import Results, Standing
from scoring.aggregators.snapshot import Item, Rating, Response, Snapshot, Team, Verdict
from scoring.domain.exports.record import Record
from scoring.domain.releases.changes import find_changes, take_fingerprint
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.stored import release_changes

ONE, TWO = "en/task1/1", "en/task1/2"
BEFORE = Snapshot(
    teams=[Team("A")],
    items=[Item(name, *name.split("/")) for name in (ONE, TWO)],
    responses=[Response("A", ONE), Response("A", TWO)],
    ratings=[Rating("A", ONE, "task3_d2", 2, "x"), Rating("A", ONE, "task3_d2", 4, "y", excluded="rater excluded")],
    verdicts=[Verdict("A", ONE, {"task1_d1": 3}, "j"), Verdict("A", TWO, {"task1_d1": 5}, "j")],
)
FIRST, SECOND = BEFORE.verdicts
OVERRULED = [replace(FIRST, official=False), SECOND, Verdict("A", ONE, {"task1_d1": 1}, source="overruling")]


def causes(before, after):
    results, source = Results([], [], [Standing("A", "ranked")]), read_protocol_source("humdial-track1")
    old, new = (take_fingerprint(Record("", source, replace(deepcopy(BEFORE), **each))) for each in (before, after))
    return [str(cause) for team in find_changes(results, old, results, new).teams for cause in team.causes]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"verdicts": [replace(FIRST, official=False), SECOND, FIRST]}, []),
        ({"verdicts": [replace(FIRST, scores={"task1_d1": 3.0, "task3_d2": 1}), SECOND]}, []),
        ({"verdicts": [replace(FIRST, scores={"task1_d1": 1}), SECOND]}, ["Some replies have other verdicts."]),
        ({"verdicts": []}, ["Replies that no longer have a verdict: 2."]),
        ({"verdicts": OVERRULED}, ["Verdicts overruled by a person: 1."]),
        ({"excluded_clips": [("A", TWO)]}, ["Clips excluded: 1."]),
        ({"items": [*BEFORE.items, Item("en/task1/3", "en", "task1", "3")]}, []),
        (
            {"ratings": [replace(each, excluded="" if each.excluded else "rater excluded") for each in BEFORE.ratings]},
            ["Other ratings count."],
        ),
    ],
)
def test_a_cause_is_named_only_when_it_is_true(after, expected):
    assert causes({}, after) == expected


def overruling(item, **state):
    return Verdict("A", item, {"task1_d1": 1}, source="overruling", **state)


WITHDRAWN = overruling(ONE, official=False, status="withdrawn")
LAPSED = overruling(ONE, official=False, status="replaced")
ONE_NEW, ONE_WITHDRAWN = "Verdicts overruled by a person: 1.", "Overrulings withdrawn: 1."


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (OVERRULED, [FIRST, SECOND, WITHDRAWN], [ONE_WITHDRAWN]),
        (OVERRULED, [FIRST, replace(SECOND, official=False), WITHDRAWN, overruling(TWO)], [ONE_NEW, ONE_WITHDRAWN]),
        (OVERRULED, [*OVERRULED[:2], WITHDRAWN, overruling(ONE)], [ONE_NEW, ONE_WITHDRAWN]),
        (OVERRULED, [*OVERRULED[:2], overruling(ONE, official=False), overruling(ONE)], [ONE_NEW]),
        (BEFORE.verdicts, [FIRST, SECOND, WITHDRAWN], []),
        (OVERRULED, [FIRST, SECOND, LAPSED], ["Overrulings that no longer apply: 1."]),
        (OVERRULED, BEFORE.verdicts, ["Overrulings that no longer apply: 1."]),
        ([FIRST, SECOND, LAPSED], OVERRULED, ["Overrulings that apply again: 1."]),
    ],
)
def test_a_withdrawn_overruling_is_named_and_never_counted_as_a_new_one(before, after, expected):
    assert causes({"verdicts": before}, {"verdicts": after}) == expected


def test_teams_that_swap_names_are_followed_even_from_an_old_release(scored):
    first = freeze_release(scored)
    old_style = {name: {"verdicts": "hashed in another way"} for name in first.fingerprint["teams"]}
    scored.releases.update(fingerprint={**first.fingerprint, "version": None, "teams": old_style})
    first.refresh_from_db()
    for old, new in [("Aurora", "Spare"), ("Cinder", "Aurora"), ("Spare", "Cinder")]:
        scored.teams.filter(name=old).update(name=new)

    changes = release_changes(first, freeze_release(scored))
    assert [(each.team, each.moves, list(map(str, each.causes))) for each in changes.teams] == [
        ("Cinder", [], ["It was renamed from “Aurora”."]),
        ("Aurora", [], ["It was renamed from “Cinder”."]),
    ]
    assert scored.releases.get(number=1).fingerprint["version"] is not None
