"""What a listener would have heard, from the times at which audio and signals arrived."""

from collections import Counter
from dataclasses import dataclass

WIDTH = 2  # bytes in a sample


@dataclass
class _Span:
    reply: str
    start: int
    end: int


class Loudspeaker:
    """Times are in seconds, and never go back."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._pcm = bytearray()  # all that was played or is queued, from time 0
        self._spans: list[_Span] = []
        self._half_sample = b""

    @property
    def end(self) -> float:
        """When the queue runs out."""
        return len(self._pcm) / WIDTH / self.rate

    def play(self, at: float, pcm: bytes, reply: str = "") -> float:
        """Returns when the piece starts: at its arrival or at the end of the queue, whichever is later."""
        pcm = self._half_sample + pcm
        whole = len(pcm) - len(pcm) % WIDTH
        start = max(self._offset(at), len(self._pcm))
        self._pcm += bytes(start - len(self._pcm)) + pcm[:whole]
        self._half_sample = pcm[whole:]
        if self._spans and (self._spans[-1].reply, self._spans[-1].end) == (reply, start):
            self._spans[-1].end += whole
        else:
            self._spans.append(_Span(reply, start, start + whole))
        return start / WIDTH / self.rate

    def stop(self, at: float) -> dict[str, float]:
        """Drops what lies after `at`. Returns the seconds that were played of each reply that lost audio."""
        cut = self._offset(at)
        played: Counter[str] = Counter()
        losers = [span.reply for span in self._spans if span.end > cut]
        for span in self._spans:
            span.start, span.end = min(span.start, cut), min(span.end, cut)
            played[span.reply] += span.end - span.start
        del self._pcm[cut:]
        self._half_sample = b""
        return {reply: played[reply] / WIDTH / self.rate for reply in losers}

    def heard(self, start: float, end: float) -> bytes:
        first, last = self._offset(start), self._offset(end)
        return bytes(self._pcm[first:last]).ljust(last - first, b"\0")

    def _offset(self, at: float) -> int:
        return round(at * self.rate) * WIDTH
