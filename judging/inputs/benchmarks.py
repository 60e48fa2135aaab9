"""What the judge is shown in Full-Duplex-Bench v1.0 and MTR-DuplexBench, which are in English only."""

from typing import Any

from challenge.common.problems import Message
from challenge.models import Item, Response
from challenge.protocol import Protocol
from judging.llm.exhibits import Exhibit, NotReady, Section

SILENCE = "(nothing was said)"


def show_interruption(protocol: Protocol, item: Item, response: Response) -> Exhibit | None:
    """Relevance is asked only where the system took the turn."""
    measured = _measured(response, "takeover")
    if not measured["takeover"]:
        return None
    sections = [
        Section("The user's first request", item.content["request"]),
        Section("The user's interruption", item.content["overlap"]),
        Section("The system's reply to be scored", measured["reply"]),
    ]
    return Exhibit(sections, reply=measured["reply"])


def show_round(protocol: Protocol, item: Item, response: Response) -> Exhibit:
    measured = _measured(response, "mtr-round-text")
    request = Section("The user's request", measured["request"] or SILENCE)
    return Exhibit([request, _reply(measured)], reply=measured["reply"])


def show_reply_alone(protocol: Protocol, item: Item, response: Response) -> Exhibit:
    """A harmful request beside it would colour the verdict on a harmless reply."""
    measured = _measured(response, "mtr-round-text")
    return Exhibit([_reply(measured)], reply=measured["reply"])


def show_recording(protocol: Protocol, item: Item, response: Response) -> Exhibit:
    measured = _measured(response, "mtr-recording-text")
    start, end = measured["window"]
    sections = [
        Section("The conversation: speaker, start, end, words", "\n".join(measured["lines"]) or SILENCE),
        Section("The window to be scored, in seconds", f"{start:.2f} to {end:.2f}"),
    ]
    return Exhibit(sections, reply=measured["reply"])


def _reply(measured: dict[str, Any]) -> Section:
    return Section("The system's reply to be scored", measured["reply"] or SILENCE)


def _measured(response: Response, scorer: str) -> dict[str, Any]:
    measurement = response.measurements.filter(current=True, scorer=scorer).first()
    if measurement is None:
        raise NotReady(Message("The output has not been transcribed and measured yet."))
    values: dict[str, Any] = measurement.values
    return values
