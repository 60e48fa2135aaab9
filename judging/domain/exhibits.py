"""Loads what is stored about a response, and hands it to the task's judge input as plain values."""

from challenge.common import registry
from challenge.models import Response
from challenge.protocol import Protocol
from judging.llm.exhibits import Analysis, Exhibit, JudgeInput
from judging.maths.timing import Word
from judging.models import Measurement, SpeechAnalysis
from judging.scorers.signals import spans_key, supplied_words, words_key


def build_exhibit(protocol: Protocol, response: Response, fallback: str = "") -> Exhibit | None:
    """None means that the response needs no verdict. Raises NotReady if it must be measured or transcribed first.

    `fallback` names the judge input for a task that has no judge of its own.
    """
    item, task = response.item, protocol.task(response.item.task)
    view = task.judge.view if task.judge else fallback
    if not view:
        return None
    if task.scorers:
        measurements = response.measurements.filter(current=True).values_list("scorer", "values")
        analysis = Analysis(dict(measurements), words_of(response))
    else:  # Only scorers have recordings analysed, so there is nothing to look up.
        analysis = Analysis(words=supplied_words(item.content, response.content))
    show: JudgeInput = registry.judge_inputs[view]
    return show(protocol, item.to_data(), response.to_data(), analysis)


def words_of(response: Response) -> dict[str, list[Word]]:
    """The words of each recording, by role: those supplied, or else the transcript that the scorers used.

    A silent recording has an empty list. One that has not been transcribed is absent.
    """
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
