"""The leaderboard as people would have scored it. It needs no database, and changes no official figure."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import fmean

from challenge.common.problems import Message
from challenge.protocol import Protocol
from scoring.aggregators.base import Corrections, load_aggregator
from scoring.aggregators.ranks import rank_standings, settle_differences
from scoring.aggregators.results import FINAL, Column, Difference, Figure, Results, Standing
from scoring.aggregators.snapshot import ELIMINATED, Snapshot, Verdict
from scoring.domain.audit.rows import audit_rows, judges_verdicts, rated_dimensions
from scoring.maths.calibration import LEAST_CLIPS
from scoring.maths.calibration.clips import gather_clips
from scoring.maths.calibration.correction import Regression, gather_replies
from scoring.maths.intervals import CONFIDENCE, number, t_quantile
from scoring.maths.planning import POWER
from scoring.maths.ranks import ALPHA

LEAST_CLIPS_PER_TEAM = 5
OFFICIAL = "official"  # stands for whichever judge's verdict counts on a reply


@dataclass(frozen=True)
class Sample:
    """What people rated of one judged dimension in one language."""

    dimension: str
    language: str
    clips: int
    judged: int
    narrowed: float | None  # by what share the judge's scores narrow the teams' intervals, on average
    atypical: list[str]  # the teams whose rated clips do not look like a random sample
    lacking: list[str]  # the teams with too few rated clips


@dataclass(frozen=True)
class OpenQuestion:
    """Two neighbours in the corrected ranking that do not clearly differ."""

    first: str
    second: str
    gap: float
    more_clips: int | None  # for each team, that would settle it; None where auditing every reply would not


@dataclass(frozen=True)
class CorrectedLeaderboard:
    results: Results  # with only the final and the columns that were corrected
    samples: list[Sample]
    partial: bool  # whether some judged dimension, in some language, stands as the judge scored it
    open_questions: list[OpenQuestion] = field(default_factory=list)


def correct_leaderboard(
    protocol: Protocol, snapshot: Snapshot, version: int | None = None
) -> CorrectedLeaderboard | None:
    """None until people have rated enough of a judged dimension. The snapshot needs `audit` or `details`."""
    regressions = _fit(protocol, snapshot)
    if not regressions:
        return None
    tasks = {item.id: item.task for item in snapshot.items}
    stand_ins: Corrections = defaultdict(dict)
    predictions: Corrections = defaultdict(dict)
    for (dimension, _), regression in regressions.items():
        languages = sum(key == dimension for key, _ in regressions)
        for team, own in regression.systems.items():
            if own.clips:
                values = regression.stand_ins(team, number([tasks[item] for item in own.items]), languages)
                for item, value, predicted in zip(own.items, values, regression.predictions(team), strict=True):
                    stand_ins[team, item][dimension] = float(value)
                    predictions[team, item][dimension] = float(predicted)
    aggregator = load_aggregator(protocol, version)
    whole = aggregator.aggregate_corrected(snapshot, stand_ins)
    if whole is None:
        return None
    samples = [_describe(*group, regression) for group, regression in regressions.items()]
    results = _without(whole, {team for sample in samples for team in sample.lacking})
    judged = {
        (dimension.key, item.language)
        for dimension in protocol.dimensions_of(scored_by="judge")
        for item in snapshot.items
        if item.task in dimension.tasks
    }
    leaderboard = CorrectedLeaderboard(results, samples, partial=bool(judged - regressions.keys()))
    if unclear := _unclear_neighbours(results):
        # With predictions alone, an interval is what would be left if the sample added no error at all.
        smooth = aggregator.aggregate_corrected(snapshot, predictions) or whole
        floors = {frozenset((each.first, each.second)): each for each in smooth.differences}
        ranked = {each.team for each in results.standings if each.rank}
        tests = sum(not each.clear and {each.first, each.second} <= ranked for each in results.differences)
        for each in unclear:
            floor = floors[frozenset((each.first, each.second))]
            leaderboard.open_questions.append(_plan(each, floor, tests, whole, regressions))
    return leaderboard


def _fit(protocol: Protocol, snapshot: Snapshot) -> dict[tuple[str, str], Regression]:
    """By dimension and language, where people have rated enough."""
    judged = [each.key for each in protocol.dimensions_of(scored_by="judge")]
    if not (keys := rated_dimensions(snapshot).intersection(judged)):
        return {}
    clips = gather_clips(audit_rows(protocol, replace(snapshot, verdicts=_official_verdicts(snapshot)), keys))
    regressions = {}
    for key in filter(clips.__contains__, judged):
        for language in protocol.languages:
            own = [clip for clip in clips[key] if clip.language == language and clip.judges]
            systems = gather_replies(own, OFFICIAL)
            if sum(each.clips for each in systems.values()) >= LEAST_CLIPS:
                regressions[key, language] = Regression(systems)
    return regressions


def _official_verdicts(snapshot: Snapshot) -> list[Verdict]:
    """What the official judge said of each reply, even where it was overruled.

    Organizers overrule the errors that an audit shows them, so with overrulings the sample would flatter the judge.
    """
    tasks = {item.id: item.task for item in snapshot.items}
    counting = {(each.team, each.item): each for each in snapshot.verdicts if each.official and each.scores}
    judges = {(each.judge, tasks[each.item]) for each in counting.values()}
    for (judge, team, item, repeat), verdict in judges_verdicts(snapshot).items():
        overruled = (team, item) in counting and not counting[team, item].judge
        if overruled and repeat == 0 and (judge, tasks[item]) in judges:
            counting[team, item] = verdict
    return [replace(each, judge=OFFICIAL) for each in counting.values() if each.judge]


def _describe(dimension: str, language: str, regression: Regression) -> Sample:
    scores = regression.scores((-math.inf, math.inf))
    narrowed = [each.narrowed for each in scores if each.narrowed is not None]
    return Sample(
        dimension,
        language,
        clips=sum(each.clips for each in scores),
        judged=sum(each.judged for each in scores),
        narrowed=fmean(narrowed) if narrowed else None,
        atypical=[each.system for each in scores if each.atypical],
        lacking=[each.system for each in scores if each.clips < min(LEAST_CLIPS_PER_TEAM, each.judged)],
    )


def _without(whole: Results, lacking: set[str]) -> Results:
    """Ranks the teams that could be corrected. A judge's raw score must not compete with corrected ones."""
    standings = []
    for standing in whole.standings:
        if standing.team in lacking:
            reason = (
                standing.withheld if standing.status == ELIMINATED else Message("Too few of its clips are audited.")
            )
            standings.append(Standing(standing.team, standing.status, withheld=reason))
        else:
            figures = {
                scope: {column.key: _on_scale(standing.figure(column.key, scope), column) for column in whole.columns}
                for scope in standing.figures
            }
            standings.append(replace(standing, figures=figures, rank_range=None))
    finals = {each.team: value for each in standings if (value := each.figure(FINAL).value) is not None}
    # The stand-ins are not exact, so that equal finals may differ in their last digits.
    rank_standings(standings, {team: round(value, 9) for team, value in finals.items()})
    differences = [each for each in whole.differences if not lacking & {each.first, each.second}]
    return Results(whole.languages, whole.columns, standings, settle_differences(standings, differences))


def _on_scale(figure: Figure, column: Column) -> Figure:
    """A regression can overshoot the end of a scale."""
    least, most = column.scale or (-math.inf, math.inf)
    value, low, high = (
        None if each is None else float(min(max(each, least), most)) for each in (figure.value, figure.low, figure.high)
    )
    return replace(figure, value=value, low=low, high=high)


def _unclear_neighbours(results: Results) -> list[Difference]:
    neighbours = set(map(frozenset, pairwise(each.team for each in results.standings if each.rank)))
    tested = (each for each in results.differences if each.p_value is not None)
    return [each for each in tested if not each.clear and {each.first, each.second} in neighbours]


def _plan(
    pair: Difference, smooth: Difference, tests: int, whole: Results, regressions: dict[tuple[str, str], Regression]
) -> OpenQuestion:
    """Only the sample's part of the variance shrinks, in proportion to the clips. The gap is taken as it stands."""
    teams = {pair.first, pair.second}
    replies = [
        (dimension, own)
        for (dimension, _), regression in regressions.items()
        for team, own in regression.systems.items()
        if team in teams
    ]
    shares = len(teams) * len({dimension for dimension, _ in replies}) or 1
    clips, judged = sum(own.clips for _, own in replies) / shares, sum(len(own.judge) for _, own in replies) / shares

    precision = whole.precision
    freedom = max((precision.raters or precision.items) - 1, 1) if precision else math.inf
    clear = t_quantile(1 - ALPHA / 2 / tests, freedom)  # Holm's strictest level among the pairs that are still open

    def variance(difference: Difference) -> float:
        return (((difference.high or 0) - difference.value) / t_quantile((1 + CONFIDENCE) / 2, freedom)) ** 2

    floor = variance(smooth)
    sampling = max(variance(pair) - floor, 0)
    more = None
    if clips < judged and floor + sampling * clips / judged < (pair.value / clear) ** 2:
        room = (pair.value / (clear + t_quantile(POWER, freedom))) ** 2 - floor
        needed = min(clips * sampling / room, judged) if room > 0 else judged
        more = max(math.ceil(needed - clips), 1)
    return OpenQuestion(pair.first, pair.second, pair.value, more)
