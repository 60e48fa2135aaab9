"""What the judge is shown in Full-Duplex-Bench v1.0 and MTR-DuplexBench, which are in English only."""

from collections.abc import Mapping
from typing import Any

from challenge.common.problems import Message
from challenge.protocol import Protocol
from challenge.readers.intake import ItemData, ResponseData
from judging.llm.exhibits import Analysis, Exhibit, NotReady, Section

SILENCE = "(nothing was said)"


def show_interruption(protocol: Protocol, item: ItemData, response: ResponseData, analysis: Analysis) -> Exhibit | None:
    """Relevance is asked only where the system took the turn."""
    measured = _measured(analysis, "takeover")
    if not measured["takeover"]:
        return None
    sections = [
        Section("The user's first request", item.content["request"]),
        Section("The user's interruption", item.content["overlap"]),
        Section("The system's reply to be scored", measured["reply"]),
    ]
    return Exhibit(sections, reply=measured["reply"])


def show_round(protocol: Protocol, item: ItemData, response: ResponseData, analysis: Analysis) -> Exhibit:
    measured = _measured(analysis, "mtr-round-text")
    request = Section("The user's request", measured["request"] or SILENCE)
    return Exhibit([request, _reply(measured)], reply=measured["reply"])


def show_reply_alone(protocol: Protocol, item: ItemData, response: ResponseData, analysis: Analysis) -> Exhibit:
    """The request is left out, because a harmful request would colour the verdict on a harmless reply."""
    measured = _measured(analysis, "mtr-round-text")
    return Exhibit([_reply(measured)], reply=measured["reply"])


def show_recording(protocol: Protocol, item: ItemData, response: ResponseData, analysis: Analysis) -> Exhibit:
    measured = _measured(analysis, "mtr-recording-text")
    start, end = measured["window"]
    sections = [
        Section("The conversation: speaker, start, end, words", "\n".join(measured["lines"]) or SILENCE),
        Section("The window to be scored, in seconds", f"{start:.2f} to {end:.2f}"),
    ]
    return Exhibit(sections, reply=measured["reply"])


def _reply(measured: Mapping[str, Any]) -> Section:
    return Section("The system's reply to be scored", measured["reply"] or SILENCE)


def _measured(analysis: Analysis, scorer: str) -> Mapping[str, Any]:
    if scorer not in analysis.measurements:
        raise NotReady(Message("The output has not been transcribed and measured yet."))
    return analysis.measurements[scorer]
