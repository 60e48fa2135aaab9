import click

from challenge.common.problems import InputError
from driving.domain.systems import remove_system, save_command
from driving.models import LiveSystem
from humdial.domain.database import open_database


@click.command()
@click.argument("name")
@click.option("--command", "template", help="With {input} and {output}; or a folder that holds a run.sh.")
@click.option("--hours", type=click.FloatRange(0, min_open=True), help="Its time limit.")
@click.option("--remove", is_flag=True, help="Remove the system. Its submissions stay.")
def command(name: str, template: str | None, hours: float | None, remove: bool) -> None:
    """Offer a program or container as a live system, for organizers to drive.

    It will run on the machine of a worker, with that worker's rights. No page and no API request can set a command.
    """
    if bool(template) == remove:
        raise click.UsageError("Give either --command or --remove.")
    open_database()
    if template:
        system = save_command(name, {"command": template, **({"hours": hours} if hours else {})})
        click.echo(f"“{system.name}” is now under Live systems in every challenge.")
    elif found := LiveSystem.objects.filter(name=name).first():
        remove_system(found, by_operator=True)
        click.echo(f"Removed “{name}”.")
    else:
        raise InputError("There is no system named “%(name)s”.", name=name)
