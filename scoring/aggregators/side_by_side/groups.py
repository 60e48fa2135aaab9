"""From the answers of one side-by-side test to its figures, for each question and language."""

from collections import defaultdict
from dataclasses import dataclass, replace

from annotation.maths.methods import MUSHRA
from annotation.maths.mushra import screen_listeners
from scoring.aggregators.results import OVERALL
from scoring.aggregators.snapshot import Answer, Comparison
from scoring.maths.comparisons.figures import Preferences
from scoring.maths.comparisons.mushra import Grade, compare_grades
from scoring.maths.comparisons.pairs import Choice, compare_pairs


@dataclass(frozen=True)
class Group:
    language: str  # OVERALL takes all languages together
    dimension: str
    figures: Preferences


@dataclass(frozen=True)
class ComparisonResults:
    comparison: Comparison  # without its answers
    groups: list[Group]
    failing_raters: int = 0  # whose answers count although they fail MUSHRA's screening

    def figures(self, dimension: str, scope: str = OVERALL) -> Preferences | None:
        return next(
            (each.figures for each in self.groups if (each.language, each.dimension) == (scope, dimension)), None
        )


def measure_comparison(comparison: Comparison) -> ComparisonResults:
    standing = [answer for answer in comparison.answers if answer.stands]
    by_group: dict[tuple[str, str], list[Answer]] = defaultdict(list)
    for answer in standing:
        by_group[OVERALL, answer.dimension].append(answer)
        by_group[answer.language, answer.dimension].append(answer)
    groups = [Group(*key, _compare(comparison, answers)) for key, answers in sorted(by_group.items())]
    reference = comparison.controls[:1]
    heard = (
        [(grade.rater, grade.score) for grade in _grades(standing) if grade.system in reference] if reference else []
    )
    return ComparisonResults(replace(comparison, answers=[], judges_answers=[]), groups, len(screen_listeners(heard)))


def _compare(comparison: Comparison, answers: list[Answer]) -> Preferences:
    if comparison.method == MUSHRA:
        return compare_grades(_grades(answers), comparison.controls)
    choices = [Choice(each.rater, each.item, each.systems[0], each.systems[1], each.scores[0]) for each in answers]
    return compare_pairs(choices, comparison.method)


def _grades(answers: list[Answer]) -> list[Grade]:
    return [
        Grade(answer.rater, answer.item, system, score)
        for answer in answers
        for system, score in zip(answer.systems, answer.scores, strict=True)
    ]
