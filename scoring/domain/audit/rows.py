"""From a snapshot to the audit. Nothing here needs a database, so that a release can be audited again."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from challenge.protocol import Protocol
from scoring.aggregators.snapshot import Snapshot, Verdict
from scoring.maths.calibration import SKILLED_RATERS, Calibration, calibrate
from scoring.maths.calibration.clips import AuditRow


def audit_snapshot(protocol: Protocol, snapshot: Snapshot, epsilon: float = SKILLED_RATERS) -> list[Calibration]:
    """Judges against people, in the protocol's order. The snapshot must be gathered with `audit` or `details`."""
    return audit_of(protocol, list(audit_rows(protocol, snapshot, rated_dimensions(snapshot))), epsilon)


def compare_judges(protocol: Protocol, snapshot: Snapshot) -> list[Calibration]:
    """Only `other_judges` and `repeats` are filled, and these need no ratings."""
    keys = [dimension.key for dimension in protocol.dimensions]
    return audit_of(protocol, list(audit_rows(protocol, replace(snapshot, ratings=[]), keys)))


def rated_dimensions(snapshot: Snapshot) -> set[str]:
    return {rating.dimension for rating in snapshot.ratings if rating.stands}


def audit_of(protocol: Protocol, rows: list[AuditRow], epsilon: float = SKILLED_RATERS) -> list[Calibration]:
    scales = {dimension.key: dimension.values for dimension in protocol.dimensions}
    order = list(scales)
    return sorted(calibrate(rows, scales, epsilon), key=lambda result: order.index(result.dimension))


def judges_verdicts(snapshot: Snapshot) -> dict[tuple[str, str, str, int], Verdict]:
    """What each judge last said under the rubric in force, by judge, team, item and repeat.

    An overruling does not spare a judge its audit.
    """
    return {
        (verdict.judge, verdict.team, verdict.item, verdict.repeat): verdict
        for verdict in snapshot.verdicts
        if verdict.status == "scored" and verdict.judge
    }


def count_outdated(snapshot: Snapshot) -> int:
    """The verdicts that the audit leaves out, and that no verdict under the rubric in force has replaced."""
    outdated = {(v.judge, v.team, v.item, v.repeat) for v in snapshot.verdicts if v.status == "outdated"}
    return len(outdated - judges_verdicts(snapshot).keys())


def audit_rows(protocol: Protocol, snapshot: Snapshot, keys: Collection[str]) -> Iterator[AuditRow]:
    """Judges' rows first, then people's on the dimensions that a judge scored. Penalised replies are left out."""
    dimensions = {dimension.key: dimension for dimension in protocol.dimensions if dimension.key in keys}
    items = {item.id: item for item in snapshot.items}
    faults = {(response.team, response.item): response.faults for response in snapshot.responses if response.faults}
    wanted = {task.key: task.options.get("success") for task in protocol.tasks}
    judged = set()
    for verdict in sorted(judges_verdicts(snapshot).values(), key=lambda verdict: verdict.repeat):
        item, found = items[verdict.item], faults.get((verdict.team, verdict.item))
        for key, score in verdict.scores.items():
            if key in dimensions and not (found and dimensions[key].is_penalised(found)):
                judged.add(key)
                success = wanted[item.task] if isinstance(score, str) else None
                yield AuditRow(
                    verdict.judge, verdict.team, item.id, item.language, key, score, "judge", verdict.length, success
                )
    for rating in snapshot.ratings:
        if rating.stands and rating.dimension in judged:
            language = items[rating.item].language
            yield AuditRow(rating.rater, rating.team, rating.item, language, rating.dimension, rating.score, "human")
