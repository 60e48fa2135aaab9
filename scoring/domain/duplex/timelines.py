"""From responses and their evidence to timelines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from challenge.models import Challenge, Item, Response
from challenge.readers.content import AudioRef
from challenge.ui.tags.text import say
from judging.domain.exhibits import words_of
from judging.maths.timing import Word
from judging.models import Measurement
from scoring.aggregators.duplex.assessment import Assessment
from scoring.domain.duplex.badges import Badge, behaviour_title, label_levels, outcome_badge
from scoring.domain.duplex.drive_logs import drive_log
from scoring.domain.duplex.profile import STATES, trace_of
from scoring.domain.duplex.records import Record, find_record
from scoring.domain.duplex.timeline_parts import Lane, Mark, Timeline, pack_rows, place_captions
from scoring.domain.duplex.waveforms import outline

# The audio roles of a run: what the system heard, and what it said.
RUNS = {"event": ("input", "output"), "clean": ("clean_input", "clean_output")}


@dataclass(frozen=True)
class Inspected:
    """One response with all that is known about it."""

    response: Response
    record: Record
    values: dict[str, Any]  # of all its scorers
    words: dict[str, list[Word]]


def inspect(challenge: Challenge, response: Response) -> Inspected:
    record = find_record(challenge, response)
    measured = Measurement.objects.filter(response=response, current=True).values_list("values", flat=True)
    return Inspected(response, record, {k: v for values in measured for k, v in values.items()}, words_of(response))


def recordings_of(response: Response, run: str) -> list[AudioRef]:
    """What is played together. An output with a `model_channel` holds the user too, on its other channel."""
    heard, said = RUNS[run]
    roles = [said] if "model_channel" in response.item.content else [heard, said]
    audio = response.item.audio | response.audio
    return [audio[role] for role in roles if role in audio]


def build_timeline(challenge: Challenge, shown: Sequence[Inspected], run: str) -> Timeline | None:
    """None where there is nothing to draw. All responses answer one item."""
    item, (_heard, said) = shown[0].response.item, RUNS[run]
    recordings = [audio for each in shown for audio in recordings_of(each.response, run)]
    spoken = [word.end for each in shown for word in each.words.get(said, [])]
    seconds = max([audio["seconds"] for audio in recordings] or spoken, default=0)
    if not seconds:
        return None
    lanes = [_user_lane(item, shown, run, seconds), *(_system_lane(challenge, each, run, seconds) for each in shown)]
    event = (item.content.get("event") or shown[0].values.get("event")) if run == "event" else None
    return Timeline(run, seconds, item.language, lanes, Mark(event[0], event[1], seconds) if event else None)


def _user_lane(item: Item, shown: Sequence[Inspected], run: str, seconds: float) -> Lane:
    lane, (heard, said) = Lane(_("User"), "user"), RUNS[run]
    first, channel = shown[0], item.content.get("model_channel")
    words = first.words.get(heard)
    if channel is None and heard in item.audio:
        _add_waveform(lane, item.audio[heard]["sha256"], None, seconds)
    elif channel is not None and said in first.response.audio:
        _add_waveform(lane, first.response.audio[said]["sha256"], 1 - channel, seconds)
        words = first.words.get(f"{said}:{1 - channel}")
    if run == "event":
        measured = next((each.values for each in shown if "user_spans" in each.values), first.values)
        lane.speech = [Mark(start, end, seconds) for start, end in measured.get("user_spans", [])]
        words = words or [Word(each["text"], each["start"], each["end"]) for each in item.content.get("segments", [])]
    lane.captions = place_captions(words or [], seconds)
    return lane


def _system_lane(challenge: Challenge, inspected: Inspected, run: str, seconds: float) -> Lane:
    response, values, (heard, said) = inspected.response, inspected.values, RUNS[run]
    assessment = inspected.record.assessment
    lane, channel = Lane(response.team.name, "system"), response.item.content.get("model_channel")
    if recordings_of(response, run):
        lane.audio_url = reverse("duplex-audio", args=[challenge.slug, response.pk, run])
    if said in response.audio:
        _add_waveform(lane, response.audio[said]["sha256"], channel, seconds)
    lane.captions = place_captions(inspected.words.get(said if channel is None else f"{said}:{channel}", []), seconds)
    lane.drive = drive_log(response, heard if channel is None else "", seconds)
    if run == "event" and (behaviour := behaviour_title(assessment, label_levels(challenge.protocol))):
        marked = _("%(label)s (estimate)") % {"label": say(behaviour)} if assessment.basis == "estimate" else behaviour
        lane.outcome = Badge(marked, outcome_badge(assessment).tone)
    if run == "event" and "system_spans" in values:
        lane.speech = [Mark(start, end, seconds) for start, end in values["system_spans"]]
        lane.intervals = _interval_rows(assessment, seconds)
        trace = trace_of(values, response.item.content.get("segments"), seconds) if "user_spans" in values else []
        lane.states = [Mark(each.start, each.end, seconds, each.state, say(STATES[each.state])) for each in trace]
    return lane


def _add_waveform(lane: Lane, sha256: str, channel: int | None, seconds: float) -> None:
    lane.waveform = outline(sha256, channel)
    lane.extent = Mark(0, lane.waveform.seconds, seconds)


def _interval_rows(assessment: Assessment, seconds: float) -> list[list[Mark]]:
    outcome, onset, request_end = assessment.outcome, assessment.onset, assessment.request_end
    first = []
    if onset is not None and request_end is not None:
        kind, text = ("early", _("Too early by")) if assessment.early else ("first", _("First response"))
        first = [Mark(min(onset, request_end), max(onset, request_end), seconds, kind, text)]
    stops = [Mark(start, end, seconds, "stop", _("Stop latency")) for start, end in outcome.stop_intervals]
    responses = [
        Mark(start, end, seconds, "response", _("Response latency")) for start, end in outcome.response_intervals
    ]
    return pack_rows([*first, *stops, *responses])
