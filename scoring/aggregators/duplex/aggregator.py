"""The aggregator "duplex": Equation 2 from evidence, or from a table of components."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isnan

import numpy as np

from challenge.common.problems import InputError
from challenge.protocol import Protocol
from scoring.aggregators.base import Component, Corrections, TeamComponents, VerdictsLast
from scoring.aggregators.duplex import columns, notes
from scoring.aggregators.duplex.evaluation import Evaluation, field_of, settle_final
from scoring.aggregators.duplex.figures import name_components, number
from scoring.aggregators.duplex.options import Equation2Options, TaskRules, label_dimension, task_rules
from scoring.aggregators.duplex.tallies import TeamTally, tally_teams
from scoring.aggregators.ranks import rank_standings
from scoring.aggregators.results import FINAL, OVERALL, Difference, Figure, Results, Standing
from scoring.aggregators.snapshot import Snapshot, Verdict
from scoring.maths.equation2 import Components, Floats, average_languages, score_finals


class DuplexAggregator(VerdictsLast):
    Options = Equation2Options
    TaskOptions = TaskRules
    response_page = "duplex-timeline"
    detail_page = "duplex-scenarios"

    def __init__(self, protocol: Protocol) -> None:
        super().__init__(protocol)
        self.rules = Equation2Options.model_validate(protocol.scoring).rules()
        scenarios = (rules.scenario(key) for key, rules in task_rules(protocol).items())
        self.scenarios = [scenario for scenario in scenarios if scenario]

    def tally(self, snapshot: Snapshot, *, intervals: bool = True) -> dict[str, TeamTally]:
        return tally_teams(self.protocol, snapshot)

    def replace_verdicts(self, tally: TeamTally, verdicts: Sequence[Verdict]) -> TeamTally:
        return tally.with_verdicts(verdicts)

    def combine(self, snapshot: Snapshot, tallies: Mapping[str, TeamTally], *, intervals: bool = True) -> Results:
        return Evaluation(self.protocol, self.scenarios, self.rules, snapshot, tallies).results(intervals)

    def aggregate_corrected(self, snapshot: Snapshot, corrections: Corrections) -> Results | None:
        key = label_dimension(self.protocol)
        if not (successes := {reply: scores[key] for reply, scores in corrections.items() if key in scores}):
            return None
        evaluation = Evaluation(self.protocol, self.scenarios, self.rules, snapshot, self.tally(snapshot), successes)
        results = evaluation.results(intervals=True)
        return replace(results, columns=[each for each in results.columns if each.key in {FINAL, *columns.COMPONENTS}])

    def pair(
        self,
        snapshot: Snapshot,
        tallies: Mapping[str, TeamTally],
        teams: tuple[str, str],
        keys: Sequence[str],
        scope: str,
    ) -> dict[str, Difference]:
        return Evaluation(self.protocol, self.scenarios, self.rules, snapshot, tallies).pair(teams, keys, scope)

    def components(self) -> list[Component]:
        return [
            Component("interruption", ("interrupt", "interruption_score", "打断"), 0, 100),
            Component("rejection", ("reject", "rejection_score", "拒识"), 0, 100),
            Component("delay", ("total_delay", "latency", "时延", "延迟"), 0.001, by_language=False),
        ]

    def score_components(self, teams: list[TeamComponents]) -> Results:
        if len(baselines := [team.team for team in teams if team.status == "baseline"]) > 1:
            raise InputError("%(team)s is the baseline already, and there can be only one.", team=baselines[0])
        languages = [code for code in self.protocol.languages if any(team.values.get(code) for team in teams)]
        given = {scope: _components_in(scope, teams) for scope in languages}
        overall = average_languages(list(given.values()) or [_components_in(OVERALL, teams)], self.rules)
        field = field_of([team.status for team in teams])
        finals = score_finals(overall, field, self.rules)
        arrays = name_components(overall, field, self.rules)

        standings = []
        for index, team in enumerate(teams):
            standing = Standing(team.team, team.status)
            for scope in languages:
                standing.figures[scope] = {
                    key: Figure(float(value)) for key, value in team.values.get(scope, {}).items()
                }
            standing.figures[OVERALL] = {key: Figure(number(values[index])) for key, values in arrays.items()}
            missing = [each.key for each in self.components() if isnan(arrays[each.key][index])]
            reason = notes.why_withheld(standing, missing, 0, finals, field, self.rules)
            settle_final(standing, number(finals.final[index]), reason)
            standings.append(standing)

        unrounded = zip(standings, finals.unrounded.tolist(), strict=True)
        exact = {standing.team: final for standing, final in unrounded if standing.final is not None}
        return Results(
            languages=languages,
            columns=columns.equation_columns(self.scenarios, self.rules),
            standings=rank_standings(standings, exact),
            notes=[
                *notes.table_notes(self.protocol.languages, languages, overall),
                *notes.anchor_notes(finals, self.rules),
            ],
            method={"fastest_delay": number(finals.fastest), "baseline_delay": number(finals.baseline)},
            summary_keys=columns.SUMMARY_KEYS,
        )


def _components_in(scope: str, teams: Sequence[TeamComponents]) -> Components:
    """A value that is given once for the team serves for each language."""

    def values(key: str) -> Floats:
        found = ((team.values.get(OVERALL, {}) | team.values.get(scope, {})).get(key, np.nan) for team in teams)
        return np.array([float(value) for value in found])

    return Components(values("interruption"), values("rejection"), values("delay"))
