"""How often the audit finds a simulated judge that favours a team, and how often it accuses a fair one."""

from dataclasses import dataclass, replace

import click
import numpy as np

from scoring.maths.calibration import calibrate
from scoring.maths.calibration.clips import AuditRow
from scoring.maths.calibration.sample import Candidate, draw_stratified

ITEMS = 150
FAVOUR = 0.8
FAVOURED = "team0"
# Standard deviations. Those of the raters are rounded from the VCC2020 listening test; the others are assumed.
RATER_BIAS, RATER_TASTE, RATER_NOISE = 0.44, 0.13, 0.6
ITEM, REPLY, JUDGE_NOISE = 0.2, 0.6, 0.6


@dataclass(frozen=True)
class Design:
    teams: int = 8
    languages: tuple[str, ...] = ("en",)
    clips_per_team: int = 40  # over all languages
    raters: int = 10  # for each language
    ratings_per_clip: int = 3
    centre: float = 3.3
    team_spread: float = 0.25
    judge_range: float = 1.0  # points that the judge gives for one point of quality
    judge_offset: float = 0.0


DESIGNS = {
    "8 close teams, 10 raters, 3 ratings a clip": Design(),
    "The 40 clips split over two languages": Design(languages=("zh", "en")),
    "3 teams": Design(teams=3),
    "3 raters": Design(raters=3),
    "1 rating a clip": Design(ratings_per_clip=1),
    "Teams far apart": Design(team_spread=0.6),
    "Teams far apart, a lenient judge with half the range": Design(team_spread=0.6, judge_range=0.5, judge_offset=0.4),
    "Scores near the top (mean 4.1)": Design(centre=4.1),
}


def simulate_audit(design: Design, favour: float, rng: np.random.Generator) -> list[AuditRow]:
    """The judge scores every reply, the product's sampler draws the clips, and raters score those."""
    strength = rng.normal(0, design.team_spread, design.teams)
    candidates: list[Candidate] = []
    truth: list[tuple[int, int, float]] = []
    for language in design.languages:
        quality = strength[:, None] + rng.normal(0, ITEM, ITEMS) + rng.normal(0, REPLY, (design.teams, ITEMS))
        judged = design.judge_range * quality + design.judge_offset + rng.normal(0, JUDGE_NOISE, quality.shape)
        judged[0] += favour
        for (team, item), score in np.ndenumerate(on_scale(design.centre + judged)):
            candidates.append(Candidate(len(truth), f"team{team}", language, "task", (float(score),)))
            truth.append((team, item, float(quality[team, item])))
    leanings = {
        language: rng.normal(0, RATER_BIAS, (design.raters, 1))
        + rng.normal(0, RATER_TASTE, (design.raters, design.teams))
        for language in design.languages
    }
    rows = []
    for key in draw_stratified(candidates, design.clips_per_team, int(rng.integers(10**6))):
        clip, (team, item, worth) = candidates[key], truth[key]
        verdict = AuditRow("judge", clip.team, str(item), clip.language, "empathy", clip.judged[0], "judge")
        raters = rng.choice(design.raters, design.ratings_per_clip, replace=False)
        opinions = worth + leanings[clip.language][raters, team] + rng.normal(0, RATER_NOISE, len(raters))
        rows.append(verdict)
        for rater, score in zip(raters, on_scale(design.centre + opinions), strict=True):
            rows.append(replace(verdict, rater=f"{clip.language}{rater}", score=float(score), kind="human"))
    return rows


def on_scale(values: np.ndarray) -> np.ndarray:
    return np.clip(np.floor(values + 0.5), 1, 5)


def flagged_teams(rows: list[AuditRow]) -> set[str]:
    """In any language, as an organizer would see them."""
    return {team.system for result in calibrate(rows) for team in result.flagged_teams}


@click.command(help=__doc__)
@click.option("--runs", default=200, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(runs: int, seed: int) -> None:
    click.echo(f"{'Design':55} {f'Favoured by {FAVOUR}: found':>23} {'Fair: accused':>14}")
    for name, design in DESIGNS.items():
        rng = np.random.default_rng(seed)
        found = sum(FAVOURED in flagged_teams(simulate_audit(design, FAVOUR, rng)) for _ in range(runs))
        accused = sum(bool(flagged_teams(simulate_audit(design, 0, rng))) for _ in range(runs))
        click.echo(f"{name:55} {found / runs:23.1%} {accused / runs:14.1%}")
    click.echo(
        f"{runs} runs each. Target, with 40 audited clips a team: the first is found, and the second is not accused."
    )


if __name__ == "__main__":
    main()
