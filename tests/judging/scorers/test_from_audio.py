"""From audio alone, through the real detector and a real Whisper, to a leaderboard."""

import os
from unittest.mock import Mock

import pytest

from benchmarks.harness.stand_in_judge import StandInJudge
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Response
from humdial.demo.challenges import import_corpus
from humdial.demo.corpus import build_track2
from judging.domain.exhibits import words_of
from judging.maths.likeness import tokens_of
from judging.models import Measurement
from judging.speech import whisper
from scoring.domain.evidence import compute_results
from tests.fixtures.voices import tiny_whisper


def standings(challenge):
    start_run(challenge)
    run_due_jobs()
    return {standing.team: standing for standing in compute_results(challenge, intervals=False).standings}


def test_three_items_reach_the_leaderboard_and_the_judge(transactional_db, small, settings, monkeypatch):
    monkeypatch.setenv("HUMDIAL_ASR_MODEL", tiny_whisper())
    recognise = Mock(wraps=whisper.recognise)
    monkeypatch.setattr(whisper, "recognise", recognise)
    teams = standings(small)
    assert len(recognise.call_args_list[0].args[1]) >= 8  # both runs of four responses, at once
    assert recognise.call_count <= 2  # and then whatever got no words
    assert {name: team.figure("interruption", "en").value for name, team in teams.items()} == {
        "Attentive": 100,
        "Stubborn": 0,
    }
    assert teams["Attentive"].figure("delay", "en").value < teams["Stubborn"].figure("delay", "en").value

    response = Response.objects.get(team__name="Attentive", item__task="ask")
    event_end = response.item.content["event"][1]
    assert "hours" in tokens_of(word.text for word in words_of(response)["output"] if word.start > event_end)

    with StandInJudge() as judge:
        settings.HUMDIAL_JUDGE_URL, settings.HUMDIAL_JUDGE_MODEL = judge.url, judge.model
        standings(small)
    assert " hours" in response.verdicts.get().prompt


@pytest.mark.optin
def test_the_whole_corpus(transactional_db, monkeypatch, tmp_path):
    monkeypatch.setenv(
        "HUMDIAL_ASR_MODEL", os.environ.get("HUMDIAL_TEST_WHISPER") or pytest.skip("Set HUMDIAL_TEST_WHISPER")
    )
    scripted = build_track2(tmp_path)
    teams = standings(import_corpus("Audio alone", "humdial-track2", tmp_path, {"Stubborn": "baseline"}))
    assert teams["Attentive"].rank == 1
    assert teams["Stubborn"].figure("delay_score").value == 60

    fields = ("response__team__name", "response__item__language", "response__item__task", "response__item__key")
    estimates = Measurement.objects.filter(scorer="duplex-rules", current=True, lacks_words=False)
    agreeing = [
        label == scripted["/".join(name)].replace("silent", "C_UNKNOWN")
        for *name, label in estimates.values_list(*fields, "values__label")
    ]
    print(f"{sum(agreeing)} of {len(agreeing)} agree;", {name: team.final for name, team in teams.items()})
    assert len(agreeing) == 144
    assert sum(agreeing) / len(agreeing) >= 0.95
