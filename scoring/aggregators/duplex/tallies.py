"""All that can be worked out for one team before it is set beside the others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

from challenge.protocol import Protocol
from judging.maths.timing import OnsetSource, onset_source
from scoring.aggregators.duplex.assessment import Assessment, assess_responses, reassess
from scoring.aggregators.duplex.counts import Cells, Count, count_items, diagnose, item_values, list_outstanding
from scoring.aggregators.duplex.options import label_dimension, task_rules
from scoring.aggregators.results import OVERALL, Figure, ItemValue, LazyItemValues, Outstanding
from scoring.aggregators.snapshot import Snapshot, Verdict
from scoring.aggregators.transcripts import teams_with_same_words
from scoring.maths.duplex.languages import Scenario
from scoring.maths.duplex.tallies import Outcome, tally_items
from scoring.maths.equation2 import Floats

UNANSWERED = Assessment(Outcome(success=False), "fault", measured=True, fault="missing")

Strata = dict[tuple[str, Scenario], list[str]]  # the ids of the items, by language and scenario


@dataclass(frozen=True)
class Totals:
    """One team's part in the results."""

    cells: Cells
    by_item: dict[tuple[str, Scenario], Floats]  # for each stratum, an array of item by one team by tally
    counts: dict[tuple[str, str], Count]  # by scope and column key
    diagnostics: dict[str, dict[str, Figure]]  # by scope, then by column key
    penalties: dict[str, int]
    outstanding: list[Outstanding]
    item_values: Sequence[ItemValue]
    bases: Counter[str]  # how many outcomes rest on a verdict, on an estimate, and so on
    unscored: int
    measured_in_full: bool


class TeamTally:
    """Two things are decided over all teams: how onsets are timed, and which items anyone answered.

    They seldom change, so the tally keeps its last answer and works it out again only if they do.
    """

    def __init__(self, protocol: Protocol, team: str, evidence: Snapshot) -> None:
        self.protocol, self.team = protocol, team
        self.answered = frozenset(response.item for response in evidence.responses)
        self.has_same_words = team in teams_with_same_words(evidence)
        self._items = evidence.items
        self._read_verdicts(evidence.verdicts)
        timed = [values for values in evidence.measured_values().values() if values.get("first_response")]
        self.onset_source = onset_source(timed) if timed else None
        self._assessments = {self.onset_source: assess_responses(protocol, evidence, self.onset_source or "vad")[team]}
        # Only a team that supplied word times can be timed in another way, so the others need not keep their evidence.
        self._evidence = evidence if self.onset_source == "words" else None
        self._last: tuple[OnsetSource, Strata, Totals] | None = None

    def with_verdicts(self, verdicts: Sequence[Verdict]) -> "TeamTally":
        """A copy in which only the responses whose label has changed are assessed again."""
        new = copy(self)
        new._read_verdicts(verdicts)
        changed = {item for item, _ in self._labels.items() ^ new._labels.items()} & self.answered
        rules = task_rules(self.protocol)
        tasks = {item.id: item.task for item in self._items if item.id in changed}
        new._assessments = {
            source: own
            | {item: reassess(rules[task], own[item], new._labels.get(item)) for item, task in tasks.items()}
            for source, own in list(self._assessments.items())
        }
        new._evidence = self._evidence and replace(self._evidence, verdicts=list(verdicts))
        if self._last:
            source, strata, before = self._last
            new._last = source, strata, new._add_up(new.assess(source), strata, before)
        return new

    def _read_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        official, key = [each for each in verdicts if each.official], label_dimension(self.protocol)
        self.overruled = {each.item for each in official if each.source == "overruling"}
        self._labels = {each.item: each.scores[key] for each in official if key in each.scores}

    def assess(self, source: OnsetSource) -> dict[str, Assessment]:
        """Each response's assessment by item, with onsets timed from this source."""
        if self._evidence is None:
            return self._assessments[self.onset_source]
        if source not in self._assessments:
            self._assessments[source] = assess_responses(self.protocol, self._evidence, source)[self.team]
        return self._assessments[source]

    def add_up(self, source: OnsetSource, strata: Strata) -> Totals:
        last = self._last
        if last is None or last[:2] != (source, strata):
            last = self._last = source, strata, self._add_up(self.assess(source), strata)
        return last[2]

    def _add_up(self, assessed: dict[str, Assessment], strata: Strata, before: Totals | None = None) -> Totals:
        """`before` are the totals under other verdicts."""
        cells = {stratum: [assessed.get(item, UNANSWERED) for item in items] for stratum, items in strata.items()}
        scopes: dict[str, list[Assessment]] = defaultdict(list)
        for (language, _), cell in cells.items():
            scopes[OVERALL] += cell
            scopes[language] += cell
        same = {key: before.by_item[key] for key in cells if before and before.cells[key] == cells[key]}
        return Totals(
            cells=cells,
            by_item={
                key: same[key] if key in same else tally_items([[each.outcome] for each in cell])
                for key, cell in cells.items()
            },
            counts=count_items(cells),
            diagnostics={
                scope: diagnose(own, before.diagnostics[scope] if before else None) for scope, own in scopes.items()
            },
            penalties=dict(Counter(each.fault for each in scopes[OVERALL] if each.fault)),
            outstanding=list_outstanding(cells, label_dimension(self.protocol)),
            item_values=LazyItemValues(partial(_item_values, self.team, strata, cells)),
            bases=Counter(each.basis for each in assessed.values()),
            unscored=sum(each.basis == "nothing" or not each.measured for each in scopes[OVERALL]),
            measured_in_full=all(each.measured for each in assessed.values()),
        )


def _item_values(team: str, strata: Strata, cells: Cells) -> list[ItemValue]:
    return [
        value
        for (language, scenario), items in strata.items()
        for item, assessment in zip(items, cells[language, scenario], strict=True)
        for value in item_values(team, item, scenario, assessment)
    ]


def tally_teams(protocol: Protocol, snapshot: Snapshot) -> dict[str, TeamTally]:
    """Teams without a submission are absent."""
    by_team: dict[str, Snapshot] = defaultdict(lambda: Snapshot(items=snapshot.items))
    for response in snapshot.responses:
        by_team[response.team].responses.append(response)
    for verdict in snapshot.verdicts:
        by_team[verdict.team].verdicts.append(verdict)
    for measurement in snapshot.measurements:
        by_team[measurement.team].measurements.append(measurement)
    return {team: TeamTally(protocol, team, own) for team, own in by_team.items() if own.responses}


def shared_onset_source(tallies: Iterable[TeamTally]) -> OnsetSource:
    """Word times count only if every team that has been timed supplied them, so that all are timed alike."""
    return "words" if {tally.onset_source for tally in tallies} - {None} == {"words"} else "vad"
