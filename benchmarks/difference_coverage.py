"""How often `humdial compare` holds the true difference, and raises a false alarm, on simulated checkpoints.

Each run draws new items, on which a second checkpoint repeats the first one's reply or gives a new one. The two are
compared by the functions behind the command. The truth is exact, as scores are drawn with known probabilities.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from statistics import fmean

import click
import numpy as np

from challenge.protocol import Protocol, load_protocol
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.duplex.options import ANCHOR_PRESETS
from scoring.aggregators.snapshot import Item, Measurement, Response, Snapshot, Team, Verdict, item_id
from scoring.domain.differences.comparison import Choice, Comparison, Outcome, Scored, compare_teams
from scoring.domain.duplex.delay_anchors import with_anchors

TEAMS = ("first", "second")
QUALITY, SUCCESS, DELAY = 0.7, 0.8, 1.0  # the first checkpoint's, on average
SPREAD = 0.6  # of a delay's logarithm


@dataclass(frozen=True)
class Reply:
    """`ease` is the item's, from 0 to 1. Two replies with the same `seed` are the same reply."""

    ease: float
    loss: float
    seed: int


@dataclass(frozen=True)
class Track:
    protocol: Protocol
    add_evidence: Callable[[Protocol, Snapshot, str, Item, Reply], None]
    truth: dict[str, float]  # by column, what a loss of 1 on every reply would change


def judge(protocol: Protocol, snapshot: Snapshot, team: str, item: Item, reply: Reply) -> None:
    chance = QUALITY + 0.4 * (reply.ease - 0.5) - reply.loss
    dimensions = protocol.dimensions_of(item.task, "judge")
    draws = np.random.default_rng(reply.seed)
    scores = {each.key: each.values[draws.binomial(len(each.values) - 1, chance)] for each in dimensions}
    snapshot.verdicts.append(Verdict(team, item.id, scores))


def measure(protocol: Protocol, snapshot: Snapshot, team: str, item: Item, reply: Reply) -> None:
    draws = np.random.default_rng(reply.seed)
    right = bool(draws.random() < SUCCESS + 0.3 * (reply.ease - 0.5) - reply.loss)
    delay = (DELAY + reply.loss) * (1.5 - reply.ease) * draws.lognormal(-(SPREAD**2) / 2, SPREAD)
    first = {"vad": {"onset": delay, "delay": delay, "waited": right}, "words": None}
    spans = {"stop_intervals": [[0, delay]], "response_intervals": [[0, delay]], "system_spans": []}
    snapshot.measurements.append(Measurement(team, item.id, "duplex-timing", {"first_response": first, **spans}))
    wanted = protocol.task(item.task).options["success"]
    snapshot.verdicts.append(Verdict(team, item.id, {"behaviour": wanted if right else "other"}))


TRACKS = {
    "I": Track(load_protocol("humdial-track1"), judge, {"T1": -4, "T2": -4, "D1": -4}),
    "II": Track(
        with_anchors(load_protocol("humdial-track2"), ANCHOR_PRESETS["2026"]),
        measure,
        {"interruption": -100, "rejection": -100, "delay": 1},
    ),
}
# The track, the items of each language and task, and the share of replies that are new.
DESIGNS = [("I", 50, 1.0), ("I", 5, 1.0), ("I", 50, 0.1), ("II", 10, 1.0), ("II", 3, 1.0), ("II", 10, 0.1)]


def compare_once(track: Track, count: int, new: float, loss: float, draws: np.random.Generator) -> Comparison:
    protocol, snapshot = track.protocol, Snapshot([Team(name) for name in TEAMS])
    for language, task, number in product(protocol.languages, protocol.tasks, range(count)):
        snapshot.items.append(item := Item(item_id(language, task.key, str(number)), language, task.key, str(number)))
        first = Reply(draws.random(), 0, int(draws.integers(2**62)))
        second = Reply(first.ease, loss, int(draws.integers(2**62))) if draws.random() < new else first
        for team, reply in zip(TEAMS, (first, second), strict=True):
            snapshot.responses.append(Response(team, item.id))
            track.add_evidence(protocol, snapshot, team, item, reply)
    aggregator = load_aggregator(protocol)
    tallies = aggregator.tally(snapshot)
    scored = Scored(protocol, snapshot, tallies, aggregator.combine(snapshot, tallies, intervals=False))
    return compare_teams(scored, *TEAMS, Choice())


@click.command(help=__doc__)
@click.option("--runs", default=200, show_default=True, help="For each design, with a loss and again with none.")
@click.option("--seed", default=2026, show_default=True)
def main(runs: int, seed: int) -> None:
    click.echo(f"Simulated data: {runs} runs a design, seed {seed}.\n")
    click.echo("| Track | Items a task | New replies | Coverage, % | False alarms, % |\n|---|---|---|---|---|")
    for number, (name, count, new) in enumerate(DESIGNS):
        track, draws, loss = TRACKS[name], np.random.default_rng(seed + number), 0.1
        held = [
            each.low <= track.truth[each.column.key] * loss * new <= each.high
            for _ in range(runs)
            for each in compare_once(track, count, new, loss, draws).columns
            if each.column.key in track.truth and each.low is not None and each.high is not None
        ]
        alarms = [compare_once(track, count, new, 0, draws).outcome == Outcome.REGRESSION for _ in range(runs)]
        click.echo(f"| {name} | {count} | {new:.0%} | {100 * fmean(held):.1f} | {100 * fmean(alarms):.1f} |")


if __name__ == "__main__":
    main()
