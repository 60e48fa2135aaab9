"""The words of a response's recordings, as far as they are known. Nothing here transcribes."""

from challenge.models import Response
from judging.maths.timing import Word
from judging.models import Measurement, SpeechAnalysis
from judging.scorers.signals import spans_key, supplied_words, words_key


def words_of(response: Response) -> dict[str, list[Word]]:
    """By role: supplied words, else the transcript that the scorers used. Silence has none; the unknown is absent."""
    item = response.item
    measurements = Measurement.objects.filter(response=response, current=True).exclude(transcriber="")
    transcriber = measurements.values_list("transcriber", flat=True).last() or ""
    keys = {
        role: (spans_key(audio["sha256"], None), words_key(audio["sha256"], None, item.language, transcriber))
        for role, audio in (item.audio | response.audio).items()
    }
    wanted = [key for pair in keys.values() for key in pair]
    stored = dict(SpeechAnalysis.objects.filter(key__in=wanted).values_list("key", "rows"))
    words: dict[str, list[Word]] = {role: [] for role, (spans, _) in keys.items() if stored.get(spans) == []}
    words |= {role: [Word(*row) for row in stored[key]] for role, (_, key) in keys.items() if key in stored}
    return words | supplied_words(item.content, response.content)
