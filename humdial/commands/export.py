from pathlib import Path

import click
from django.utils import translation

from challenge.common.files import replacing
from challenge.models import Challenge
from humdial.terminal import NEW_FILE, challenge_argument, warn
from scoring.domain.exports.formats import find_format
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.method import caveats
from scoring.domain.exports.sheets import SHEETS
from scoring.domain.releases.stored import find_release, release_record

LANGUAGES = {"en": "en", "zh": "zh-hans"}


@click.command()
@challenge_argument
@click.option("--out", required=True, type=NEW_FILE, help="Its ending chooses the format.")
@click.option("--sheet", type=click.Choice(list(SHEETS)), help="The table for a CSV file; by default the leaderboard.")
@click.option("--release", "number", type=int, metavar="N", help="Export this release, not the present results.")
@click.option("--language", type=click.Choice(list(LANGUAGES)), default="en", help="Of titles and explanations.")
@click.option("--paper", is_flag=True, help="Write a .zip of a paper's tables (LaTeX) and plots (SVG).")
def command(challenge: Challenge, out: Path, sheet: str | None, number: int | None, language: str, paper: bool) -> None:
    """Export the results.

    \b
    .xlsx  every sheet       .html  a report with plots
    .csv   one sheet         .zip   a feedback report for each team
    .json  every figure      .tex, .md  the results table
    """
    if paper and out.suffix.lower() != ".zip":
        raise click.BadParameter("With --paper, it must end in .zip.", param_hint="--out")
    chosen = find_format("paper" if paper else out.suffix, sheet or "")
    if number is None:
        record = gather_record(challenge, details=chosen.needs_details)
    else:
        record = release_record(find_release(challenge, number))
    with replacing(out) as target, translation.override(LANGUAGES[language]):
        chosen.write(record, target)
    for caveat in caveats(record):
        warn(caveat)
    click.echo(f"Wrote {out}.")
