import json
from pathlib import Path
from typing import get_args

import click

from humdial.progress import progress_bar
from humdial.terminal import EXISTING_FILE, warn
from judging.domain.turn_segments import segment_recording
from judging.maths.segmentation import Denominator

CHANNELS = ["left", "right"]


@click.command()
@click.argument("recordings", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--user-channel", type=click.Choice(CHANNELS), default="left", show_default=True)
@click.option(
    "--overlap-of",
    type=click.Choice(get_args(Denominator)),
    default="proposal",
    show_default=True,
    help="What a proposal's 30% overlap with a turn is a share of.",
)
def command(recordings: tuple[Path, ...], user_channel: str, overlap_of: Denominator) -> None:
    """Cut two-channel recordings into the user's turns.

    Needs a judge, and no challenge. Prints the lines of MTR-DuplexBench's semantic_turned_time_v3.jsonl.
    """
    with progress_bar("Segmenting") as show:
        for done, path in enumerate(recordings):
            show(done, len(recordings))
            turns = segment_recording(path, CHANNELS.index(user_channel), overlap_of)
            if not turns:
                warn(f"{path}: no turn was found.")
            found = [{"start": round(turn.start, 3), "end": round(turn.end, 3)} for turn in turns]
            click.echo(json.dumps({"id": path.stem, "filtered_turn": found}, ensure_ascii=False))
