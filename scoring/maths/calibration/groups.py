"""Each judge against people, by language and dimension, and the conclusion that follows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from scoring.maths.calibration import habits, measures
from scoring.maths.calibration.annotator import AnnotatorTest, run_annotator_test
from scoring.maths.calibration.clips import (
    AuditRow,
    Clip,
    Value,
    gather_clips,
    infer_levels,
    majority,
    pair_scores,
    pair_successes,
)
from scoring.maths.calibration.correction import CorrectedScore, Regression, gather_replies
from scoring.maths.calibration.measures import Closeness
from scoring.maths.calibration.teams import TeamBias, bias_by_team

LEAST_CLIPS = 30
EPSILONS = {"expert": 0.2, "skilled": 0.15, "crowd": 0.1}  # how much a judge may lose by, for costing less
SKILLED_RATERS = EPSILONS["skilled"]
NO_AGREEMENT = 0.1
AS_GOOD_WITHIN = 0.05
NO_CLIPS = Closeness(0)


class Conclusion(StrEnum):
    TOO_FEW = "too_few"
    TEAM_BIAS = "team_bias"
    RATERS_DISAGREE = "raters_disagree"
    UNRELATED = "unrelated"
    FOLLOWS = "follows"  # with one rating a clip, there is no rater to set beside it
    WEAKER = "weaker"
    AS_GOOD = "as_good"


@dataclass
class Calibration:
    language: str
    dimension: str
    judge: str
    levels: list[Value]
    clips: int
    ratings: int
    raters: int
    closeness: Closeness = NO_CLIPS
    spearman_interval: tuple[float, float] | None = None
    systems: Closeness = NO_CLIPS
    confusion: list[list[int]] = field(default_factory=list)  # rows: people; columns: the judge
    one_rater: Closeness = NO_CLIPS
    constant: Closeness = NO_CLIPS
    constant_answer: Value | None = None
    alt_test: AnnotatorTest | None = None
    constant_alt_test: AnnotatorTest | None = None
    teams: list[TeamBias] = field(default_factory=list)
    teams_in_all_languages: list[TeamBias] = field(default_factory=list)  # empty with one language
    curve: list[habits.CurvePoint] = field(default_factory=list)
    fit: habits.MonotoneFit | None = None
    length: habits.LengthReward | None = None
    ceiling: habits.Ceiling | None = None
    repeats: Closeness = NO_CLIPS
    other_judges: dict[str, Closeness] = field(default_factory=dict)
    corrected: list[CorrectedScore] = field(default_factory=list)  # for labels, the share of the wanted one

    @property
    def ordered(self) -> bool:
        return not isinstance(self.levels[0], str)

    @property
    def flagged_teams(self) -> list[TeamBias]:
        here = [team for team in self.teams if team.flagged]
        named = {team.system for team in here}
        return here + [team for team in self.teams_in_all_languages if team.flagged and team.system not in named]

    @property
    def conclusion(self) -> Conclusion:
        if self.closeness.count < LEAST_CLIPS:
            return Conclusion.TOO_FEW
        return Conclusion.TEAM_BIAS if self.flagged_teams else self.agreement

    @property
    def agreement(self) -> Conclusion:
        """The conclusion from agreement alone, leaving aside whether a team is favoured."""
        judge, rater = self.headline(self.closeness), self.headline(self.one_rater)
        has_yardstick = self.one_rater.count >= LEAST_CLIPS
        by_chance = self.spearman_interval is not None and self.spearman_interval[0] <= 0
        if judge is None or judge < NO_AGREEMENT or by_chance:
            raters_differ = has_yardstick and (rater is None or rater < NO_AGREEMENT)
            return Conclusion.RATERS_DISAGREE if raters_differ else Conclusion.UNRELATED
        if not has_yardstick or rater is None:
            return Conclusion.FOLLOWS
        return Conclusion.AS_GOOD if judge >= rater - AS_GOOD_WITHIN else Conclusion.WEAKER

    def headline(self, closeness: Closeness) -> float | None:
        """The one measure that the conclusion rests on."""
        return closeness.spearman if self.ordered else closeness.kappa

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        closeness, systems = fields.pop("closeness"), fields.pop("systems")
        return {
            **{name: fields.pop(name) for name in ("language", "dimension", "judge")},
            "conclusion": self.conclusion.value,
            **closeness,
            "system_spearman": systems["spearman"],
            "system_kendall": systems["kendall"],
            **fields,
            "spearman_interval": list(self.spearman_interval) if self.spearman_interval else None,
        }


def calibrate(
    rows: Iterable[AuditRow], scales: Mapping[str, Sequence[Value]] | None = None, epsilon: float = SKILLED_RATERS
) -> list[Calibration]:
    """One result for each dimension, judge and language. `scales` gives a dimension's levels; strings have no order."""
    results = []
    for dimension, clips in gather_clips(rows).items():
        levels = list(scales[dimension]) if scales and dimension in scales else infer_levels(clips)
        for judge in sorted({name for clip in clips for name in clip.judges}):
            judged = [clip for clip in clips if judge in clip.judges]
            languages = sorted({clip.language for clip in judged})
            pooled = _bias_by_team(judged, judge, levels) if len(languages) > 1 else []
            for language in languages:
                own = [clip for clip in judged if clip.language == language]
                result = _calibrate_group(own, dimension, judge, levels, epsilon)
                result.teams_in_all_languages = pooled
                results.append(result)
    return results


def _calibrate_group(
    judged: list[Clip], dimension: str, judge: str, levels: list[Value], epsilon: float
) -> Calibration:
    rated = [clip for clip in judged if clip.people]
    result = Calibration(
        language=judged[0].language,
        dimension=dimension,
        judge=judge,
        levels=levels,
        clips=len(rated),
        ratings=sum(len(clip.people) for clip in rated),
        raters=len({rater for clip in rated for rater in clip.people}),
        constant_answer=measures.commonest(rated),
        teams=_bias_by_team(rated, judge, levels),
        repeats=_compare(
            [(again, clip.judges[judge][0]) for clip in judged for again in clip.judges[judge][1:]], levels
        ),
    )
    for other in sorted({name for clip in judged for name in clip.judges} - {judge}):
        shared = [(clip.judges[judge][0], clip.judges[other][0]) for clip in judged if other in clip.judges]
        result.other_judges[other] = _compare(shared, levels)
    if result.constant_answer is None:
        return result
    ends = (float(min(levels)), float(max(levels))) if result.ordered else (0.0, 1.0)
    result.corrected = Regression(gather_replies(judged, judge)).scores(ends)
    result.alt_test = run_annotator_test(rated, [clip.judges[judge][0] for clip in rated], epsilon)
    result.constant_alt_test = run_annotator_test(rated, [result.constant_answer] * len(rated), epsilon)
    if result.ordered:
        _measure_scores(result, rated, float(result.constant_answer))
    else:
        _measure_labels(result, rated, result.constant_answer)
    return result


def _measure_scores(result: Calibration, rated: list[Clip], constant: float) -> None:
    levels = sorted(float(level) for level in result.levels)
    pairs = pair_scores(rated, result.judge)
    judged, human = [pair.judge for pair in pairs], [pair.human for pair in pairs]
    result.levels = list(levels)
    result.closeness = measures.compare_scores(judged, human, levels)
    result.spearman_interval = measures.correlation_interval(result.closeness)
    result.systems = measures.compare_systems(pairs, levels)
    result.confusion = measures.confusion_of_scores(judged, human, levels).tolist()
    result.one_rater = measures.one_rater_on_scores(pairs, levels)
    result.constant = measures.compare_scores([constant] * len(pairs), human, levels)
    result.curve = habits.calibration_curve(pairs, levels)
    result.fit = habits.fit_monotone(pairs)
    result.length = habits.measure_length_reward(pairs)
    result.ceiling = habits.measure_ceiling(pairs, levels[-1])


def _measure_labels(result: Calibration, rated: list[Clip], constant: Value) -> None:
    """The reference is the raters' majority; a clip on which they split evenly has none and is left out."""
    judged, human = [], []
    for clip in rated:
        label = majority(clip.people.values())
        if label is not None:
            judged.append(clip.judges[result.judge][0])
            human.append(label)
    result.closeness = measures.compare_labels(judged, human, result.levels)
    result.systems = measures.compare_systems(pair_successes(rated, result.judge), [0, 1])
    result.confusion = measures.confusion_of_labels(judged, human, result.levels).tolist()
    result.one_rater = measures.one_rater_on_labels(rated, result.levels)
    result.constant = measures.compare_labels([constant] * len(human), human, result.levels)


def _compare(answers: list[tuple[Value, Value]], levels: list[Value]) -> Closeness:
    ours, theirs = [pair[0] for pair in answers], [pair[1] for pair in answers]
    if isinstance(levels[0], str):
        return measures.compare_labels(ours, theirs, levels)
    return measures.compare_scores(ours, theirs, sorted(float(level) for level in levels))


def _bias_by_team(clips: list[Clip], judge: str, levels: list[Value]) -> list[TeamBias]:
    pair = pair_successes if isinstance(levels[0], str) else pair_scores
    return bias_by_team(pair(clips, judge))
