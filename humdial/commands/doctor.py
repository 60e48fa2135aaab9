import click

COLOURS = {"ok": "green", "note": "yellow", "failed": "red"}


@click.command()
def command() -> None:
    """Try the database, broker, storage, models and judges, and read every stored file.

    Exits with 1 if one of them fails.
    """
    from humdial.domain.doctor import examine  # slow to import, and `humdial --help` loads every command

    failed = False
    for finding in examine():
        state = click.style(finding.state.ljust(6), fg=COLOURS[finding.state])
        click.echo(f"{state}  {finding.part:<15}  {finding.detail}".replace("\n", "\n" + " " * 25))
        failed |= finding.state == "failed"
    if failed:
        raise SystemExit(1)
