"""One language's interruption, rejection and delay, from the totals of its scenarios."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scoring.maths.duplex.tallies import Tally
from scoring.maths.equation2 import Components, Floats, Rules, mean_of_defined, ratio


@dataclass(frozen=True)
class Scenario:
    """How a scenario enters the score. Scenarios of one `group` are averaged first and then count as one."""

    key: str
    component: Literal["interruption", "rejection"]
    group: str
    tests_waiting: bool = False
    has_latencies: bool = False


@dataclass(frozen=True)
class ScenarioFigures:
    share: Floats
    stop_latency: Floats
    response_latency: Floats
    first_response_delay: Floats


@dataclass(frozen=True)
class LanguageFigures(Components):
    stop_latency: Floats
    response_latency: Floats
    first_response_delay: Floats
    scenarios: dict[Scenario, ScenarioFigures]


def score_scenario(scenario: Scenario, totals: Floats, rules: Rules, strict: bool) -> ScenarioFigures:
    decided, left_out = totals[..., Tally.DECIDED], totals[..., Tally.LEFT_OUT]
    share = ratio(totals[..., Tally.SUCCESSES], decided + left_out if strict else decided)
    # A system that never spoke has no wait rate. Leaving the scenario out would reward it, so it gets none right.
    share = np.where((decided == 0) & (left_out > 0), 0.0, share)

    def mean(seconds: Tally, count: Tally) -> Floats:
        return rules.rounded(ratio(totals[..., seconds], totals[..., count]), 3)

    undefined = np.full(share.shape, np.nan)
    return ScenarioFigures(
        share=rules.rounded(share, 3 if scenario.tests_waiting else 2),
        stop_latency=mean(Tally.STOP_SECONDS, Tally.STOPS) if scenario.has_latencies else undefined,
        response_latency=mean(Tally.RESPONSE_SECONDS, Tally.RESPONSES) if scenario.has_latencies else undefined,
        first_response_delay=mean(Tally.FIRST_DELAY_SECONDS, Tally.FIRST_DELAYS),
    )


def score_language(totals: Mapping[Scenario, Floats], rules: Rules, strict: bool = False) -> LanguageFigures:
    """`totals` holds each scenario's summed tallies. A scenario without a delay is left out of that mean."""
    figures = {scenario: score_scenario(scenario, each, rules, strict) for scenario, each in totals.items()}
    groups: dict[tuple[str, str], list[ScenarioFigures]] = {}
    for scenario, each in figures.items():
        groups.setdefault((scenario.component, scenario.group), []).append(each)

    def percentage(wanted: str) -> Floats:
        shares = [
            rules.rounded(np.mean([member.share for member in members], axis=0), 3)
            for (component, _), members in groups.items()
            if component == wanted
        ]
        if not shares:
            return np.full(next(iter(figures.values())).share.shape, np.nan)
        return rules.rounded(100 * np.mean(shares, axis=0), 1)

    def seconds(parts: list[Floats]) -> Floats:
        return rules.rounded(mean_of_defined(parts), 3)

    stop = seconds([each.stop_latency for each in figures.values()])
    response = seconds([each.response_latency for each in figures.values()])
    first = seconds([seconds([member.first_response_delay for member in members]) for members in groups.values()])
    return LanguageFigures(
        interruption=percentage("interruption"),
        rejection=percentage("rejection"),
        delay=seconds([stop, response, first]),
        stop_latency=stop,
        response_latency=response,
        first_response_delay=first,
        scenarios=figures,
    )
