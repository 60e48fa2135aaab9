from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import humdial
from authoring.assembly.datasheet import is_pilot
from authoring.assembly.layouts import Timing
from authoring.assembly.scripts import SPLITS
from challenge.common.problems import InputError
from challenge.protocol import Protocol
from humdial.terminal import (
    EXISTING_FILE,
    EXISTING_PATH,
    json_option,
    print_json,
    print_problems,
    print_table,
    protocol_option,
)


def _silence(name: str, where: str) -> Callable[[Any], Any]:
    text = f"Track II: the silence {where}."
    return click.option(f"--{name}", default=getattr(Timing, name), show_default=True, metavar="SECONDS", help=text)


@click.command()
@click.argument("script", type=EXISTING_FILE)
@click.argument("recordings", type=EXISTING_PATH)
@click.argument("out", type=click.Path(path_type=Path))
@protocol_option
@click.option("--split", type=click.Choice(SPLITS), help="Which to assemble, if the table's column split holds both.")
@_silence("gap", "between segments")
@_silence("tail", "after the last segment")
@_silence("pause", "between the two lines of a pause")
@_silence("lead", "before the first segment")
@click.option("--synthetic", is_flag=True, help="The voices are synthetic. Scores on this set will say so.")
@click.option("--consent", default="", help="For the datasheet: what the speakers agreed to.")
@click.option("--drafted-by", default="", metavar="MODEL", help="For the datasheet: what drafted the scripts.")
@json_option
def command(script: Path, recordings: Path, out: Path, protocol: Protocol, as_json: bool, **settings: Any) -> None:
    """Assemble a test set from scripts and their recordings.

    SCRIPT is a CSV or XLSX table with the columns item, language, task, line, speaker, text and, for Track I, emotion.
    RECORDINGS is a folder or a ZIP of files named <item>_<line>.<ending>. OUT is a new folder, or a new .zip.
    """
    try:
        result = humdial.assemble(script, recordings, out, protocol, progress=True, **settings)
    except InputError as error:
        print_problems(error.problems)
        raise click.ClickException("Nothing was written.") from None
    print_problems(result.warnings)
    sheet = result.datasheet
    if as_json:
        print_json(result.as_json())
        return
    counts = sheet["counts"]
    rows = ([task.key, *(counts[language][task.key] for language in counts)] for task in protocol.tasks)
    print_table(["task", *counts], rows)
    click.echo(f"Assembled in {out}, with a datasheet. Items: {sheet['items']}.")
    if is_pilot(sheet):
        click.echo("This is a pilot: it lacks some tasks or languages, so it gives no final.")
