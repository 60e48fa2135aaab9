"""Each kind from a test set to a score, with a connection that drops on the way."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import soundfile

from benchmarks.harness.stand_in_streams import KINDS, Script, StandInStream
from driving.interfaces.speech import Speech
from humdial.demo.corpus.lines import samples_of
from humdial.demo.corpus.timeline import Recorder, Utterance, write_json
from humdial.library.driving import drive
from humdial.library.measurement import measure

KEY = "sk-a-key-of-the-test"
SECONDS = 4.01


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drives")
    item = folder / "testset/test/en_test_nondev/ask/0001_0001.wav"
    user = [Utterance("en-user-request1", 0, 0.7), Utterance("en-user-ask", 2.2, 2.9)]
    Recorder(16000, 1, None).write(item, user, SECONDS)
    segments = [{"xmin": each.start, "xmax": each.end, "text": "Words."} for each in user]
    write_json(item.with_suffix(".json"), {"final_duration": SECONDS, "speech_segments": segments})
    return folder


@pytest.fixture(scope="module")
def records(folder):
    script = Script(delay=0.32, reply=Speech(samples_of("en-system-answer1", 24000), 24000).pcm(), piece_seconds=1)

    def drive_kind(kind):
        with StandInStream(kind, script, key="" if kind == "moshi" else KEY, keeps_log=False) as system:
            system.faults += ["drop"]
            settings = {"kind": kind, "url": system.url, "model": system.model, "key": KEY, "max_lateness": 60}
            return drive(folder / "testset", folder / kind, protocol="humdial-track2", **settings)

    with ThreadPoolExecutor(len(KINDS)) as threads:
        return dict(zip(KINDS, threads.map(drive_kind, KINDS), strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_from_test_set_to_score(folder, records, kind):
    record = records[kind]
    assert (record.is_complete, record.failed_tries, record.clock) == (True, 1, "driver")
    (output,) = (folder / kind).rglob("*.wav")
    assert soundfile.info(output).duration == pytest.approx(SECONDS)
    assert not any(KEY.encode() in path.read_bytes() for path in (folder / kind).rglob("*") if path.is_file())
    (item,) = measure(folder / "testset", folder / kind, protocol="humdial-track2").items
    assert item["first_response_delay"] > 0.2, "a reply cannot be heard before the stand-in has sent it"
    assert item["estimated_label"].startswith("C_")
