"""One pass from a snapshot to results: assess each response, tally, apply the equation, resample, and name it all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan

import numpy as np

from challenge.common.problems import Message
from challenge.protocol import Protocol
from scoring.aggregators.duplex import columns, notes
from scoring.aggregators.duplex.assessment import Assessment, assess_snapshot
from scoring.aggregators.duplex.counts import Cells, count_items, diagnose, item_values, list_outstanding
from scoring.aggregators.duplex.figures import Named, compare_finals, interval, name_arrays, number, with_strict
from scoring.aggregators.duplex.options import label_dimension
from scoring.aggregators.ranks import rank_standings, settle_differences
from scoring.aggregators.results import FINAL, OVERALL, Column, Figure, Note, Results, Standing, Table
from scoring.aggregators.snapshot import ELIMINATED, RANKED_STATUSES, Snapshot, Team
from scoring.maths.duplex import standings as maths
from scoring.maths.duplex.languages import Scenario
from scoring.maths.duplex.tallies import Outcome, tally_items
from scoring.maths.equation2 import Field, Floats, Rules

UNANSWERED = Assessment(Outcome(success=False), "fault", measured=True, fault="missing")


def field_of(statuses: Sequence[str]) -> Field:
    competing = np.array([status in RANKED_STATUSES for status in statuses], dtype=bool)
    return Field(competing, statuses.index("baseline") if "baseline" in statuses else None)


def settle_final(standing: Standing, final: float | None, withheld: Message | None) -> None:
    """A withheld final must not show through its figures either."""
    standing.final, standing.withheld = None if withheld else final, withheld
    for figures in standing.figures.values() if withheld else []:
        for key in {FINAL, columns.STRICT_FINAL.key} & set(figures):
            figures[key] = replace(figures[key], value=None, low=None, high=None)


class Evaluation:
    def __init__(self, protocol: Protocol, scenarios: list[Scenario], rules: Rules, snapshot: Snapshot) -> None:
        self.protocol, self.scenarios, self.rules, self.snapshot = protocol, scenarios, rules, snapshot
        self.assessed = assess_snapshot(protocol, snapshot)
        self.teams = [team for team in snapshot.teams if team.name in self.assessed.by_team]
        self.field = field_of([team.status for team in self.teams])
        self.strata = self._find_strata()

    def results(self, intervals: bool) -> Results:
        results = Results(
            languages=list(dict.fromkeys(language for language, _ in self.strata)) or self.protocol.languages,
            columns=[*columns.equation_columns(self.scenarios, self.rules), *columns.DELAY_PARTS, columns.STRICT_FINAL],
            standings=[],
            tables=self._empty_tables(),
            summary_keys=(*columns.SUMMARY_KEYS, columns.STRICT_FINAL.key, columns.ESTIMATED_LABELS.key),
        )
        if self.teams and self.strata:
            self._score(results, intervals)
        estimated = any(standing.figure(columns.ESTIMATED_LABELS.key).value for standing in results.standings)
        results.columns.append(replace(columns.ESTIMATED_LABELS, headline=estimated))
        scored = {standing.team for standing in results.standings}
        absent = [team for team in self.snapshot.teams if team.name not in scored]
        results.standings += [Standing(team.name, team.status, withheld=notes.NO_SUBMISSION) for team in absent]
        return results

    def _find_strata(self) -> dict[tuple[str, Scenario], list[str]]:
        """Item ids in a fixed order, so that the bootstrap's draws do not depend on the order of import."""
        ids: dict[tuple[str, str], list[str]] = {}
        answered = {response.item for response in self.snapshot.responses}
        for item in self.snapshot.items:
            if item.id in answered:
                ids.setdefault((item.language, item.task), []).append(item.id)
        return {
            (language, scenario): sorted(ids[language, scenario.key])
            for language in self.protocol.languages
            for scenario in self.scenarios
            if (language, scenario.key) in ids
        }

    def _cells_of(self, team: Team) -> Cells:
        assessed = self.assessed.by_team[team.name]
        return {stratum: [assessed.get(item, UNANSWERED) for item in items] for stratum, items in self.strata.items()}

    def _score(self, results: Results, intervals: bool) -> None:
        cells = [self._cells_of(team) for team in self.teams]
        tallies: dict[str, dict[Scenario, Floats]] = {}
        for language, scenario in self.strata:
            by_item = zip(*(each[language, scenario] for each in cells), strict=True)
            outcomes = [[assessment.outcome for assessment in item] for item in by_item]
            tallies.setdefault(language, {})[scenario] = tally_items(outcomes)

        official = maths.score_officially(tallies, self.field, self.rules)
        strict = maths.score_strictly(tallies, self.field, self.rules)
        values = self._name(official, strict, self.rules)
        draws = self._draw(tallies) if intervals and min(map(len, self.strata.values())) > 1 else None
        for index, team in enumerate(self.teams):
            standing = self._standing(index, cells[index], results, values, draws)
            self._settle(standing, index, cells[index], official)
            results.standings.append(standing)
            for table in results.tables:
                table.figures[team.name] = _only(standing, table.columns)
            for (language, scenario), items in self.strata.items():
                for item, assessment in zip(items, cells[index][language, scenario], strict=True):
                    results.items.extend(item_values(team.name, item, scenario, assessment))

        self._rank(results, values, draws)
        results.notes = list(self._notes(results, official))
        results.method = self._method(official, resampled=draws is not None)

    def _name(self, official: maths.Standings, strict: maths.Standings, rules: Rules) -> Named:
        exact = replace(rules, rounds=False)
        return with_strict(name_arrays(official, self.field, rules), name_arrays(strict, self.field, exact))

    def _draw(self, tallies: maths.Strata) -> Named:
        totals = maths.resample(tallies)
        official, strict = (maths.score_resampled(totals, self.field, self.rules, each) for each in (False, True))
        return self._name(official, strict, replace(self.rules, rounds=False))

    def _standing(self, index: int, cells: Cells, results: Results, values: Named, draws: Named | None) -> Standing:
        standing, counts = Standing(self.teams[index].name, self.teams[index].status), count_items(cells)
        known = results.all_columns()
        for scope, arrays in values.items():
            in_scope = [each for (language, _), cell in cells.items() if scope in (OVERALL, language) for each in cell]
            figures = standing.figures[scope] = diagnose(in_scope)
            for key in filter(arrays.__contains__, known):
                value, count = number(arrays[key][index]), counts[scope, key]
                low, high = interval(value, draws[scope][key][:, index] if draws else None, known[key])
                figures[key] = Figure(value, count.items, low, high, 0, count.penalised, count.outstanding)
        return standing

    def _settle(self, standing: Standing, index: int, cells: Cells, official: maths.Standings) -> None:
        assessments = [each for cell in cells.values() for each in cell]
        standing.penalties = dict(Counter(each.fault for each in assessments if each.fault))
        if standing.status != ELIMINATED:
            standing.outstanding = list_outstanding(cells, label_dimension(self.protocol))
        unscored = sum(each.basis == "nothing" or not each.measured for each in assessments)
        missing = [key for key, values in vars(official.overall).items() if isnan(values[index])]
        withheld = notes.why_withheld(standing, missing, unscored, official.finals, self.field, self.rules)
        settle_final(standing, number(official.finals.final[index]), withheld)

    def _rank(self, results: Results, values: Named, draws: Named | None) -> None:
        position = {each.team: index for index, each in enumerate(results.standings) if each.final is not None}
        finals = {team: float(values[OVERALL][FINAL][index]) for team, index in position.items()}
        rank_standings(results.standings, finals)
        best_first = {each.team: finals[each.team] for each in results.standings if each.team in finals}
        paired = {team: draws[OVERALL][FINAL][:, index] for team, index in position.items()} if draws else {}
        results.differences = settle_differences(results.standings, list(compare_finals(best_first, paired)))

    def _empty_tables(self) -> list[Table]:
        def by_scenario(*measures: str) -> list[Column]:
            return [
                columns.scenario_column(self.protocol.task(scenario.key), scenario, measure)
                for measure in measures
                for scenario in self.scenarios
                if scenario.has_latencies or measure in (columns.SUCCESS, columns.FIRST)
            ]

        strict_columns = columns.strict_columns(columns.equation_columns(self.scenarios, self.rules))
        strict = Message("A silent output fails the scenarios that test waiting, and nothing is rounded on the way.")
        diagnostics = Message(
            "What the equation does not see. The last six columns are about interruptions, at the event only."
        )
        return [
            Table("scenarios", Message("Success by scenario"), by_scenario(columns.SUCCESS), {}),
            Table("strict", Message("Strict scores"), strict_columns, {}, description=strict),
            Table("diagnostics", Message("Diagnostics"), columns.DIAGNOSTIC_COLUMNS, {}, description=diagnostics),
            Table("first_response", Message("First response by scenario"), by_scenario(columns.FIRST), {}),
            Table("latencies", Message("Latencies by scenario"), by_scenario(columns.STOP, columns.RESPONSE), {}),
        ]

    def _notes(self, results: Results, official: maths.Standings) -> Iterator[Note]:
        bases = Counter(each.basis for items in self.assessed.by_team.values() for each in items.values())
        yield from notes.estimate_notes(bases["estimate"], bases["estimate"] + bases["verdict"])
        yield from notes.hardware_notes(self.teams)
        unmeasured = {
            name for name, items in self.assessed.by_team.items() if not all(a.measured for a in items.values())
        }
        anchoring = [team.name for team in self.teams if team.name in unmeasured and team.status in RANKED_STATUSES]
        yield from notes.moving_anchor_notes(anchoring, self.rules)
        expected = [f"{language}/{each.key}" for language in self.protocol.languages for each in self.scenarios]
        sizes = {f"{language}/{scenario.key}": len(items) for (language, scenario), items in self.strata.items()}
        yield from notes.coverage_notes(expected, sizes)
        yield from notes.anchor_notes(official.finals, self.rules)
        yield Note(notes.ONSET_NOTES[self.assessed.onset_source])
        for index, team in enumerate(self.teams):
            if team.name not in unmeasured:
                yield from notes.missing_delay_notes(team.name, index, official.languages)

    def _method(self, official: maths.Standings, resampled: bool) -> dict[str, object]:
        method: dict[str, object] = {
            "fastest_delay": number(official.finals.fastest),
            "baseline_delay": number(official.finals.baseline),
            "anchors_pinned": bool(self.rules.pinned_fastest or self.rules.pinned_baseline),
            "baseline_points": self.rules.baseline_points,
            "onset_source": self.assessed.onset_source,
        }
        return method | {"bootstrap_resamples": maths.RESAMPLES, "bootstrap_seed": maths.SEED} if resampled else method


def _only(standing: Standing, wanted: list[Column]) -> dict[str, dict[str, Figure]]:
    return {scope: {column.key: standing.figure(column.key, scope) for column in wanted} for scope in standing.figures}
