"""From odd files to figures: each form in which systems write audio gives the clean run's."""

import json
import shutil

import numpy as np
import pytest
import soundfile
import soxr

from challenge.domain.imports import Source, queue_submission
from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs
from tests.fixtures import audio_forms
from tests.fixtures.audio_forms import RATE, encode

EXACT = {
    "streamed-wav": (".wav", lambda system, user: audio_forms.stating(encode(system), 0)),
    "joined-wav": (".wav", lambda system, user: audio_forms.joined(system)),
    "appended-wav": (".wav", lambda system, user: audio_forms.appended(system)),
    "piped-flac": (".flac", lambda system, user: audio_forms.flac_stating(system)),
    "user-left": (".wav", lambda system, user: encode(np.c_[user, system])),
    "unscaled-float": (".wav", lambda system, user: audio_forms.floats(system, 32767)),
}
LOSSY = {
    "joined-mp3": (".mp3", lambda system, user: audio_forms.joined(system, audio_forms.mp3)),
    "m4a": (".m4a", lambda system, user: audio_forms.m4a(system)),
    "webm": (".webm", lambda system, user: audio_forms.webm(system)),
}
CLEAN = (".wav", lambda system, user: encode(system))


def read(path):
    return soxr.resample(*soundfile.read(path, dtype="float32"), RATE)


@pytest.fixture
def package(small_corpus, tmp_path_factory):
    """Attentive's outputs, with those of the scenario `ask` in the given form."""

    def write(ending, form):
        outputs = shutil.copytree(small_corpus / "submissions/Attentive", tmp_path_factory.mktemp("form") / "outputs")
        for path in list(outputs.rglob("ask/*_output.wav")):
            (source,) = (small_corpus / "testset").rglob(f"{path.parts[-3]}/ask/{path.name.replace('_output', '')}")
            system = np.round(read(path) * 2**15) / np.float32(2**15)
            path.unlink()
            path.with_suffix(ending).write_bytes(form(system, np.resize(read(source), len(system))))
        return outputs

    return write


@pytest.fixture
def measure(humdial, small_corpus):
    def run(outputs, *options):
        result = humdial(
            "measure", small_corpus / "testset", outputs, "--protocol", "humdial-track2", "--json", *options
        )
        assert result.exit_code == 0, result.stderr
        return next(row for row in json.loads(result.stdout)["items"] if row["scenario"] == "ask"), result.stderr

    return run


@pytest.mark.parametrize("form", [*EXACT, *LOSSY])
def test_measure_gives_the_clean_run(measure, package, form):
    (clean, usual), (found, said) = measure(package(*CLEAN)), measure(package(*(EXACT | LOSSY)[form]))
    assert found["estimated_label"] == clean["estimated_label"] == "C_RESPOND"
    for key in ("first_response_delay", "stop_intervals", "response_intervals"):
        assert np.ravel(found[key]) == pytest.approx(np.ravel(clean[key]), abs=0.15 if form in LOSSY else 0)
    warning = {"user-left": "left channel is the input", "unscaled-float": "scaled down"}.get(form)
    assert warning in said if warning else said == usual


def test_the_cache_keeps_the_channels_of_one_file_apart(measure, package):
    outputs, clean = package(*EXACT["user-left"]), measure(package(*CLEAN))
    left, mixed, right = (measure(outputs, "--channel", channel) for channel in ("left", "mix", "RIGHT"))
    assert right == clean
    assert left[0] != mixed[0] != right[0] != left[0]


def test_check_names_the_input_and_takes_the_option(humdial, small_corpus, package):
    arguments = ["check", package(*EXACT["user-left"]), "--protocol", "humdial-track2"]
    assert "differ, and are mixed" in humdial(*arguments).stderr
    arguments += ["--testset", small_corpus / "testset"]
    assert "the left channel is the input" in humdial(*arguments).stderr
    assert "Warnings: 0." in humdial(*arguments, "--channel", "right").stdout


def test_an_import_stores_the_clean_reply(small, package):
    team, states = add_team(small, "Stereo"), []
    for form, options in ((CLEAN, {}), (EXACT["user-left"], {}), (EXACT["user-left"], {"channel": "left"})):
        submission = queue_submission(team, Source(package(*form), options=options))
        run_due_jobs()
        submission.refresh_from_db()
        states.append(submission.state)
    assert states == ["accepted", "unchanged", "accepted"]
