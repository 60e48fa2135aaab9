"""The parts of a timeline, placed along its clock. Places are percentages, so the drawing fits any width."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from judging.maths.timing import Word
from scoring.domain.duplex.badges import Badge
from scoring.domain.duplex.waveforms import Waveform

TICK_STEPS = (1, 2, 5, 10, 20, 30, 60, 120)
MOST_TICKS = 16
PHRASE_GAP, PHRASE_SECONDS = 0.6, 20.0
# Shares of the clock's width that text needs at the smallest zoom.
WORD_SHARE, LABEL_SHARE, CAPTION_SHARE = 0.06, 0.19, 0.3
DRAWN_EVENTS = ("onset", "stop", "cut_off")


@dataclass(frozen=True)
class Mark:
    """A stretch of time, with its place on the clock."""

    start: float
    end: float
    total: float
    kind: str = ""
    text: str = ""

    @property
    def left(self) -> str:
        return self._percent(self.start)

    @property
    def right(self) -> str:
        return self._percent(self.end)

    @property
    def width(self) -> str:
        return self._percent(min(self.end, self.total) - self.start)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def is_roomy(self) -> bool:
        """Whether a word fits inside it."""
        return self.seconds > WORD_SHARE * self.total

    @property
    def near_the_end(self) -> bool:
        return self.end > (1 - LABEL_SHARE) * self.total

    @property
    def with_label(self) -> tuple[float, float]:
        """The time that it covers together with its label, which follows it wherever there is room."""
        room = LABEL_SHARE * self.total
        return (self.start - room, self.end) if self.near_the_end else (self.start, self.end + room)

    def _percent(self, seconds: float) -> str:
        return f"{100 * min(max(seconds / self.total, 0), 1):.3f}%"


@dataclass(frozen=True)
class Caption:
    place: Mark
    words: list[Word]


@dataclass(frozen=True)
class DriveEvent:
    place: Mark  # its text is the event's title
    detail: str


@dataclass(frozen=True)
class DriveLog:
    """What the driver recorded of one lane."""

    events: list[DriveEvent]
    remarks: list[str]  # who vouches for it, and how late the driver was

    @property
    def rows(self) -> list[list[Mark]]:
        """The events that are drawn. The others are only listed, as they would crowd the clock."""
        return pack_rows(event.place for event in self.events if event.place.kind in DRAWN_EVENTS)


@dataclass
class Lane:
    title: str
    voice: Literal["user", "system"]
    waveform: Waveform | None = None
    extent: Mark | None = None  # of the waveform, which may be shorter than the clock
    speech: list[Mark] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)
    intervals: list[list[Mark]] = field(default_factory=list)  # in rows
    states: list[Mark] = field(default_factory=list)
    outcome: Badge | None = None
    drive: DriveLog | None = None
    audio_url: str = ""  # this lane together with the user's


@dataclass(frozen=True)
class Timeline:
    name: str
    seconds: float
    language: str
    lanes: list[Lane]
    event: Mark | None = None

    @property
    def playable(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane.audio_url]

    @property
    def ticks(self) -> list[Mark]:
        step = next((step for step in TICK_STEPS if self.seconds / step <= MOST_TICKS), TICK_STEPS[-1])
        moments = range(0, int(self.seconds - step / 2) + 1, step)
        return [Mark(moment, moment, self.seconds, text=f"{moment} s") for moment in moments]


def place_captions(words: Iterable[Word], total: float) -> list[Caption]:
    """Words gathered into phrases, each under its own sound. A short one may run on until the next."""
    phrases: list[list[Word]] = []
    for word in words:
        if phrases and _continues(phrases[-1], word):
            phrases[-1].append(word)
        else:
            phrases.append([word])
    captions = []
    for phrase, limit in zip(phrases, [*(phrase[0].start for phrase in phrases[1:]), total], strict=False):
        start = phrase[0].start
        end = min(max(phrase[-1].end, start + CAPTION_SHARE * total), limit)
        captions.append(Caption(Mark(start, end, total), phrase))
    return captions


def _continues(phrase: Sequence[Word], word: Word) -> bool:
    return word.start - phrase[-1].end <= PHRASE_GAP and word.start - phrase[0].start <= PHRASE_SECONDS


def pack_rows(marks: Iterable[Mark]) -> list[list[Mark]]:
    """As few rows as keep the labels clear of each other."""
    rows: list[list[Mark]] = []
    for mark in sorted(marks, key=lambda mark: mark.with_label):
        row = next((row for row in rows if row[-1].with_label[1] <= mark.with_label[0]), None)
        if row is None:
            rows.append([mark])
        else:
            row.append(mark)
    return rows
