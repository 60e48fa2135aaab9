import shutil

import pytest

from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Response
from humdial.demo.corpus import build_track2
from tests.fixtures.challenges import import_once
from tests.fixtures.replay import replayed


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    """Two teams on four English scenarios, which is quick to measure."""
    out = tmp_path_factory.mktemp("duplex")
    build_track2(out, 1, teams=["Attentive", "Stubborn"], transcripts=True)
    for folder in list(out.glob("**/*_test_nondev/*")):
        if folder.parent.name != "en_test_nondev" or folder.name not in ("ask", "deny", "backchannel", "pause"):
            shutil.rmtree(folder)
    return out


@pytest.fixture
def imported(db, small_corpus):
    return import_once("Duplex", "humdial-track2", small_corpus, {"Stubborn": "baseline"}, {"transcripts": True})


@replayed
def measure(challenge):
    start_run(challenge, stages=["measure"])
    run_due_jobs()
    return challenge


@pytest.fixture
def measured(imported):
    measure(imported)
    return imported


@pytest.fixture
def response_of():
    return lambda team, task: Response.objects.get(team__name=team, item__task=task, current=True)
