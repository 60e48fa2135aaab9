from pathlib import Path

import click

from challenge.protocol import Protocol
from challenge.readers.drive_record import RECORD_FILE, find_drive_problems
from driving.interfaces.settings import SystemSettings
from driving.run.plan import DriveOptions
from humdial.library.driving import describe_usage, drive_package
from humdial.system_options import print_failures, system_options
from humdial.terminal import EXISTING_PATH, json_option, print_json, print_problems, protocol_option, reader_options


@click.command()
@click.argument("testset", type=EXISTING_PATH)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@protocol_option
@system_options()
@reader_options
@json_option
def command(
    testset: Path,
    out: Path,
    protocol: Protocol,
    system: SystemSettings,
    drive_options: DriveOptions,
    options: dict[str, str],
    as_json: bool,
) -> None:
    """Play a test set to a live system, and write its replies as a package.

    TESTSET is a folder or a ZIP, and OUT a folder. The same command resumes a drive that was broken off. Exits with 1
    if any item failed.
    """
    record = drive_package(
        testset, out, protocol, system, drive_options, progress=True, reader_options=options, on_warnings=print_problems
    )
    print_failures(record)
    print_problems(problem for problem in find_drive_problems(record) if problem.severity == "warning")
    if as_json:
        print_json(record.model_dump(mode="json"))
    else:
        click.echo(f"{record.done} of {record.takes} takes are in {out}. Failed tries: {record.failed_tries}.")
        if usage := describe_usage(record.usage):
            click.echo(f"Usage: {usage}.")
        if record.worst_lateness is not None:
            click.echo(f"The driver was at most {record.worst_lateness * 1000:.0f} ms late.")
    if not record.is_complete:
        advice = "" if record.given_up else " Run the same command to try them again, or add --give-up."
        raise click.ClickException(f"{len(record.failures)} takes failed; {out / RECORD_FILE} lists them.{advice}")
