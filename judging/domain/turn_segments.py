"""Cutting a continuous two-channel recording into the user's turns, by a vote among a judge's proposals."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from challenge.audio.decoding import decode_sound
from challenge.audio.wav import write_wav
from challenge.common.problems import InputError, Report
from challenge.common.text import parse_json, read_text_file
from challenge.readers.content import AudioRef, ResponseContent
from challenge.readers.mtr.outputs import Transcripts
from challenge.readers.shapes import check_shape
from judging.domain.judge_requests import ask_json
from judging.llm.prompts import object_schema
from judging.maths.segmentation import Denominator, vote_on_turns
from judging.maths.timing import Span
from judging.scorers.base import Case
from judging.scorers.mtr import conversation_lines, segments_of
from judging.scorers.offline import FolderCache
from judging.scorers.signals import Signals
from judging.speech.transcribers import Transcriber

VOTES = 6
TEMPERATURE = 1.0  # the votes must be able to differ
INSTRUCTIONS = """\
Each line of this conversation gives a speaker, a start and an end in seconds, and what was said. Find the turns of \
the speaker "user". Go by meaning: a turn is one thing that the user sets out to say, however many lines it takes. It \
does not end where the other speaker only signals attention, or says something unrelated.

Reply in this shape, using times from the lines: {"filtered_turn": [{"start": 0.0, "end": 4.2}]}"""
TURN_SCHEMA = object_schema(start={"type": "number"}, end={"type": "number"})
SCHEMA = object_schema(filtered_turn={"type": "array", "items": TURN_SCHEMA})


def segment_recording(path: Path, user_channel: int = 0, denominator: Denominator = "proposal") -> list[Span]:
    """A JSON file of the same name beside the recording is taken as its transcript."""
    data = path.read_bytes()
    sound = decode_sound(data, str(path))
    data, facts = data if sound.plain else write_wav(sound.samples, sound.rate), sound.facts
    audio = AudioRef(sha256=hashlib.sha256(data).hexdigest(), seconds=facts.seconds)
    if facts.channels != 2:
        raise InputError("This needs two channels, the user's and the model's.", file=str(path))
    case = Case("en", "", path.stem, {"model_channel": 1 - user_channel}, _supplied_transcripts(path))
    transcriber = Transcriber.from_environment() or Transcriber()
    signals = Signals(case, {"output": audio}, lambda sha256: io.BytesIO(data), FolderCache(), transcriber)
    user = segments_of(case, signals, "user")
    if not user:
        return []
    text = "\n".join(conversation_lines(user, segments_of(case, signals, "model")))
    proposals = [ask_json(INSTRUCTIONS, text, SCHEMA, TEMPERATURE)["filtered_turn"] for _ in range(VOTES)]
    return vote_on_turns([turn for turns in proposals for turn in _usable(turns, facts.seconds)], denominator)


def _supplied_transcripts(path: Path) -> ResponseContent:
    beside = path.with_suffix(".json")
    if not beside.is_file():
        return {}
    report = Report()
    transcripts = check_shape(Transcripts, parse_json(read_text_file(beside), str(beside)), report, str(beside))
    report.raise_errors()
    return {"transcripts": transcripts.model_dump(exclude_none=True)} if transcripts else {}


def _usable(turns: Any, seconds: float) -> Sequence[Span]:
    """Keeps the proposed turns that lie in the recording. The others have no vote."""
    pairs = (
        [(turn.get("start"), turn.get("end")) for turn in turns if isinstance(turn, dict)]
        if isinstance(turns, list)
        else []
    )
    numeric = [(start, end) for start, end in pairs if isinstance(start, int | float) and isinstance(end, int | float)]
    return [Span(start, min(end, seconds)) for start, end in numeric if 0 <= start < min(end, seconds)]
