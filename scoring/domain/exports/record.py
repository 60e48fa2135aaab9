"""What an export or a release says about a challenge. Figures are worked out on first use, with no database."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from annotation.maths.agreement import Agreement, measure_agreement
from challenge.protocol import Dimension, Protocol, parse_protocol
from scoring.aggregators.base import aggregate
from scoring.aggregators.results import Results
from scoring.aggregators.side_by_side.groups import ComparisonResults, measure_comparison
from scoring.aggregators.snapshot import Rating, Snapshot
from scoring.domain import archive_schema as schema
from scoring.domain.audit.corrected import CorrectedLeaderboard, correct_leaderboard
from scoring.domain.audit.rows import audit_snapshot
from scoring.domain.result_formats import plain
from scoring.maths.calibration import Calibration

FOR_LABELS = ("ratings", "raters", "clips", "shared_clips", "histogram", "alpha_nominal", "exact")


@dataclass(frozen=True)
class GroupAgreement:
    study: str
    language: str
    dimension: Dimension
    agreement: Agreement

    def as_json(self) -> dict[str, Any]:
        """Labels have no order, so the measures that need distances between levels are left empty for them."""
        figures = plain(schema.AGREEMENT.write(self.agreement))
        if self.dimension.is_labels:
            figures = {name: value if name in FOR_LABELS else None for name, value in figures.items()}
        group = {"study": self.study, "language": self.language, "dimension": self.dimension.key}
        return {**group, **figures, "levels": self.dimension.values}


@dataclass
class Record:
    name: str
    protocol_source: str
    snapshot: Snapshot
    models: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # the judges, scorers, panels and crowds
    signature: str = ""  # of the release; empty for a live challenge
    frozen_results: Results | None = None
    software: str = ""  # the version that froze the release; empty for a live challenge
    public_key: str = ""  # of the release's seal
    item_names: dict[str, list[str]] = field(default_factory=dict)  # by item id, what teams know it as; never archived
    aggregator_version: int | None = None  # the one that the release was made with; None means the latest
    archives_corrected: bool = False  # whether the release's archive states the scores corrected by people

    @property
    def protocol(self) -> Protocol:
        return parse_protocol(self.protocol_source, check=False)

    @cached_property
    def results(self) -> Results:
        return self.frozen_results or aggregate(self.protocol, self.snapshot, version=self.aggregator_version)

    @cached_property
    def calibrations(self) -> list[Calibration]:
        return audit_snapshot(self.protocol, self.snapshot)

    @cached_property
    def corrected(self) -> CorrectedLeaderboard | None:
        return correct_leaderboard(self.protocol, self.snapshot, self.aggregator_version)

    @cached_property
    def comparisons(self) -> list[ComparisonResults]:
        return list(map(measure_comparison, self.snapshot.comparisons))

    @cached_property
    def rating_sources(self) -> dict[tuple[str, str], Counter[str]]:
        """By study and language, how many of the ratings that stand came from the rating page, an import and so on."""
        languages = {item.id: item.language for item in self.snapshot.items}
        sources: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for rating in self.snapshot.ratings:
            if rating.stands and rating.details:
                sources[rating.study, languages[rating.item]][rating.details["source"]] += 1
        for test in self.snapshot.comparisons:
            for answer in test.answers:
                if answer.stands and answer.details:
                    sources["" if test.official else test.study, answer.language][answer.details["source"]] += 1
        return sources

    @cached_property
    def agreements(self) -> list[GroupAgreement]:
        languages = {item.id: item.language for item in self.snapshot.items}
        groups: dict[tuple[str, str, str], list[Rating]] = defaultdict(list)
        for rating in self.snapshot.ratings:
            if rating.stands:
                groups[rating.study, languages[rating.item], rating.dimension].append(rating)
        return [
            _measure_group(study, language, self.protocol.dimension(dimension), ratings)
            for (study, language, dimension), ratings in sorted(groups.items())
        ]


def _measure_group(study: str, language: str, dimension: Dimension, ratings: list[Rating]) -> GroupAgreement:
    levels, scores = dimension.values, [rating.score for rating in ratings]
    if dimension.is_labels:
        levels, scores = list(range(len(levels))), [levels.index(score) for score in scores]
    clips = [f"{rating.team}\n{rating.item}" for rating in ratings]
    agreement = measure_agreement(clips, scores, levels, [rating.rater for rating in ratings])
    return GroupAgreement(study, language, dimension, agreement)
