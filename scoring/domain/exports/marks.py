"""What a team is told of one reply on one dimension, and the order of its replies."""

from collections import defaultdict
from math import inf
from statistics import fmean
from typing import Any, TypedDict

from challenge.common.problems import Message
from challenge.protocol import Dimension, Text
from scoring.aggregators.duplex.assessment import assess_snapshot
from scoring.aggregators.duplex.columns import SUCCESS
from scoring.aggregators.duplex.options import label_dimension, task_rules
from scoring.aggregators.results import Column, ItemValue
from scoring.aggregators.snapshot import Snapshot, Verdict
from scoring.domain.duplex.badges import behaviour_title, label_levels, label_title, outcome_badge
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.exports.record import Record

SECONDS = "s"
Reply = tuple[str, str]  # a team, and an item
Words = dict[str, Any] | str  # a stored message, a text by language, or a name


class Mark(TypedDict):
    """One reply on one dimension. It is stored as JSON, and each reader gets its words in their own language."""

    dimension: str
    title: Words
    value: float | str | None
    label: Words  # the value in words, where it is no number
    tone: str  # "good", "bad" or "warn", where the label is the reply's outcome
    expected: Words  # the label that would have been a success
    unit: str
    ratings: int
    fault: str
    unscored: bool
    excluded: bool
    estimated: bool  # by the rules, for want of a verdict
    overruled: bool  # The organizer's reason stays in the audit log, as it may speak of other teams.
    reason: str  # the judge's, where it gave the score


def list_marks(record: Record) -> dict[Reply, list[Mark]]:
    marks: dict[Reply, list[Mark]] = defaultdict(list)
    dimensions = {dimension.key: dimension for dimension in record.protocol.dimensions}
    columns = record.results.all_columns().values()
    in_seconds = {key for column in columns if column.unit == SECONDS for key in column.dimensions}
    for value in record.results.items:
        # An aggregator may also give values of measures that the protocol does not list, which have no title.
        if value.dimension not in dimensions:
            continue
        if value.value is not None or value.fault or value.outstanding or value.excluded:
            unit = SECONDS if value.dimension in in_seconds else ""
            marks[value.team, value.item].append(_mark(dimensions[value.dimension], value, unit))
    if has_anchors(record.protocol) and SUCCESS in dimensions:
        _add_behaviours(record, marks)
    for reply, (official, judged) in _verdicts(record.snapshot).items():
        for mark in marks.get(reply, []):
            key = mark["dimension"]
            if key in official.scores and dimensions[key].scored_by == "judge" and not mark["fault"]:
                if judged and judged.scores.get(key) == official.scores[key]:
                    mark["reason"] = (judged.details or {}).get("reasons", {}).get(key, "")
                else:
                    mark["overruled"] = True
    return marks


def _mark(dimension: Dimension, value: ItemValue, unit: str = "") -> Mark:
    titles = {level.value: level.title for level in dimension.levels if dimension.is_labels}
    return Mark(
        dimension=dimension.key,
        title=dimension.title.root,
        value=value.value,
        label=_stored(titles.get(value.value or "") or ""),
        tone="",
        expected="",
        unit=unit,
        ratings=value.ratings,
        fault=value.fault,
        unscored=value.outstanding,
        excluded=value.excluded,
        estimated=False,
        overruled=False,
        reason="",
    )


def _add_behaviours(record: Record, marks: dict[Reply, list[Mark]]) -> None:
    """Equation 2 counts only success and delays, so this adds what the system did, to explain them."""
    protocol = record.protocol
    key, levels, rules = label_dimension(protocol), label_levels(protocol), task_rules(protocol)
    tasks = {item.id: item.task for item in record.snapshot.items}
    for team, items in assess_snapshot(protocol, record.snapshot).items():
        for item, assessment in items.items():
            if assessment.basis == "nothing":
                continue
            own, outcome = marks[team, item], outcome_badge(assessment)
            if not own or own[0]["dimension"] != SUCCESS:
                own.insert(0, _mark(protocol.dimension(SUCCESS), ItemValue(team, item, SUCCESS, None)))
            own[0].update({"label": _stored(outcome.text), "tone": outcome.tone})
            if key and assessment.basis != "fault":
                behaviour = _mark(protocol.dimension(key), ItemValue(team, item, key, assessment.label))
                behaviour["label"] = _stored(behaviour_title(assessment, levels))
                behaviour["estimated"] = assessment.basis == "estimate"
                if not assessment.outcome.success:
                    behaviour["expected"] = _stored(label_title(rules[tasks[item]].wanted_label, levels))
                own.insert(1, behaviour)


def _stored(words: Message | Text | str) -> Words:
    return words.to_json() if isinstance(words, Message) else words.root if isinstance(words, Text) else words


def _verdicts(snapshot: Snapshot) -> dict[Reply, tuple[Verdict, Verdict | None]]:
    """The verdict that counts, with the judge's own. They differ where an organizer overruled it."""
    official = {(each.team, each.item): each for each in snapshot.verdicts if each.official}
    judges = {each.judge for each in official.values() if each.judge}
    judged = {
        (each.team, each.item): each
        for each in snapshot.verdicts
        if each.judge in judges and each.status == "scored" and not each.repeat
    }
    return {
        reply: (each, each if each.source != "overruling" else judged.get(reply)) for reply, each in official.items()
    }


class WorstFirst:
    """Orders replies by their scores, and equal ones by their delays. Those without a score come last."""

    def __init__(self, record: Record) -> None:
        self.columns = record.results.all_columns().values()
        seen: dict[str, list[float]] = defaultdict(list)
        for value in record.results.items:
            if isinstance(value.value, int | float):
                seen[value.dimension].append(value.value)
        # A measure has no scale of its own, so the range of what all teams reached stands in for one.
        scales = {d.key: d.values or seen[d.key] for d in record.protocol.dimensions if not d.is_labels}
        self.ends = {key: (min(values), max(values)) for key, values in scales.items() if values}

    def key(self, task: str, marks: list[Mark]) -> tuple[bool, float, float]:
        shares, delays = [], []
        for mark in marks:
            value = mark["value"]
            if mark["fault"]:
                shares.append(0.0)
            elif isinstance(value, int | float) and mark["unit"] == SECONDS:
                delays.append(value)
            elif (share := self._share(task, mark["dimension"], value)) is not None:
                shares.append(share)
        is_faulty = any(mark["fault"] for mark in marks)
        return not shares, fmean(shares) if shares else 0, -inf if is_faulty else -max(delays, default=0)

    def _share(self, task: str, dimension: str, value: float | str | None) -> float | None:
        """From 0 for the worst value to 1 for the best, or None where neither end is better."""
        column = next((each for each in self.columns if _covers(each, task, dimension)), None)
        better = column.better if column else "higher"
        if not isinstance(value, int | float) or better == "neither":
            return None
        least, most = self.ends[dimension]
        share = (value - least) / (most - least) if most > least else float(value > 0)
        return share if better == "higher" else 1 - share


def _covers(column: Column, task: str, dimension: str) -> bool:
    return column.dimensions == (dimension,) and (not column.tasks or task in column.tasks)
