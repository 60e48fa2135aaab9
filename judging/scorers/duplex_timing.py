"""The scorer "duplex-timing": speech spans, stop and response intervals, and the first response."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from challenge.protocol.options import WAITED, ProfileOptions
from judging.maths.timing import (
    OnsetSource,
    Span,
    merge_spans,
    onset_source,
    response_intervals,
    stop_intervals,
    time_first_response,
    to_milliseconds,
)
from judging.scorers.base import Case, Scorer, Table, Values
from judging.scorers.signals import Signals

USER_GAP, SYSTEM_GAP = 0.6, 0.5  # a pause of at most this many seconds does not end a speaker's span


class TimingOptions(ProfileOptions):
    delay_from_segment: int | None = None  # the first response is timed from the end of this segment, counted from 0
    zero_delay_counts: bool = False
    latencies: bool | None = None  # whether stop and response latencies are shown; by default, where no delay is


def measure_timing(case: Case, signals: Signals) -> Values:
    if not (signals.has("input") and signals.has("output")):
        return {}
    user = merge_spans(signals.spans("input"), USER_GAP)
    system = merge_spans(signals.spans("output"), SYSTEM_GAP)
    request_end = _request_end(case)
    return {
        "user_spans": to_milliseconds(user),
        "system_spans": to_milliseconds(system),
        "stop_intervals": stop_intervals(user, system),
        "response_intervals": response_intervals(user, system),
        "event": case.item.get("event"),
        "request_end": request_end,
        "first_response": None if request_end is None else _first_response(case, signals, system, request_end),
    }


def _request_end(case: Case) -> float | None:
    index, segments = TimingOptions.of(case.options).delay_from_segment, case.item.get("segments")
    if index is None or not segments:
        return None
    return float(segments[min(index, len(segments) - 1)]["end"])


def _first_response(case: Case, signals: Signals, system: Sequence[Span], request_end: float) -> Values:
    """Timed by the speech detector and by the first supplied word. A recogniser's times are too early to use."""

    def timed(starts: Iterable[float]) -> Values:
        zero_counts = TimingOptions.of(case.options).zero_delay_counts
        return time_first_response(min(starts, default=None), request_end, zero_counts=zero_counts)._asdict()

    words = signals.supplied_words("output")
    return {
        "vad": timed(round(span.start, 3) for span in system),
        "words": None if words is None else timed(word.start for word in words),
    }


def tabulate_timing(measured: Sequence[tuple[Case, Values]]) -> Table:
    """Show for each scenario only what the rules take from it."""
    source = onset_source(values for _, values in measured)
    items = [_item_row(case, values, source) for case, values in measured]
    rows: dict[tuple[str, str], list[Values]] = {}
    for (case, _), row in zip(measured, items, strict=True):
        rows.setdefault((case.language, case.task), []).append(row)
    return Table(items, {group: _scenario_row(found) for group, found in rows.items()})


def _item_row(case: Case, values: Values, source: OnsetSource) -> Values:
    row: Values = {}
    options = TimingOptions.of(case.options)
    if options.delay_from_segment is not None:
        first = (values.get("first_response") or {}).get(source, {})
        row |= {"first_response_delay": first.get("delay"), "onset_source": source}
        if options.success == WAITED:
            row["waited"] = first.get("waited") if values else False  # a missing output is a failure
    if options.latencies or (options.latencies is None and options.delay_from_segment is None):
        row |= {key: values.get(key, []) for key in ("stop_intervals", "response_intervals")}
    return row


def _scenario_row(items: Sequence[Values]) -> Values:
    row: Values = {}
    if "first_response_delay" in items[0]:
        row["first_response_delay"] = _mean(item["first_response_delay"] for item in items)
    if "waited" in items[0]:
        row["wait_rate"] = _mean(item["waited"] for item in items)
    if "stop_intervals" in items[0]:
        for kind in ("stop", "response"):
            row[f"{kind}_latency"] = _mean(end - start for item in items for start, end in item[f"{kind}_intervals"])
    if "onset_source" in items[0]:
        row["onset_source"] = items[0]["onset_source"]
    return row


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return round(fmean(defined), 4) if defined else None


TIMING = Scorer(measure_timing, tabulate=tabulate_timing, TaskOptions=TimingOptions)
