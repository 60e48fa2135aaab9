"""A scorecard is one system's results with the evidence behind them, so that it can be compared later."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from challenge.common.problems import InputError, Message, Problem
from challenge.common.text import decode_text
from challenge.protocol import Dimension, Protocol, parse_protocol
from challenge.readers.datasheet import SYNTHETIC_CAVEAT
from scoring.aggregators.base import aggregate
from scoring.aggregators.results import OVERALL, Column, Figure, Results, Standing
from scoring.aggregators.snapshot import Snapshot
from scoring.domain import archive_schema as schema
from scoring.domain.result_formats import leaderboard_json, results_json
from scoring.domain.uncertainty import columns_near_ceiling

FORMAT = 1
DATA_ADDRESS = "data:application/json;base64,"  # how a report holds its scorecard


@dataclass(frozen=True)
class Setup:
    """Who judged and what measured, by name. Scores can be compared only where these are the same."""

    judges: list[str]
    scorers: list[str]  # with their versions, and the transcribers


@dataclass(frozen=True)
class Sample:
    items: int
    of: int
    seed: int

    @property
    def message(self) -> Message:
        return Message(
            "This is a sample of %(items)s of the test set's %(of)s items, drawn with seed %(seed)s.", **asdict(self)
        )


@dataclass(frozen=True)
class Gap:
    """Why some dimensions lack scores."""

    message: Message
    dimensions: list[Dimension]


class _Evidence(BaseModel):
    """What is read back from a scorecard's file. Its figures are worked out anew."""

    protocol: str
    snapshot: Snapshot
    item_digests: dict[str, str]
    setup: Setup
    sample: Sample | None
    has_judge: bool
    problems: list[dict[str, Any]]
    given_up: int = 0


@dataclass(frozen=True)
class Scorecard:
    protocol_source: str = field(repr=False)
    snapshot: Snapshot = field(repr=False)  # with one team
    item_digests: dict[str, str] = field(repr=False)  # by the item's id
    setup: Setup
    sample: Sample | None
    has_judge: bool
    problems: list[Problem] = field(repr=False)  # warnings about the packages, and errors that left items unscored
    given_up: int = 0  # items that a drive failed on, and that are penalised as missing

    @property
    def name(self) -> str:
        return self.snapshot.teams[0].name

    @property
    def protocol(self) -> Protocol:
        return parse_protocol(self.protocol_source, check=False)

    @cached_property
    def results(self) -> Results:
        return aggregate(self.protocol, self.snapshot)

    @property
    def standing(self) -> Standing:
        return self.results.standings[0]

    @property
    def final(self) -> float | None:
        return self.standing.final

    @property
    def scores(self) -> dict[str, Figure]:
        """Over all languages, by the key of each column that has a value."""
        return {column.key: self.figure(column.key) for column in self.scored_columns(self.results.columns)}

    def figure(self, column: str, language: str | None = None) -> Figure:
        return self.results.figure(self.name, column, language or OVERALL)

    def scored_columns(self, columns: list[Column]) -> list[Column]:
        scopes = [OVERALL, *self.results.languages]
        return [c for c in columns if any(self.figure(c.key, scope).value is not None for scope in scopes)]

    @property
    def faulty(self) -> int:
        return sum(bool(response.faults) for response in self.snapshot.responses)

    @property
    def errors(self) -> list[Problem]:
        """What went wrong while it was scored. Evaluating again tries only that again."""
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def gaps(self) -> list[Gap]:
        owed: dict[str, Counter[str]] = {}
        for each in self.standing.outstanding:
            owed.setdefault(each.source, Counter())[each.dimension] += each.count
        return [
            Gap(self._explain(source, max(counts.values())), [d for d in self.protocol.dimensions if d.key in counts])
            for source, counts in owed.items()
        ]

    def _explain(self, source: str, count: int) -> Message:
        if source == "raters":
            return Message("There are no raters here. For their scores, import the outputs into a challenge.")
        if source == "judge" and not self.has_judge:
            return Message("No judge is set up. Set HUMDIAL_JUDGE_URL, HUMDIAL_JUDGE_MODEL and HUMDIAL_JUDGE_KEY.")
        if source == "judge":
            return Message("Replies that the judge has not scored: %(count)s.", count=count)
        return Message("Replies that could not be measured: %(count)s.", count=count)

    @property
    def caveats(self) -> list[Message]:
        """What must stand beside the figures, apart from the gaps and the results' own notes."""
        return list(self._caveats())

    def _caveats(self) -> Iterator[Message]:
        if self.snapshot.simulated:
            yield Message("Simulated data: these scores say nothing about real systems.")
        if self.snapshot.synthetic:
            yield SYNTHETIC_CAVEAT
        if self.sample:
            yield self.sample.message
        if self.faulty:
            yield Message("Replies that are missing or faulty, and so are penalised: %(count)s.", count=self.faulty)
        if self.given_up:
            yield Message("The drive gave up on %(count)s items, whose replies count as missing.", count=self.given_up)
        figures = [self.figure(column.key) for column in self.scored_columns(self.results.columns) if column.dimensions]
        if any(figure.value is not None and figure.low is None for figure in figures):
            yield Message("Some figures have no interval, which needs two items of each language and task.")
        if any(figure.low is not None and figure.low == figure.high for figure in figures):
            yield Message(
                "An interval of no width means that the items so far all agree, not that the figure is certain."
            )
        elif columns_near_ceiling(self.results, OVERALL):
            yield Message("Some figures are near the best end of their scale, where intervals tend to be too narrow.")
        if self.results.method.get("anchors_pinned") and self.final is not None:
            yield Message(
                "The delay score puts %(fastest)s s at 100 points and %(baseline)s s at %(points)s. These anchors were "
                "not measured with this system, so its hardware and network move its final.",
                fastest=f"{self.results.method['fastest_delay']:g}",
                baseline=f"{self.results.method['baseline_delay']:g}",
                points=f"{self.results.method['baseline_points']:g}",
            )

    @property
    def score_warnings(self) -> list[Problem]:
        """The errors, and the warnings about the figures. Those about the packages are left out."""
        messages = [*self.caveats, *(note.message for note in self.results.notes if note.warning)]
        for gap in self.gaps:
            names = ", ".join(dimension.key for dimension in gap.dimensions)
            messages.append(Message("%(cause)s Unscored: %(names)s.", cause=gap.message, names=names))
        if self.standing.withheld:
            messages.append(Message("%(team)s has no final. %(cause)s", team=self.name, cause=self.standing.withheld))
        return [*self.errors, *(Problem("warning", message) for message in messages)]

    @property
    def warnings(self) -> list[Problem]:
        early = [problem for problem in self.problems if problem.severity == "warning"]
        return [*early, *self.score_warnings]

    def as_json(self) -> dict[str, Any]:
        """The keys of a challenge's JSON export, and the evidence."""
        results = results_json(self.results)
        return {
            "system": self.name,
            "protocol": self.protocol.name,
            "simulated": self.snapshot.simulated,
            "synthetic": self.snapshot.synthetic,
            "sample": self.sample and asdict(self.sample),
            "complete": self.results.complete,
            "warnings": [str(warning) for warning in self.warnings],
            **leaderboard_json(self.results),
            **{key: results[key] for key in ("languages", "columns", "tables", "items", "method")},
            "evidence": self.evidence_json(),
        }

    def evidence_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "protocol": self.protocol_source,
            "snapshot": schema.SNAPSHOT.write(self.snapshot),
            "item_digests": self.item_digests,
            "setup": asdict(self.setup),
            "sample": self.sample and asdict(self.sample),
            "has_judge": self.has_judge,
            "given_up": self.given_up,
            "problems": [problem.to_json() for problem in self.problems],
        }

    def as_data_address(self) -> str:
        return DATA_ADDRESS + base64.b64encode(json.dumps(self.as_json(), ensure_ascii=False).encode()).decode()

    @classmethod
    def from_evidence(cls, written: dict[str, Any]) -> "Scorecard":
        if written["format"] != FORMAT:
            raise ValueError("unknown format")
        read = _Evidence.model_validate({**written, "snapshot": schema.SNAPSHOT.read(written["snapshot"])})
        problems = [Problem.from_json(problem) for problem in read.problems]
        kept = read.item_digests, read.setup, read.sample, read.has_judge, problems, read.given_up
        return cls(read.protocol, read.snapshot, *kept)


def read_scorecard(path: Path) -> Scorecard:
    """From the JSON that `humdial evaluate` prints, or from its report."""
    try:
        text = decode_text(path.read_bytes(), str(path))
        embedded = re.search(f'href="{DATA_ADDRESS}([^"]*)"', text)
        scorecard = Scorecard.from_evidence(json.loads(base64.b64decode(embedded[1]) if embedded else text)["evidence"])
        parse_protocol(scorecard.protocol_source, str(path))
        if len(scorecard.snapshot.teams) != 1 or scorecard.item_digests.keys() != {
            i.id for i in scorecard.snapshot.items
        }:
            raise ValueError("not one system on its items")
        scorecard.standing  # noqa: B018 - Evidence that does not fit its protocol fails here.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            "This is no report or JSON of `humdial evaluate`, or it is damaged or from a newer version.", file=str(path)
        ) from None
    return scorecard
