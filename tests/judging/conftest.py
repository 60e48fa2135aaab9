"""A Track II corpus small enough to measure in every test: two teams on three English items."""

import shutil
from itertools import product
from types import SimpleNamespace

import pytest

from tests.fixtures.challenges import import_once

SIDES = ("testset", "submissions/Attentive", "submissions/Stubborn")
TASKS = ("ask", "talk_to_others", "pause")


@pytest.fixture(autouse=True)
def long_back_off(monkeypatch):
    """A failed job waits until the test makes it due, however slow the machine is."""
    monkeypatch.setattr("challenge.jobs.execution.random", SimpleNamespace(uniform=lambda least, most: 600))


@pytest.fixture(scope="session")
def worded_corpus(track2_corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("worded")
    for side, task in product(SIDES, TASKS):
        folder = f"{side}/test/en_test_nondev/{task}"
        shutil.copytree(track2_corpus / folder, out / folder)
    return out


@pytest.fixture(scope="session")
def small_corpus(worded_corpus, tmp_path_factory):
    """Without transcripts."""
    transcripts = shutil.ignore_patterns("*_timestamp.json", "*_output.json")
    return shutil.copytree(worded_corpus, tmp_path_factory.mktemp("small") / "corpus", ignore=transcripts)


@pytest.fixture
def worded(db, worded_corpus):
    return import_once("Worded", "humdial-track2", worded_corpus, options={"transcripts": True})


@pytest.fixture
def small(db, small_corpus):
    return import_once("Small", "humdial-track2", small_corpus, {"Stubborn": "baseline"})
