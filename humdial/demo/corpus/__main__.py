from pathlib import Path

import click

from humdial.demo.corpus import TRACK1_TEAMS, TRACK2_TEAMS, build_track1, build_track2


@click.command()
@click.argument("track", type=click.Choice(["track1", "track2"]))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--count", default=3, show_default=True, help="Items for each language and task or scenario.")
@click.option("--teams", default=3, show_default=True, help="Up to 8 in Track I and 3 in Track II.")
@click.option("--layout", type=click.Choice(["public", "dev"]), default="public", help="Track II only.")
@click.option("--transcripts", is_flag=True, help="Track II only: add scripted word times.")
def main(track: str, out: Path, count: int, teams: int, layout: str, transcripts: bool) -> None:
    """Write a simulated test set to OUT/testset, and submissions to OUT/submissions."""
    if track == "track1":
        build_track1(out, count, teams=list(TRACK1_TEAMS)[:teams])
    else:
        build_track2(out, count, teams=list(TRACK2_TEAMS)[:teams], layout=layout, transcripts=transcripts)


main()
