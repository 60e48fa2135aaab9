import csv
import io
import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.domain.studies import official_study
from challenge.protocol import load_protocol
from scoring.aggregators.base import aggregate
from scoring.aggregators.snapshot import Rating, Verdict
from scoring.domain.audit.corrected import correct_leaderboard
from scoring.domain.audit.corrected_formats import set_beside, warn_of
from scoring.domain.audit.samples import draw_audit_study
from scoring.domain.releases.archive import open_record, read_archive
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from scoring.domain.releases.verification import verify_archive
from tests.fixtures.audits import build_challenge, judge_all, rate_all
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.releases import exported, repacked, replacing
from tests.fixtures.snapshots import TRACK1, set_faults, track1_snapshot

JUDGED = [each.key for each in TRACK1.dimensions_of(scored_by="judge")]


def audit(snapshot, levels, clips, keys=JUDGED, noise=0, seed=1):
    """People give each team its level on `clips` items of each language and task."""
    dice, numbers = Random(seed), {item.id: int(item.key) for item in snapshot.items}
    for verdict in snapshot.verdicts:
        verdict.judge = "gpt"
        if verdict.team in levels and numbers[verdict.item] < clips:
            level = levels[verdict.team] + dice.gauss(0, noise)
            for key in set(keys).intersection(verdict.scores):
                snapshot.ratings.append(Rating(verdict.team, verdict.item, key, level, "ann", "Audit", "audit"))
    return snapshot


def finals(results):
    return {each.team: (each.final, each.rank) for each in results.standings}


def test_a_favourite_falls_and_its_penalties_stand():
    snapshot = audit(track1_snapshot({"A": 4, "B": 3}, count=20), {"A": 1, "B": 3}, 16)
    set_faults(snapshot, "B", "en/task1/0", "missing")
    official, corrected = aggregate(TRACK1, snapshot), correct_leaderboard(TRACK1, snapshot)
    assert finals(corrected.results) == {"B": (2.99, 1), "A": (2.5, 2)}
    assert [each.moved for each in set_beside(official, corrected)] == [1, -1]
    assert corrected.results.standing("B").figure("T1", "en").value == pytest.approx((19 * 3 + 1) / 20)
    assert [column.key for column in corrected.results.columns if column.headline] == ["final", "T1", "T2", "D1"]
    assert not corrected.partial and aggregate(TRACK1, snapshot).standings == official.standings


def test_too_few_ratings_correct_nothing_and_an_unaudited_dimension_stands():
    levels = {"A": 4, "B": 3}
    assert correct_leaderboard(TRACK1, audit(track1_snapshot(levels, count=20), levels, 14)) is None
    corrected = correct_leaderboard(
        TRACK1, audit(track1_snapshot(levels, count=20), {"A": 2, "B": 3}, 15, ["task3_d1"])
    )
    assert corrected.partial and finals(corrected.results)["A"] == (3.8, 1)


def test_a_team_outside_the_sample_does_not_compete_on_the_judges_word():
    snapshot = audit(track1_snapshot({"New": 5, "A": 4, "B": 3}, count=16), {"A": 4, "B": 3}, 15)
    corrected = correct_leaderboard(TRACK1, snapshot)
    assert finals(corrected.results) == {"A": (4, 1), "B": (3, 2), "New": (None, None)}
    assert "New" in str(warn_of(corrected)[0])
    assert not any(each.moved for each in set_beside(aggregate(TRACK1, snapshot), corrected))


def test_overruling_the_errors_that_the_sample_showed_does_not_flatter_the_judge():
    snapshot = audit(track1_snapshot({"A": 4, "B": 3}, count=20), {"A": 2, "B": 3}, 15, ["task3_d1"], noise=0.5)
    before = correct_leaderboard(TRACK1, snapshot).results.standing("A")
    wrong = {each.item: each.score for each in snapshot.ratings if (each.team, each.purpose) == ("A", "audit")}
    for verdict in [each for each in snapshot.verdicts if each.team == "A" and each.item in wrong]:
        verdict.official = False
        snapshot.verdicts.append(Verdict("A", verdict.item, {"task3_d1": wrong[verdict.item]}, source="overruling"))
    assert correct_leaderboard(TRACK1, snapshot).results.standing("A") == before


def test_the_clips_that_are_asked_for_settle_the_question_unless_none_would():
    def corrected(clips, gap):
        snapshot = track1_snapshot({"A": 3, "B": 3}, count=120, raters=8)
        audit(snapshot, {"A": 3 + gap, "B": 3}, clips, ["task3_d1"])
        for rating in snapshot.ratings:  # The teams' clips differ, with a known spread and no error in the gap.
            number = int(rating.item.rsplit("/")[-1])
            if rating.purpose == "audit":
                rating.score += (-1) ** (number if rating.team == "A" else number // 2)
        return correct_leaderboard(TRACK1, snapshot)

    (question,) = corrected(16, 0.45).open_questions
    assert (question.first, question.second) == ("A", "B") and 32 < question.more_clips < 100
    assert corrected(16 + question.more_clips // 2, 0.45).open_questions == []
    assert corrected(16, 0.05).open_questions[0].more_clips is None


def test_track_twos_final_follows_from_corrected_successes():
    (path,) = Path(__file__).parents[3].glob("compatibility/0.1.0/*2*-release.zip")
    record = open_record(read_archive(path)[1])
    protocol, snapshot = load_protocol("humdial-track2"), record.snapshot
    doubted = {item.id for item in snapshot.items if item.task == protocol.tasks[0].key}
    as_people = [
        replace(each, scores={"behaviour": "C_UNKNOWN"}) if each.item in doubted else each for each in snapshot.verdicts
    ]
    snapshot.ratings = [
        Rating(each.team, each.item, "behaviour", each.scores["behaviour"], "ann", "Audit", "audit")
        for each in as_people
        if each.official and each.scores
    ]
    expected = aggregate(protocol, replace(snapshot, verdicts=as_people))
    assert finals(correct_leaderboard(protocol, snapshot).results) == finals(expected) != finals(record.results)


@pytest.fixture
def audited(db):
    challenge = build_challenge(items=14, tasks=("task1", "task2", "task3"))
    judge_all(challenge, "Biased", favour={"Cinder": 1.5}, official=True)
    rate_all(official_study(challenge))
    rate_all(draw_audit_study(challenge, ["task3_d1"], clips_per_team=20, seed=1))
    return challenge


def test_exports_a_release_and_calibrate_agree_and_verify_recomputes_it(audited, humdial):
    corrected = json.loads(exported(audited, "json"))["corrected"]
    cinder = next(row for row in corrected["leaderboard"] if row["team"] == "Cinder")
    assert cinder["final"] < cinder["official"]["final"] - 0.1
    rows = csv.DictReader(io.StringIO(exported(audited, "csv", "corrected").decode("utf-8-sig")))
    row = next(row for row in rows if (row["team"], row["column"]) == ("Cinder", "final"))
    assert [float(row["low"]), float(row["high"])] == pytest.approx(cinder["interval"])

    archive = Path(freeze_release(audited).archive.path)
    output = json.loads(humdial("calibrate", archive, "--json").stdout)
    assert [row["final"] for row in output["corrected"]["leaderboard"]] == [
        r["final"] for r in corrected["leaderboard"]
    ]
    for group in output["groups"]:
        score = next(each for each in group["corrected"] if each["system"] == "Cinder")
        assert score["estimate"] == pytest.approx(cinder["figures"][group["language"]]["D1"]["value"])
    assert "Official final" in humdial("calibrate", archive).stdout

    assert verify_archive(archive).intact
    forged = repacked(archive, replacing("figures/corrected.json", b'"rank": 3', b'"rank": 1'), rehash=True)
    (difference,) = verify_archive(forged).differences
    assert "corrected.json / results / standings / Cinder / rank" in str(difference)


def test_calibrate_warns_of_a_table_whose_sample_is_the_judges_best(humdial, tmp_path):
    rows = [f"gpt,A,{item},{1 + item // 20},judge" for item in range(100)]
    rows += [f"ann,A,{item},{3 + item % 2},human" for item in range(70, 100)]
    (tmp_path / "t.csv").write_text("\n".join(["rater,system,item,score,kind", *rows]))
    result = humdial("calibrate", tmp_path / "t.csv")
    assert "not a random sample for: A" in result.stderr and "30 of 100" in result.stdout


def test_a_release_with_no_audit_cannot_show_one(db, client_of, member):
    challenge = build_challenge(items=2)
    release = freeze_release(challenge, accept_unscored="A test.")
    page = client_of(member(challenge)).post(release.get_absolute_url(), {"audience": "public", "shows_audit": "on"})
    assert "holds no audit" in page.text and not challenge.releases.get().is_public


@pytest.mark.browser
def test_an_organizer_reads_the_correction_and_puts_it_on_the_public_page(page_of, audited, member, client):
    release, public = freeze_release(audited), reverse("public-leaderboard", args=[audited.slug])
    publish_release(release)
    assert "Corrected by people" not in client.get(public).text
    page = page_of(member(audited))
    page.goto(reverse("audit", args=[audited.slug]))
    page.get_by_role("link", name="Corrected by people").click()
    expect(page.get_by_text("30 / 42")).to_have_count(2)
    assert serious_accessibility_findings(page) == []
    page.goto(release.get_absolute_url())
    page.get_by_label("Show the judge audit on its page").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved.").wait_for()
    assert "favours Cinder" in client.get(public).text and "Corrected by people" in client.get(public).text
