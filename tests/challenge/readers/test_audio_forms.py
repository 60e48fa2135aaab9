"""Every reader takes every form of audio, and hands on a file that needs no further care."""

import hashlib
import io
import json
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

import humdial
from challenge.common import limits
from challenge.common.packages import Package
from challenge.protocol import parse_protocol, read_protocol_source
from challenge.readers.intake import Intake, read_submission, read_testset, reader_for
from tests.fixtures import audio_forms
from tests.fixtures.audio_forms import encode, stating

USER, SYSTEM = audio_forms.voice("en-user-q1", start=0.1), audio_forms.voice(start=1)
BOTH = np.c_[USER, SYSTEM]


@dataclass
class Layout:
    protocol: str
    input: str  # without its ending
    output: str
    documents: dict  # which serve the test set and the submission alike


SAID = {"text": "Hello.", "emotion": "sad", "response_text": "I am so sorry."}
DIALOGUE = {"dialogue_id": "d", "turns": [{**SAID, "turn_id": number} for number in (1, 2)]}
TURN = {**SAID, "audio": "said.wav", "response_audio": "reply.wav"}
QUESTION = {"id": 1, "language": "en", "task": "task3", "turns": [TURN, TURN]}
SEGMENTS = {"speech_segments": [{"xmin": 0.1, "xmax": 1}, {"xmin": 2, "xmax": 3}]}
LAYOUTS = {
    "dialogues": Layout("humdial-track1", "en/d_2", "en/d_2_response", {"en/HD-Track1-T3.jsonl": DIALOGUE}),
    "duplex": Layout("humdial-track2", "en/ask/1", "en/ask/1_output", {"en/ask/1.json": SEGMENTS}),
    "full-duplex-bench": Layout("full-duplex-bench", "backchannel/1/input", "backchannel/1/output", {}),
    "folders": Layout("naturalness", "en/a", "en/a", {}),
    "questions": Layout("eibench", "said", "reply", {"q.jsonl": QUESTION}),
}
MTR = Layout(
    "mtr-duplexbench",
    "original/dialogue_0_round_1",
    "pause/dialogue_0_round_1",
    {
        "single_scenario/scenario_encoding_pause.json": {"0": {"1": "pause-handling"}},
        "pause/rounds.jsonl": {"dialogue_id": 0, "round_num": 1, "timestamp": {"user_start": 0, "user_end": 1}},
    },
)
every_reader = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


@pytest.fixture
def read(tmp_path_factory):
    """Reads one input and one output, each given as {ending: content}."""

    def read(layout, outputs, inputs=None, **options):
        root, kept = tmp_path_factory.mktemp("forms"), {}
        documents = {name: json.dumps(value).encode() for name, value in layout.documents.items()}
        sides = {"set": (layout.input, inputs or {".wav": encode(USER)}), "out": (layout.output, outputs)}
        for side, (stem, files) in sides.items():
            for name, content in (documents | {stem + ending: each for ending, each in files.items()}).items():
                (root / side / name).parent.mkdir(parents=True, exist_ok=True)
                (root / side / name).write_bytes(content)
        protocol = parse_protocol(read_protocol_source(layout.protocol).replace('= "script"', '= "prompt"'))

        def keep(sha256, content):
            kept[sha256] = content.read()
            assert hashlib.sha256(kept[sha256]).hexdigest() == sha256

        first = Intake(Package(root / "set"), keep=keep)
        second = Intake(Package(root / "out"), options=options, keep=keep, open_input=first.open_audio)
        items = read_testset(protocol, first)
        responses = read_submission(protocol, second, items) if not first.report.errors else []
        return SimpleNamespace(
            response=responses[0] if responses else None,
            inputs={file.name: kept[file.sha256] for file in reader_for(protocol).team_inputs(items) if file.sha256},
            stored=[kept[audio["sha256"]] for response in responses for audio in response.audio.values()],
            said="\n".join(map(str, first.report.problems + second.report.problems)),
            root=root,
            errors=first.report.errors + second.report.errors,
        )

    return read


@every_reader
def test_odd_outputs_give_the_clean_reply(read, layout):
    clean = read(layout, {".wav": encode(SYSTEM)})
    assert (clean.stored, clean.response.faults) == ([encode(SYSTEM)], [])
    for outputs in (
        {".WAV": stating(encode(SYSTEM), 0)},
        {".mp3": audio_forms.joined(SYSTEM, pieces=9)},
        {".wav.flac": audio_forms.flac_stating(SYSTEM)},
        {".xyz": encode(SYSTEM)},
        {".wav": encode(SYSTEM), ".m4a": b"the original", ".pcm": b"its samples"},
    ):
        found = read(layout, outputs)
        assert (found.response, found.said) == (clean.response, clean.said)


@every_reader
def test_m4a_and_webm_are_read_and_kept_as_wav(read, layout):
    for ending, write in ((".m4a", audio_forms.m4a), (".webm", audio_forms.webm)):
        found = read(layout, {ending: write(SYSTEM)}, {ending: write(USER)})
        assert (found.response.faults, found.errors) == ([], [])
        ((name, given),) = found.inputs.items()
        assert name.endswith(".wav")
        assert [soundfile.info(io.BytesIO(wav)).duration for wav in (given, *found.stored)] == [4, 4]


@every_reader
def test_the_systems_channel_is_the_reply(read, layout):
    clean, stereo = read(layout, {".wav": encode(SYSTEM)}), {".wav": encode(BOTH)}
    found, chosen = read(layout, stereo), read(layout, stereo, channel="right")
    assert found.response == chosen.response == clean.response
    assert "the left channel is the input" in found.said
    assert chosen.said == clean.said
    assert read(layout, stereo, channel="left").stored == [encode(USER)]
    assert read(layout, stereo, channel="mix").stored == [encode(BOTH)]
    assert "The audio has no channel 3." in str(read(layout, stereo, channel="3").errors[0])


@pytest.mark.parametrize("layout", [*LAYOUTS.values(), MTR], ids=[*LAYOUTS, "mtr"])
def test_a_file_that_is_there_is_named_and_never_called_missing(read, layout):
    raw = {".pcm": encode(SYSTEM)[44:]}
    found = read(layout, raw)
    assert f"{layout.output}.pcm: The audio cannot be decoded" in found.said
    assert found.response.faults == ["no_audio"]
    if layout.protocol != "naturalness":  # where only the audio names an item
        assert f"{layout.input}.pcm: The audio cannot be decoded" in read(layout, raw, raw).said


def test_check_finds_the_users_voice_in_a_dialogues_reply_as_an_import_does(read):
    root = read(LAYOUTS["dialogues"], {".wav": encode(BOTH)}).root
    result = humdial.check(root / "out", "humdial-track1", testset=root / "set")
    assert "the left channel is the input" in " ".join(map(str, result.warnings))


def test_a_round_that_was_converted_and_has_two_endings_is_found(read):
    assert read(MTR, {".wav.flac": encode(BOTH)}).stored == [encode(BOTH)]


def test_a_test_sets_channels_are_mixed_with_a_warning(read):
    found = read(LAYOUTS["duplex"], {".wav": encode(SYSTEM)}, {".wav": encode(BOTH)})
    assert "en/ask/1.wav: The channels differ, and are mixed." in found.said


def test_mtr_keeps_both_channels_and_names_those_that_cannot_be_right(read):
    found = read(MTR, {".wav": audio_forms.joined(BOTH)}, channel="left")
    assert (found.stored, "channel" in found.said) == ([encode(BOTH)], False)
    assert "holds the user's voice" in read(MTR, {".wav": encode(BOTH[:, ::-1])}).said
    assert "Both channels are the same" in read(MTR, {".wav": encode(np.c_[SYSTEM, SYSTEM])}).said


def test_what_compressed_audio_grows_to_counts_towards_the_packages_size(read, monkeypatch):
    monkeypatch.setattr(limits, "PACKAGE_BYTES", 300_000)
    assert "may unpack to at most" in str(read(LAYOUTS["duplex"], {".webm": audio_forms.webm(SYSTEM)}).errors[0])


def test_space_around_a_reply_is_kept_and_does_not_make_it_another(read):
    turns = [{**turn, "response_text": " I am so sorry.\n"} for turn in DIALOGUE["turns"]]
    spaced = replace(LAYOUTS["dialogues"], documents={"en/HD-Track1-T3.jsonl": {**DIALOGUE, "turns": turns}})
    first, second = (read(layout, {".wav": encode(SYSTEM)}).response for layout in (LAYOUTS["dialogues"], spaced))
    assert (second.content["unstripped"], second.digest) == ([" I am so sorry.\n"] * 2, first.digest)
