import click

from challenge.accounts.usernames import find_user
from challenge.common.problems import InputError
from humdial.domain.database import open_database
from humdial.domain.tokens import DEFAULT_DAYS, MAX_DAYS, issue_token


@click.command()
@click.argument("username")
@click.option("--name", default="Command line", help="What it is for, as shown on the user's page of tokens.")
@click.option("--days", default=DEFAULT_DAYS, show_default=True, type=click.IntRange(1, MAX_DAYS))
def command(username: str, name: str, days: int) -> None:
    """Print a new API token for a user."""
    open_database()
    user = find_user(username)
    if user is None:
        raise InputError(
            "There is no user “%(name)s”. The link that `humdial serve` prints makes the first.", name=username
        )
    click.echo(issue_token(user, name, days))
