"""The replies with the lowest scores, with their words and their sound, for a report that stands alone."""

import base64
import io
from collections.abc import Iterator
from dataclasses import dataclass

import soundfile
import soxr

from challenge.common.problems import Message
from challenge.models import Response, Team
from challenge.readers.content import AudioRef
from challenge.storage import renditions
from judging.domain.exhibits import words_of
from scoring.domain.duplex.timelines import recordings_of
from scoring.domain.exports.feedback import ItemFeedback
from scoring.domain.exports.marks import Mark

RATE = 24_000
MOST_SECONDS = 120  # of one recording, so that the report can still be sent by mail
LEAD_SECONDS = 5  # before a round that lies within a longer recording
USER, SYSTEM = Message("User"), Message("System")


@dataclass(frozen=True)
class Line:
    speaker: Message
    text: str
    replied: bool = False
    scored: bool = False


@dataclass(frozen=True)
class Player:
    title: Message
    address: str  # holds the sound itself


@dataclass(frozen=True)
class WorstItem:
    item: str
    task: dict[str, str]
    language: str
    marks: list[Mark]
    lines: list[Line]
    players: list[Player]


def find_worst(team: Team, feedback: list[ItemFeedback], count: int) -> list[WorstItem]:
    """`feedback` is in order. Replies that have only penalties are left out, as there is nothing to learn from them."""
    rated = {dimension.key for dimension in team.challenge.protocol.dimensions_of(scored_by="raters")}
    worst: list[WorstItem] = []
    for entry in feedback:
        marks = [mark for mark in entry["marks"] if mark["dimension"] not in rated]
        is_scored = any(mark["value"] is not None and not mark["fault"] for mark in marks)
        if is_scored and len(worst) < count:
            language, task, key = entry["item"].split("/", 2)
            response = team.responses.get(item__language=language, item__task=task, item__key=key, current=True)
            lines = [line for line in _lines(response) if line.text]
            worst.append(WorstItem(entry["item"], entry["task"], language, marks, lines, list(_players(response))))
    return worst


def _lines(response: Response) -> Iterator[Line]:
    content = response.item.content | response.content  # A dialogue that the system held brings its own turns.
    replies = content.get("replies", [])
    turns = content.get("turns", [])[: len(replies)]
    for turn, reply in zip(turns[:-1], replies, strict=False):
        yield Line(USER, turn.get("text", ""))
        yield Line(SYSTEM, reply, replied=True)
    asked = [
        *(turn.get("text", "") for turn in turns[-1:]),
        *(segment["text"] for segment in content.get("segments", [])),
        *(content.get(key) or "" for key in ("request", "overlap", "question")),
        *(f"{letter}. {option}" for letter, option in content.get("options", {}).items()),
    ]
    yield Line(USER, "\n".join(dict.fromkeys(filter(None, asked))))
    yield Line(SYSTEM, replies[-1] if replies else _spoken(response), replied=True, scored=True)


def _spoken(response: Response) -> str:
    words, channel = words_of(response), response.item.content.get("model_channel")
    heard = words.get("output" if channel is None else f"output:{channel}", [])
    texts = (word.text for word in heard if word.start >= response.content.get("from", 0))
    return ("" if response.item.language == "zh" else " ").join(texts)


def _players(response: Response) -> Iterator[Player]:
    if together := recordings_of(response, "event"):
        start = max(response.content.get("from", 0) - LEAD_SECONDS, 0)
        yield _player(Message("User and system"), together, start)
        return
    audio, content = response.item.audio | response.audio, response.item.content | response.content
    for title, role in ((USER, f"turn{content.get('scored_turn') or 0}"), (SYSTEM, "reply")):
        if role in audio:
            yield _player(title, [audio[role]])


def _player(title: Message, recordings: list[AudioRef], start: float = 0) -> Player:
    rendition = renditions.Rendition(tuple(each["sha256"] for each in recordings), level=False)
    with renditions.open_rendition(rendition) as wav, soundfile.SoundFile(wav) as whole:
        start = min(start, max(len(whole) / renditions.RATE - LEAD_SECONDS, 0))
        whole.seek(round(start * renditions.RATE))
        samples = whole.read(MOST_SECONDS * renditions.RATE, dtype="float32")
    if len(samples) < len(whole):
        end = start + len(samples) / renditions.RATE
        title = Message("%(title)s, from %(start)s s to %(end)s s", title=title, start=round(start), end=round(end))
    file = io.BytesIO()
    # MP3 is the one small format that every browser plays.
    soundfile.write(file, soxr.resample(samples, renditions.RATE, RATE).clip(-1, 1), RATE, format="MP3")
    return Player(title, f"data:audio/mpeg;base64,{base64.b64encode(file.getvalue()).decode()}")
