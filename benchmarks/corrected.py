"""How often the 95% intervals of scores corrected by people hold the truth, under fair and biased simulated judges."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from benchmarks.audit import FAVOUR, ITEM, JUDGE_NOISE, RATER_BIAS, RATER_NOISE, RATER_TASTE, REPLY, on_scale
from challenge.protocol import Protocol, load_protocol
from scoring.aggregators.results import FINAL, Results
from scoring.aggregators.snapshot import Item, Rating, Response, Snapshot, Team, Verdict, item_id
from scoring.domain.audit.corrected import correct_leaderboard
from scoring.maths.calibration.clips import AuditRow, gather_clips
from scoring.maths.calibration.correction import Regression, Replies, gather_replies
from scoring.maths.calibration.sample import Candidate, draw_stratified
from scoring.maths.intervals import Floats, mean_interval

RATING_SPREAD = float(np.sqrt(ITEM**2 + REPLY**2 + RATER_NOISE**2))
ANY_RATER = float(np.sqrt(RATING_SPREAD**2 + RATER_BIAS**2 + RATER_TASTE**2))
Hits = Iterator[tuple[str, bool]]  # what an interval is for, and whether it held the truth


@dataclass(frozen=True)
class Design:
    favour: float = FAVOUR
    teams: int = 8
    items: int = 150
    clips: int = 40
    raters: int = 10
    ratings_per_clip: int = 3
    centre: float = 3.3
    judge_noise: float = JUDGE_NOISE


DESIGNS = {
    "A fair judge": Design(favour=0),
    "One team favoured by 0.8": Design(),
    "The same, 10 clips a team": Design(clips=10),
    "The same, 1 rating a clip": Design(ratings_per_clip=1),
    "The same, 3 raters": Design(raters=3),
    "The same, a judge that is nearly noise": Design(judge_noise=3),
    "The same, scores near the top (mean 4.3)": Design(centre=4.3),
}


def expected_rating(level: Floats, spread: float = RATING_SPREAD) -> Floats:
    """The mean rating on a scale of 1 to 5, over all items that there could be."""
    return 1 + ndtr((level[..., None] - np.arange(1.5, 5)) / spread).sum(axis=-1)


def draw_sample(judged: Floats, clips: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Which of one team's replies the product's own sampler takes."""
    candidates = [Candidate(key, "", "", "", (score,)) for key, score in enumerate(judged.tolist())]
    return np.isin(np.arange(len(judged)), draw_stratified(candidates, clips, int(rng.integers(10**6))))


def one_dimension(design: Design, rng: np.random.Generator) -> Hits:
    strength = design.centre + rng.normal(0, 0.25, design.teams)
    quality = strength[:, None] + rng.normal(0, ITEM, design.items) + rng.normal(0, REPLY, (design.teams, design.items))
    favour = design.favour * (np.arange(design.teams) == 0)[:, None]
    judged = on_scale(quality + favour + rng.normal(0, design.judge_noise, quality.shape))
    leanings = rng.normal(0, RATER_BIAS, design.raters) + rng.normal(0, RATER_TASTE, (design.teams, design.raters))
    systems = {}
    for team in range(design.teams):
        raters = rng.random((design.items, design.raters)).argsort()[:, : design.ratings_per_clip]
        opinions = quality[team, :, None] + leanings[team, raters] + rng.normal(0, RATER_NOISE, raters.shape)
        people = np.where(draw_sample(judged[team], design.clips, rng), on_scale(opinions).mean(axis=1), np.nan)
        systems[str(team)] = Replies(list(map(str, range(design.items))), judged[team], people)
    panel = expected_rating(strength[:, None] + leanings).mean(axis=1)
    anyone = expected_rating(strength, ANY_RATER)
    for score in Regression(systems).scores((1, 5)):
        team = int(score.system)
        yield "any team", score.low <= panel[team] <= score.high
        if team == 0:
            yield "the first team", score.low <= panel[team] <= score.high
            yield (
                "its judge alone",
                abs(score.judge_mean - panel[0]) <= 1.98 * judged[0].std(ddof=1) / design.items**0.5,
            )
        yield "other raters", score.low <= anyone[team] <= score.high
        yield "doubted sample", score.atypical


def corrected_results(protocol: Protocol, snapshot: Snapshot) -> Results:
    leaderboard = correct_leaderboard(protocol, snapshot)
    assert leaderboard is not None
    return leaderboard.results


def track1(rng: np.random.Generator, teams: int = 4, items: int = 40, clips: int = 15) -> Hits:
    """People audit every judged dimension. A reply's dimensions share its quality, and a twentieth are penalised.

    The official raters have biases and tastes. Those of the audit have none, as the intervals take them as given.
    """
    protocol, names = load_protocol("humdial-track1"), list(map(str, range(teams)))
    snapshot, strength = Snapshot(teams=list(map(Team, names))), 3.3 + rng.normal(0, 0.25, teams)
    panels = {code: rng.normal(0, RATER_BIAS, 10) + rng.normal(0, RATER_TASTE, (teams, 10)) for code in ("zh", "en")}
    for language, task in product(protocol.languages, protocol.tasks):
        ids = [item_id(language, task.key, str(key)) for key in range(items)]
        snapshot.items += [Item(each, language, task.key, each) for each in ids]
        qualities = strength[:, None] + rng.normal(0, ITEM, items) + rng.normal(0, REPLY, (teams, items))
        judged_keys = [each.key for each in protocol.dimensions_of(task.key, "judge")]
        for team, quality in zip(names, qualities, strict=True):
            missing = rng.random(items) < 0.05
            snapshot.responses += [
                Response(team, each, ("missing",) * int(out)) for each, out in zip(ids, missing, strict=True)
            ]
            (given,) = np.nonzero(~missing)
            noise = rng.normal(0, JUDGE_NOISE, (len(given), len(judged_keys)))
            judged = on_scale(quality[given, None] + FAVOUR * (team == "0") + noise)
            for place, scores in zip(given, judged.tolist(), strict=True):
                snapshot.verdicts.append(
                    Verdict(team, ids[place], dict(zip(judged_keys, scores, strict=True)), "judge")
                )
            sample = given[draw_sample(judged[:, 0], clips, rng)]
            for dimension in protocol.dimensions_of(task.key):
                rated, purpose = (sample, "audit") if dimension.scored_by == "judge" else (given, "official")
                raters = rng.integers(10, size=len(rated))
                leanings = panels[language][int(team), raters] * (purpose == "official")
                scores = on_scale(quality[rated] + leanings + rng.normal(0, RATER_NOISE, len(rated))).tolist()
                snapshot.ratings += [
                    Rating(team, ids[place], dimension.key, score, f"{language}{rater}", purpose=purpose)
                    for place, score, rater in zip(rated, scores, raters, strict=True)
                ]
    judged_truth, rated_truth = (
        0.05 + 0.95 * expected_rating(strength, spread) for spread in (RATING_SPREAD, ANY_RATER)
    )
    truth = dict(zip(names, (judged_truth + rated_truth) / 2, strict=True))
    results = corrected_results(protocol, snapshot)
    for standing in results.standings:
        for key, true in (FINAL, truth[standing.team]), ("T1", judged_truth[int(standing.team)]):
            yield key, standing.figure(key).low <= true <= standing.figure(key).high
    for each in results.differences:
        yield "difference", each.low <= truth[each.first] - truth[each.second] <= each.high


def track2(rng: np.random.Generator, teams: int = 4, items: int = 25, clips: int = 30) -> Hits:
    """The judge mistakes 4% of labels, and calls half of the first team's failures successes."""
    protocol, names = load_protocol("humdial-track2"), list(map(str, range(teams)))
    snapshot, chances = Snapshot(teams=list(map(Team, names))), rng.uniform(0.6, 0.9, teams)
    tasks = [protocol.task(key) for key in protocol.dimension("behaviour").tasks]
    for language in protocol.languages:
        own = [
            Item(item_id(language, t.key, str(key)), language, t.key, str(key)) for t in tasks for key in range(items)
        ]
        snapshot.items += own
        labels = [("C_UNKNOWN", protocol.task(item.task).options["success"]) for item in own]
        for team, chance in zip(names, chances, strict=True):
            success = rng.random(len(own)) < chance
            judged = (success ^ (rng.random(len(own)) < 0.04)) | (team == "0") & (rng.random(len(own)) < 0.5)
            sampled = draw_sample(judged.astype(float), clips, rng)
            for item, label, said, true, rated in zip(
                own, labels, judged.tolist(), success.tolist(), sampled, strict=True
            ):
                snapshot.responses.append(Response(team, item.id))
                snapshot.verdicts.append(Verdict(team, item.id, {"behaviour": label[said]}, "judge"))
                if rated:
                    snapshot.ratings.append(Rating(team, item.id, "behaviour", label[true], "one", purpose="audit"))
    for standing in corrected_results(protocol, snapshot).standings:
        figure = standing.figure("interruption")
        yield "interruption", figure.low <= 100 * chances[int(standing.team)] <= figure.high


def hanna(table: Path, runs: int, rng: np.random.Generator) -> None:
    """People's ratings are kept for 30 of 96 items. The truth is their mean on the whole table."""
    with table.open(encoding="utf-8") as file:
        rows = [
            AuditRow(row["rater"], row["system"], row["item"], "en", row["dimension"], float(row["score"]), row["kind"])
            for row in csv.DictReader(file)
        ]
    dimensions = gather_clips(rows).values()
    for judge in sorted({row.rater for row in rows if row.kind == "judge"}):
        groups = [gather_replies([clip for clip in clips if judge in clip.judges], judge) for clips in dimensions]
        report(f"HANNA, {judge}", (resample(systems, rng) for systems in groups for _ in range(runs)))


def resample(systems: dict[str, Replies], rng: np.random.Generator) -> Iterator[tuple[str, float]]:
    """An interval is for other items too, so it is tried on items drawn with replacement as well as on the 96."""
    items = sorted({item for each in systems.values() for item in each.items})
    for name, drawn in ("the same items", rng.permutation(items)), ("items drawn anew", rng.choice(items, len(items))):
        sampled = {}
        for system, each in systems.items():
            places = {item: place for place, item in enumerate(each.items)}
            turns, rows = np.array([(turn, places[item]) for turn, item in enumerate(drawn) if item in places]).T
            people = np.where(turns < 30, each.people[rows], np.nan)
            sampled[system] = Replies(list(map(str, turns)), each.judge[rows], people)
        for score in Regression(sampled).scores((1, 5)):
            whole = systems[score.system]
            alone = mean_interval(whole.judge.tolist(), whole.items)
            assert alone is not None
            low, high = alone.bounds
            yield "its judge alone", low <= whole.people.mean() <= high
            yield name, score.low <= whole.people.mean() <= score.high
            yield "narrower by", score.narrowed or 0


def report(name: str, runs: Iterator[Iterator[tuple[str, float]]]) -> None:
    hits = defaultdict(list)
    for run in runs:
        for what, held in run:
            hits[what].append(held)
    click.echo(f"{name:42} " + "  ".join(f"{what} {fmean(held):.1%}" for what, held in hits.items()))


@click.command(help=__doc__)
@click.option("--runs", default=600, show_default=True, help="A quarter as many for whole leaderboards.")
@click.option("--seed", default=1, show_default=True)
@click.option("--hanna", "table", type=click.Path(exists=True, path_type=Path), help="hanna.csv of the reference data.")
def main(runs: int, seed: int, table: Path | None) -> None:
    rng = np.random.default_rng(seed)
    for name, design in DESIGNS.items():
        report(name, (one_dimension(design, rng) for _ in range(runs)))
    report("Track I, one team favoured by 0.8", (track1(rng) for _ in range(runs // 4)))
    report("Track II, one team favoured", (track2(rng) for _ in range(runs // 4)))
    if table:
        hanna(table, runs // 40, rng)
    click.echo("Target: 93 to 97%. “Other raters” is the mean of all who might have rated, which no interval claims.")


if __name__ == "__main__":
    main()
