import pytest

from annotation.domain.ratings import NewRating, counting_ratings, record_ratings
from annotation.domain.studies import official_study
from challenge.common.problems import InputError
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Erratum
from judging.domain.verdicts import counting_verdicts
from judging.models import Judge, Measurement
from scoring.domain.errata.changes import preview_errata, undo_erratum
from scoring.domain.errata.corrections import correct_item
from scoring.domain.evidence import compute_results
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.stored import verify_release
from scoring.domain.results_cache import current_results
from tests.fixtures.scored import record_verdict

KEY = "task3_3_en_0001_0001"


def counting(challenge):
    verdicts = {each.id for each in counting_verdicts(challenge).values()}
    return verdicts, set(counting_ratings(official_study(challenge)).values_list("pk", flat=True))


def test_a_text_outdates_verdicts_and_ratings_and_undo_brings_them_back(scored):
    item, before, (verdicts, ratings) = scored.items.get(key=KEY), compute_results(scored), counting(scored)
    assert not current_results(scored).results.unscored

    def change():
        return correct_item(item, {"turns.1.text": "Something else"}, reason="Misheard")

    assert preview_errata(scored, change).amendment.verdicts_out_of_force == 3
    assert not Erratum.objects.exists() and counting(scored) == (verdicts, ratings)
    erratum = change()

    assert [len(old - new) for old, new in zip((verdicts, ratings), counting(scored), strict=True)] == [3, 18]
    assert current_results(scored).results.unscored
    assert current_results(scored).results == compute_results(scored)
    study, judge = official_study(scored), Judge.objects.get()
    for response in item.responses.filter(current=True):
        record_verdict(response, judge, {each.key: 1 for each in scored.protocol.dimensions_of(item.task, "judge")})
    clips, raters = study.clips.filter(item=item, state="active"), scored.raters.filter(language="en")
    record_ratings(study, [NewRating(r, clip, dict.fromkeys(clip.dimensions, 1)) for clip in clips for r in raters])
    assert not verify_release(freeze_release(scored)).differences

    undo_erratum(erratum, reason="It was right")

    assert counting(scored) == (verdicts, ratings)
    assert current_results(scored).results == compute_results(scored) == before
    assert scored.items.get(key=KEY).digest == item.digest


def test_raters_see_no_label_and_nobody_sees_a_later_turn(scored):
    item, (verdicts, ratings) = scored.items.get(key=KEY), counting(scored)
    turn = item.content["scored_turn"] + 1
    assert turn < len(item.content["turns"])

    first = correct_item(item, {f"turns.{turn + 1}.text": "Later"}, reason="Misheard")
    assert counting(scored) == (verdicts, ratings)
    correct_item(item, {f"turns.{turn}.emotion": "wistful"}, reason="Mislabelled")
    assert len(verdicts - counting(scored)[0]) == 3 and counting(scored)[1] == ratings

    with pytest.raises(InputError, match="corrected again"):
        undo_erratum(first, reason="Out of order")
    with pytest.raises(InputError, match="which turn is scored"):
        correct_item(item, {f"turns.{turn}.emotion": "neutral"}, reason="Mislabelled")


def test_a_time_moves_the_event_and_outdates_measurements_while_a_text_does_not(measured):
    item, before = measured.items.get(task="ask"), compute_results(measured)
    in_force = Measurement.objects.filter(current=True, response__current=True).values_list("pk", flat=True)
    earlier = set(in_force.all())
    correct_item(item, {"segments.2.text": "Why?"}, reason="Misheard")
    assert set(in_force.all()) == earlier

    start = item.content["segments"][1]["start"] + 0.2
    erratum = correct_item(item, {"segments.2.start": start}, reason="Too early")

    assert measured.items.get(task="ask").content["event"][0] == start
    assert set(in_force.all()) == set(in_force.exclude(response__item=item)) != earlier
    start_run(measured, stages=["measure"])
    run_due_jobs()
    assert len(in_force.all()) == len(earlier) and compute_results(measured) != before
    undo_erratum(erratum, reason="It was right")
    assert set(in_force.all()) == earlier and compute_results(measured) == before


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"segments.9.text": "x"},
        {"segments.1.text": " "},
        {"segments.2.end": 9e9},
        {"segments.2.start": "soon"},
        {"segments.2.start": float("nan")},
        {"event.start": 0.01},
    ],
)
def test_a_bad_value_changes_nothing(imported, values):
    item = imported.items.get(task="ask")
    with pytest.raises(InputError):
        correct_item(item, values, reason="Why not")
    assert imported.items.get(task="ask").content == item.content and not Erratum.objects.exists()
