"""`humdial evaluate`. Most tests take its road on the test's own database, and one runs the real process."""

import json
import sqlite3

import pytest
from playwright.sync_api import expect

import humdial as library
from benchmarks.harness.stand_in_chat import StandInChat
from challenge.common.problems import InputError
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Challenge
from scoring.domain.duplex.delay_anchors import read_anchors, write_anchors
from scoring.domain.evidence import compute_results
from scoring.domain.scorecards import read_scorecard
from tests.fixtures.browser import serious_accessibility_findings

TRACK1 = ("--protocol", "humdial-track1")


def test_the_real_process_pays_once_and_leaves_the_installation_alone(stand_in, track1_corpus, tmp_path, monkeypatch):
    """It is also the one test of a live system, and of a sample that was driven."""
    environment = {"HUMDIAL_HOME": tmp_path / "home", "DATABASE_URL": f"sqlite:///{tmp_path}/real.sqlite3"}
    for name, value in (environment | stand_in.environment).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scoring").mkdir()
    (tmp_path / "scoring" / "__init__.py").write_text("raise SystemExit('a folder of the researcher')")
    testset = track1_corpus / "testset"
    with StandInChat() as system:  # It answers Chinese in English too.
        live = {"kind": "chat", "url": system.url, "model": system.model}
        first = library.evaluate(testset, protocol="humdial-track1", sample=6, seed=3, **live)
    assert (first.name, first.as_json()["sample"]) == ("stand-in", {"items": 6, "of": 18, "seed": 3})
    assert (first.scores["T1"].count, first.faulty, first.errors) == (2, 3, [])
    assert sum("is a sample" in str(warning) for warning in first.warnings) == 1

    asked = len(stand_in.requests)
    (outputs,) = tmp_path.glob("stand-in-*")
    again = library.evaluate(testset, outputs, protocol="humdial-track1")
    assert (again.scores, again.sample, len(stand_in.requests)) == (first.scores, first.sample, asked)

    assert [path.name for path in (tmp_path / "home").iterdir()] == ["cache"]
    assert not (tmp_path / "real.sqlite3").exists()
    workbench = tmp_path / "home" / "cache" / "evaluations"
    kept = sqlite3.connect(workbench / "humdial.sqlite3").execute("SELECT count(*) FROM judging_verdict").fetchone()
    assert kept == (asked,) and not (workbench / "store").exists()


def test_the_figures_are_those_of_a_challenge(evaluate_here, track2, track2_corpus, stand_in, humdial):
    track2.protocol_source = write_anchors(track2.protocol_source, read_anchors("2026"))
    track2.save()
    start_run(track2)
    run_due_jobs()
    asked = len(stand_in.requests)
    printed = humdial(
        "evaluate",
        track2_corpus / "testset",
        track2_corpus / "submissions" / "Jumpy",
        *("--protocol", "humdial-track2", "--transcripts", "--json", "--no-report"),
    )
    (row,) = json.loads(printed.stdout)["leaderboard"]
    standing = compute_results(track2).standing("Jumpy")
    assert row["final"] == standing.final is not None
    assert {key: each["value"] for key, each in row["figures"]["zh"].items()}.items() <= {
        (key, figure.value) for key, figure in standing.figures["zh"].items()
    }
    assert len(stand_in.requests) == asked > 0
    assert "puts 0.624 s at 100 points" in printed.stderr


def test_with_no_judge_it_says_what_is_missing(evaluate_here, track1_corpus, humdial, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = humdial("evaluate", track1_corpus / "testset", track1_corpus / "submissions" / "Aurora", *TRACK1)
    assert printed.exit_code == 0 and "Nothing could be scored." in printed.stdout
    assert "No judge is set up" in printed.stderr and "There are no raters here" in printed.stderr
    assert read_scorecard(tmp_path / "Aurora.html").scores == {}


def test_a_judge_that_fails_is_no_success(evaluate_here, track1_corpus, stand_in, settings, humdial):
    settings.HUMDIAL_JUDGE_KEY = "a-wrong-key"
    outputs = track1_corpus / "submissions" / "Aurora"
    printed = humdial("evaluate", track1_corpus / "testset", outputs, *TRACK1, "--sample", 6, "--no-report")
    assert printed.exit_code == 4
    assert "on a sample of 6 of 18 items" in printed.stdout
    assert "Replies that the judge has not scored: 2." in printed.stderr and "a-wrong-key" not in printed.output


def test_mistakes_are_refused_before_any_work(evaluate_here, track1_corpus, tmp_path):
    testset, outputs = track1_corpus / "testset", track1_corpus / "submissions" / "Aurora"
    for arguments, words in [
        ({"protocol": "humdial-track2", "anchors": "teams"}, "cannot set its own delay anchors"),
        ({"anchors": "2026"}, "no delay score"),
        ({"report": tmp_path / "results.zip"}, "must end in .html"),
        ({"protocol": "mushra"}, "one system has no score"),
        ({"sample": 0}, "above 0"),
        ({"smaple": 3}, "Give a kind of system"),
    ]:
        with pytest.raises(InputError, match=words):
            library.evaluate(testset, outputs, **{"protocol": "humdial-track1", **arguments})
    assert not Challenge.objects.exists()
    with pytest.raises(InputError, match="Choose among: task1, task2, task3"):
        library.evaluate(testset, outputs, protocol="humdial-track1", tasks="task9")


def test_a_drive_that_must_be_repeated_names_its_folder_or_leaves_none(
    evaluate_here, track1_corpus, humdial, tmp_path, monkeypatch
):
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    with StandInChat() as system:
        live = ("evaluate", track1_corpus / "testset", *TRACK1, "--kind", "chat", "--url", system.url, "--sample", 2)
        assert humdial(*live, "--model", "misspelt").exit_code == 1
        assert list(here.iterdir()) == []

        system.faults += ["flagged"]
        unfinished = humdial(*live, "--model", system.model, "--name", "unfinished")
        unjudged = humdial(*live, "--model", system.model, "--name", "unjudged", "--task", "task1")
    assert (unfinished.exit_code, unjudged.exit_code) == (1, 0)
    for printed, folder in zip((unfinished, unjudged), sorted(here.glob("un*-*")), strict=True):
        assert f"{folder.name}: The replies are kept here." in printed.stderr


@pytest.mark.browser
def test_the_report_plays_the_worst_replies_in_both_languages_offline(
    transactional_db, evaluate_here, track1_corpus, stand_in, new_page, tmp_path
):
    name, report = "<b>Cinder</b>", tmp_path / "report.html"
    outputs = track1_corpus / "submissions" / "Cinder"
    scorecard = library.evaluate(
        track1_corpus / "testset", outputs, protocol="humdial-track1", name=name, report=report, worst=3, tasks="task3"
    )
    assert read_scorecard(report) == scorecard
    page = new_page(None, language="zh", phone=True, dark=True)
    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.get_by_role("heading", name="得分最低的回复")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.get_by_label("English").check()
    expect(page.get_by_role("heading", name="得分最低的回复")).to_be_hidden()
    expect(page.get_by_text("This is a sample of 6 of the test set's 18 items")).to_be_visible()
    cards = page.locator(".worst-item")
    values = [each.value for each in scorecard.results.items if each.dimension == "task3_d1" and not each.fault]
    assert [float(each) for each in cards.locator("[data-in=en] .marks b").all_inner_texts()] == sorted(values)[:3]
    assert cards.first.locator("[data-in=en] .marks .muted").inner_text()
    player = cards.first.locator("audio").last
    player.evaluate("audio => audio.play()")
    assert player.evaluate("audio => new Promise(done => (audio.ontimeupdate = () => done(audio.duration)))") > 1
    assert serious_accessibility_findings(page) == []
