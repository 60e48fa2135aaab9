"""Simulated raters and actors. What they send depends on the clip or line alone, so it matters not who gets which."""

import io
import json
import re
import threading
import zlib
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import soundfile

from benchmarks.raters import HttpPerson, HttpRater, Json
from humdial.demo.corpus.lines import samples_of

RATE = 16_000


class Pace:
    """Holds work back until just before each fault, so that requests are under way when it comes, on any machine."""

    def __init__(self) -> None:
        self._share, self._changed = 0.0, threading.Condition()
        self.held = 0  # how many people are waiting

    def allow(self, share: float) -> None:
        with self._changed:
            self._share = share
            self._changed.notify_all()

    def wait(self, done: int, total: int) -> None:
        with self._changed:
            self.held += 1
            self._changed.wait_for(lambda: done <= self._share * total)
            self.held -= 1


def rate_all(rater: HttpRater, pace: Pace) -> None:
    while clip := rater.clip:
        rater.fetch_audio()
        pace.wait(**rater.state["progress"])
        rater.rate(partial(_answer, clip))


def _answer(clip: Json, token: str, dimension: str) -> int:
    def score(reply: Json) -> int:
        return 1 + zlib.crc32(f"{reply['text']}{reply['sound'] and reply['sound']['seconds']}{dimension}".encode()) % 5

    if "sides" not in clip:
        return score(clip)
    first, second = map(score, clip["sides"])
    return int(np.sign(second - first))


@dataclass
class HttpActor(HttpPerson):
    """It sends takes as the recording page does, and records every third line twice."""

    acknowledged: list[tuple[int, bytes]] = field(default_factory=list)  # the line and the file, in order

    def sign_in(self) -> None:
        page = self.open_link().text
        self.take_url = re.findall(r'data-take-url="(.+?)"', page)[0]
        self.cards = json.loads(re.findall(r'<script id="cards".*?>(.+?)</script>', page)[0])

    def record_all(self, pace: Pace) -> None:
        cards = [*self.cards, *self.cards[::3]]
        for number, card in enumerate(cards):
            wav = _recording(seed=[card["line"], number])
            pace.wait(number, len(cards))
            fields = {name: card[name] for name in ("line", "wording")}
            self.request("POST", self.take_url, data=fields, files={"audio": ("take.wav", wav)})
            self.acknowledged.append((card["line"], wav))


def _recording(seed: list[int]) -> bytes:
    """Always the same words. The room's noise tells one take from another."""
    samples, file = np.pad(samples_of("en-user-ask", RATE), RATE // 2), io.BytesIO()
    noise = np.random.default_rng(seed).normal(0, 0.0003, len(samples))
    soundfile.write(file, samples + noise, RATE, format="WAV", subtype="PCM_24")
    return file.getvalue()
