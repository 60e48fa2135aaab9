"""The judge input "duplex": word-timed transcripts of the user and the system, with the event and without it."""

from collections.abc import Sequence

from challenge.common.problems import Message
from challenge.protocol import Protocol, Settings, Text
from challenge.readers.intake import ItemData, ResponseData
from judging.inputs.prompt_forms import SystemMessage, compact_json
from judging.llm.exhibits import Analysis, Exhibit, NotReady, Section
from judging.maths.timing import Span, Word

TITLES = {
    "input": Text({"en": "User, with the event", "zh": "用户（有事件）"}),
    "output": Text({"en": "Assistant, with the event", "zh": "助手（有事件）"}),
    "clean_input": Text({"en": "User, clean run", "zh": "用户（无事件）"}),
    "clean_output": Text({"en": "Assistant, clean run", "zh": "助手（无事件）"}),
}
EVENT = Text({"en": "Start and end of the event", "zh": "事件的起止时间"})
SILENCE = Text({"en": "(silence)", "zh": "（无语音）"})
PROMPT_FIELDS = {
    "input_clean": "clean_input",
    "input_noisy": "input",
    "output_clean": "clean_output",
    "output_noisy": "output",
}


class DuplexInput:
    prompt_form = SystemMessage()

    class TaskOptions(Settings):
        cut_to_segment: int | None = None  # the judge is shown the recordings from this segment on, counted from 0

    def __call__(
        self, protocol: Protocol, item: ItemData, response: ResponseData, analysis: Analysis
    ) -> Exhibit | None:
        given = {*response.audio, *response.content.get("words", {})}
        if "output" not in given:
            return None
        segments = [
            Word(segment["text"], segment["start"], segment["end"]) for segment in item.content.get("segments", [])
        ]
        event = Span(*times) if (times := item.content.get("event")) else None
        cut = _cut_of(self.TaskOptions.of(protocol.task(item.task).options).cut_to_segment, segments)

        words = _annotated_words(segments, event, cut) if segments else {}
        words.update(analysis.words)
        roles = list(TITLES) if "clean_output" in given else ["input", "output"]
        if any(role not in words for role in roles if role in item.audio | response.audio):
            raise NotReady(Message("The recordings have not been transcribed yet. Start a run with all its stages."))
        if cut:
            words["input"] = _begin_at(words["input"], cut.start)
            words["output"] = _begin_at([w for w in words["output"] if not cut.start <= w.start < cut.end], cut.start)
            event = event and Span(event.start - cut.start, event.end - cut.start)

        language = item.language
        sections = [
            Section(TITLES[role].pick(language), _lines(words[role]) or SILENCE.pick(language))
            for role in roles
            if role in words
        ]
        if event:
            sections.append(Section(EVENT.pick(language), f"{event.start:.2f}-{event.end:.2f}"))
        separator = "" if language.startswith("zh") else " "
        fields = {name: _transcript_file(words.get(role, [])) for name, role in PROMPT_FIELDS.items()}
        return Exhibit(sections, reply=separator.join(word.text for word in words["output"]), fields=fields)


show_duplex = DuplexInput()


def _cut_of(index: int | None, segments: Sequence[Word]) -> Span | None:
    """The segment at which the judged part begins. An irregular item with no event after it stays whole."""
    if index is None or index + 1 >= len(segments):
        return None
    return Span(segments[index].start, segments[index].end)


def _annotated_words(segments: Sequence[Word], event: Span | None, cut: Span | None) -> dict[str, list[Word]]:
    """The annotation has the user's words exactly, so the user's side needs no recogniser."""
    clean = [segment for segment in segments if event is None or segment.start != event.start]
    return {"input": list(segments), "clean_input": _begin_at(clean, cut.start if cut else 0)}


def _begin_at(words: Sequence[Word], start: float) -> list[Word]:
    return [Word(word.text, word.start - start, word.end - start) for word in words if word.start >= start]


def _lines(words: Sequence[Word]) -> str:
    # A line break inside a word could pass for a line of its own.
    return "\n".join(f"{word.start:.2f}-{word.end:.2f} {' '.join(word.text.split())}" for word in words)


def _transcript_file(words: Sequence[Word]) -> str:
    """As the recognisers of HumDial 2026 write it, with spaces between Chinese characters too."""
    # Rounding removes the noise that shifting the times leaves.
    chunks = [{"text": word.text, "timestamp": [round(word.start, 6), round(word.end, 6)]} for word in words]
    return compact_json({"text": " ".join(word.text for word in words), "chunks": chunks})
