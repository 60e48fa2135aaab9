"""Compares two teams of a challenge, from the tallies behind its leaderboard."""

from collections.abc import Iterator
from dataclasses import replace

from challenge.common.problems import InputError
from challenge.models import Team
from challenge.storage.consistency import consistent_read
from judging.domain.verdicts import counting_verdicts
from judging.models import Measurement, Verdict
from scoring.domain.differences.comparison import Choice, Comparison, Scored, compare_teams
from scoring.domain.differences.setups import find_mismatches
from scoring.domain.results_cache import current_results, current_tallies
from scoring.domain.scorecards import Setup


@consistent_read()
def compare_in_challenge(first: Team, second: Team, choice: Choice) -> Comparison:
    if first == second:
        raise InputError("Choose two different teams.")
    challenge = first.challenge
    if challenge.protocol.side_by_side:
        raise InputError("In a side-by-side test, raters compare the teams. Its results have every pair.")
    tallies = current_tallies(challenge)
    by_name = {each.team.name: each for each in tallies.by_team.values() if each.team}
    teams = [each.team for each in by_name.values() if each.team]
    scored = Scored(
        tallies.protocol,
        replace(tallies.testset, teams=teams),
        {name: each.tally for name, each in by_name.items()},
        current_results(challenge).results,
    )
    mismatches = list(find_mismatches(read_setup(first), read_setup(second)))
    return compare_teams(scored, first.name, second.name, choice, mismatches)


def read_setup(team: Team) -> Setup:
    return Setup(sorted(set(_judges(team))), sorted(set(_scorers(team))))


def _judges(team: Team) -> Iterator[str]:
    """One name can stand for several models over time, so the model that the server named is part of it."""
    counting = {verdict.id for verdict in counting_verdicts(team.challenge, team).values()}
    verdicts = Verdict.objects.filter(response__team=team).exclude(judge=None)
    for key, name, model, hears in verdicts.values_list("id", "judge__name", "model", "judge__takes_audio"):
        if key in counting:
            yield name + ("" if model in ("", name) else f" ({model})") + (" +audio" if hears else "")


def _scorers(team: Team) -> Iterator[str]:
    measurements = Measurement.objects.filter(response__team=team, response__current=True, current=True)
    for scorer, signature, transcriber in measurements.values_list("scorer", "signature", "transcriber").distinct():
        yield f"{scorer} {signature.partition(' options:')[0]}"  # The options are the protocol's.
        if transcriber:
            yield transcriber
