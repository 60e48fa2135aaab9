from pathlib import Path

import click

import humdial
from humdial.library.verification import VerifyResult
from humdial.terminal import EXISTING_PATH, json_option, print_json, print_problems, print_table

DIFFERENCES_SHOWN = 30


@click.command()
@click.argument("archive", metavar="FILE.zip", type=EXISTING_PATH)
@click.option("--signature", default="", help="The signature that was announced, which the archive must have.")
@click.option("--public-key", metavar="KEY", help="The key on the public page, which must have signed the archive.")
@json_option
def command(archive: Path, signature: str, public_key: str | None, as_json: bool) -> None:
    """Compute every figure of a release again from its evidence.

    Needs no database. Names what differs, and exits with 1, if the archive was altered.
    """
    found = humdial.verify(archive, signature=signature, public_key=public_key)
    print_problems([] if as_json else found.warnings)
    if as_json:
        print_json(found.as_json())
    elif found.intact:
        _tell_intact(found)
    else:
        print_table(["What differs:"], [[difference] for difference in found.differences[:DIFFERENCES_SHOWN]])
    if not found.intact:
        more = " --json lists them all." if len(found.differences) > DIFFERENCES_SHOWN and not as_json else ""
        raise click.ClickException(f"The release does not verify. Differences: {len(found.differences)}.{more}")


def _tell_intact(found: VerifyResult) -> None:
    if found.correction:
        version = found.release.get("aggregator_version", 1)
        click.echo(f"Consistent with version {version} of its aggregator: {found.figures} figures.")
    else:
        click.echo(f"Verified: all {found.figures} figures follow from the evidence.")
    if found.public_key:
        key = "the key that you gave," if found.key_checked else "the key"
        click.echo(f"All of it is signed with {key} {found.public_key}", err=True)
    click.echo(found.signature)
