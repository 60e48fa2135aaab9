"""From the teams' tallies to results: apply the equation, resample for the intervals, rank, and write the notes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import isnan

import numpy as np

from challenge.common.problems import Message
from challenge.protocol import Protocol
from challenge.readers.datasheet import PILOT_TAG
from scoring.aggregators.duplex import columns, notes
from scoring.aggregators.duplex.counts import DIAGNOSTICS
from scoring.aggregators.duplex.figures import (
    Named,
    compare_finals,
    interval,
    name_arrays,
    number,
    standard_errors,
    with_strict,
)
from scoring.aggregators.duplex.pairs import draw_diagnostic
from scoring.aggregators.duplex.tallies import UNANSWERED, Strata, TeamTally, Totals, shared_onset_source
from scoring.aggregators.ranks import rank_standings, settle_differences
from scoring.aggregators.results import (
    FINAL,
    OVERALL,
    Column,
    Difference,
    Figure,
    LazyItemValues,
    Note,
    Results,
    Standing,
    Table,
)
from scoring.aggregators.snapshot import ELIMINATED, RANKED_STATUSES, Snapshot
from scoring.aggregators.transcripts import same_words_notes
from scoring.maths.duplex import standings as maths
from scoring.maths.duplex.languages import Scenario
from scoring.maths.duplex.tallies import Tally
from scoring.maths.equation2 import Field, Floats, Rules

StandardErrors = dict[tuple[str, str], list[float | None]]  # by scope and column key, for each team


def field_of(statuses: Sequence[str]) -> Field:
    competing = np.array([status in RANKED_STATUSES for status in statuses], dtype=bool)
    return Field(competing, statuses.index("baseline") if "baseline" in statuses else None)


def settle_final(standing: Standing, final: float | None, withheld: Message | None) -> None:
    """Sets the final. If it is withheld, the figures that would reveal it are blanked too."""
    standing.final, standing.withheld = None if withheld else final, withheld
    for figures in standing.figures.values() if withheld else []:
        for key in {FINAL, columns.STRICT_FINAL.key} & set(figures):
            figures[key] = replace(figures[key], value=None, low=None, high=None)


class Evaluation:
    def __init__(
        self,
        protocol: Protocol,
        scenarios: list[Scenario],
        rules: Rules,
        snapshot: Snapshot,
        tallies: Mapping[str, TeamTally],
        successes: Mapping[tuple[str, str], float] | None = None,
    ) -> None:
        """`successes` replace those that the judge's labels give, by team and item."""
        self.successes = successes
        self.protocol, self.scenarios, self.rules, self.snapshot = protocol, scenarios, rules, snapshot
        self.teams = [team for team in snapshot.teams if team.name in tallies]
        self.tallies = [tallies[team.name] for team in self.teams]
        self.onset_source = shared_onset_source(self.tallies)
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

    def pair(self, teams: tuple[str, str], keys: Sequence[str], scope: str) -> dict[str, Difference]:
        """All teams take part, as the anchors and the way of timing onsets depend on them."""
        places = {team.name: index for index, team in enumerate(self.teams) if team.name in teams}
        if len(places) < len(teams) or not self._can_resample():
            return {}
        totals, tallies = self._add_up()
        official = maths.score_officially(tallies, self.field, self.rules)
        values = self._name(official, maths.score_strictly(tallies, self.field, self.rules), self.rules)[scope]
        draws = self._draw(tallies)[scope]

        def figure_and_draws(key: str, index: int) -> tuple[float | None, Floats]:
            if key in values:
                return number(values[key][index]), draws[key][:, index]
            assessed = self.tallies[index].assess(self.onset_source)
            strata = [items for (language, _), items in self.strata.items() if scope in (OVERALL, language)]
            cells = [[assessed.get(item, UNANSWERED) for item in items] for items in strata]
            return totals[index].diagnostics[scope][key].value, draw_diagnostic(key, cells)

        differences = {}
        for key in (key for key in keys if key in values or key in DIAGNOSTICS):
            found = {team: figure_and_draws(key, places[team]) for team in teams}
            figures = {team: figure for team, (figure, _) in found.items() if figure is not None}
            for difference in compare_finals(figures, {team: drawn for team, (_, drawn) in found.items()}):
                differences[key] = difference
        return differences

    def _can_resample(self) -> bool:
        return min(map(len, self.strata.values()), default=0) > 1

    def _find_strata(self) -> Strata:
        """Item ids in a fixed order, so that the bootstrap's draws do not depend on the order of import."""
        ids: dict[tuple[str, str], list[str]] = {}
        answered = frozenset[str]().union(*(tally.answered for tally in self.tallies))
        for item in self.snapshot.items:
            if item.id in answered:
                ids.setdefault((item.language, item.task), []).append(item.id)
        return {
            (language, scenario): sorted(ids[language, scenario.key])
            for language in self.protocol.languages
            for scenario in self.scenarios
            if (language, scenario.key) in ids
        }

    def _add_up(self) -> tuple[list[Totals], maths.Strata]:
        totals = [tally.add_up(self.onset_source, self.strata) for tally in self.tallies]
        tallies: dict[str, dict[Scenario, Floats]] = {}
        for language, scenario in self.strata:
            by_team = [each.by_item[language, scenario] for each in totals]
            tallies.setdefault(language, {})[scenario] = np.concatenate(by_team, axis=1)
        if self.successes:
            self._replace_successes(tallies, self.successes)
        return totals, tallies

    def _score(self, results: Results, intervals: bool) -> None:
        totals, tallies = self._add_up()
        official = maths.score_officially(tallies, self.field, self.rules)
        strict = maths.score_strictly(tallies, self.field, self.rules)
        values = self._name(official, strict, self.rules)
        draws = self._draw(tallies) if intervals and self._can_resample() else None
        known = results.all_columns()
        errors = {
            (scope, key): standard_errors(each)
            for scope, arrays in (draws or {}).items()
            for key, each in arrays.items()
            if key in known
        }
        for index, team in enumerate(self.teams):
            standing = self._standing(index, totals[index], known, values, errors)
            self._settle(standing, index, totals[index], official)
            results.standings.append(standing)
            for table in results.tables:
                table.figures[team.name] = _only(standing, table.columns)
        results.items = LazyItemValues(lambda: [value for each in totals for value in each.item_values])

        self._rank(results, values, draws)
        results.notes = list(self._notes(totals, official))
        results.method = self._method(official, resampled=draws is not None)

    def _replace_successes(self, tallies: maths.Strata, successes: Mapping[tuple[str, str], float]) -> None:
        for column, tally in enumerate(self.tallies):
            assessed = tally.assess(self.onset_source)
            for (language, scenario), items in self.strata.items():
                for row, item in enumerate(items):
                    if (tally.team, item) in successes and assessed[item].basis == "verdict":
                        tallies[language][scenario][row, column, Tally.SUCCESSES] = successes[tally.team, item]

    def _name(self, official: maths.Standings, strict: maths.Standings, rules: Rules) -> Named:
        exact = replace(rules, rounds=False)
        return with_strict(name_arrays(official, self.field, rules), strict, self.field, exact)

    def _draw(self, tallies: maths.Strata) -> Named:
        totals = maths.resample(tallies)
        official, strict = (maths.score_resampled(totals, self.field, self.rules, each) for each in (False, True))
        return self._name(official, strict, replace(self.rules, rounds=False))

    def _standing(
        self, index: int, totals: Totals, known: dict[str, Column], values: Named, errors: StandardErrors
    ) -> Standing:
        standing = Standing(self.teams[index].name, self.teams[index].status, penalties=totals.penalties)
        for scope, arrays in values.items():
            figures = standing.figures[scope] = dict(totals.diagnostics[scope])
            for key in filter(arrays.__contains__, known):
                value, count = number(arrays[key][index]), totals.counts[scope, key]
                low, high = interval(value, errors[scope, key][index] if errors else None, known[key])
                figures[key] = Figure(value, count.items, low, high, 0, count.penalised, count.outstanding)
        return standing

    def _settle(self, standing: Standing, index: int, totals: Totals, official: maths.Standings) -> None:
        if standing.status != ELIMINATED:
            standing.outstanding = totals.outstanding
        missing = [key for key, values in vars(official.overall).items() if isnan(values[index])]
        withheld = notes.why_withheld(standing, missing, totals.unscored, official.finals, self.field, self.rules)
        settle_final(standing, number(official.finals.final[index]), notes.PILOT if self._is_pilot() else withheld)

    def _is_pilot(self) -> bool:
        """Other sets that lack a scenario keep their final, with a warning, as earlier releases have it."""
        has_gaps = len(self.strata) < len(self.protocol.languages) * len(self.scenarios)
        return has_gaps and any(item.tags.get(PILOT_TAG) for item in self.snapshot.items)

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

    def _notes(self, totals: list[Totals], official: maths.Standings) -> Iterator[Note]:
        estimated, judged = (sum(each.bases[basis] for each in totals) for basis in ("estimate", "verdict"))
        yield from notes.estimate_notes(estimated, estimated + judged)
        yield from same_words_notes(tally.team for tally in self.tallies if tally.has_same_words)
        yield from notes.hardware_notes(self.teams)
        silent_rates = (each.diagnostics[OVERALL]["silent_rate"].value for each in totals)
        yield from notes.silence_notes({team.name: rate for team, rate in zip(self.teams, silent_rates, strict=True)})
        unmeasured = {team.name for team, each in zip(self.teams, totals, strict=True) if not each.measured_in_full}
        anchoring = [team.name for team in self.teams if team.name in unmeasured and team.status in RANKED_STATUSES]
        yield from notes.moving_anchor_notes(anchoring, self.rules)
        expected = [f"{language}/{each.key}" for language in self.protocol.languages for each in self.scenarios]
        sizes = {f"{language}/{scenario.key}": len(items) for (language, scenario), items in self.strata.items()}
        yield from notes.coverage_notes(expected, sizes)
        yield from notes.left_out_notes(len(self.snapshot.left_out))
        yield from notes.anchor_notes(official.finals, self.rules)
        yield Note(notes.ONSET_NOTES[self.onset_source])
        for index, team in enumerate(self.teams):
            if team.name not in unmeasured:
                yield from notes.missing_delay_notes(team.name, index, official.languages)

    def _method(self, official: maths.Standings, resampled: bool) -> dict[str, object]:
        method: dict[str, object] = {
            "fastest_delay": number(official.finals.fastest),
            "baseline_delay": number(official.finals.baseline),
            "anchors_pinned": bool(self.rules.pinned_fastest or self.rules.pinned_baseline),
            "baseline_points": self.rules.baseline_points,
            "onset_source": self.onset_source,
        }
        return method | {"bootstrap_resamples": maths.RESAMPLES, "bootstrap_seed": maths.SEED} if resampled else method


def _only(standing: Standing, wanted: list[Column]) -> dict[str, dict[str, Figure]]:
    return {scope: {column.key: standing.figure(column.key, scope) for column in wanted} for scope in standing.figures}
