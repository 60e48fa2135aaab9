"""The `humdial` command. Each module in `humdial.commands` is a subcommand, and is imported only when asked for."""

import gc
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import Any

import click
import django
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError

from challenge.common import environment
from challenge.common.problems import InputError
from humdial import __version__

RENAMED = {"imports": "import"}  # a keyword cannot name a module
# The help lists the commands by the job that they serve, in the order in which it needs them.
SECTIONS = {
    "Evaluate a model, with no server": "evaluate compare drive measure check segment",
    "Analyse a table, with no server": "preferences agreement calibrate score",
    "Run a listening test or a challenge": "demo create import serve invite run export",
    "Prepare and publish a challenge": "protocol assemble blind prompts anchors withdraw release addendum verify",
    "Operate a server": "doctor worker system token backup restore prune",
}


@contextmanager
def _never_collected() -> Iterator[None]:
    """Modules stay to the end. Searching them for garbage, as they load and at exit, is a third of a short command."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class ModuleGroup(click.Group):
    def __init__(self, *args: Any, package: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.package = package

    def _modules(self) -> dict[str, str]:
        names = [module.name for module in pkgutil.iter_modules(import_module(self.package).__path__)]
        return {RENAMED.get(name, name): f"{self.package}.{name}" for name in names}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self._modules():
            return None
        if name == "demo":  # its accounts and simulated data stay out of the real home
            os.environ.setdefault("HUMDIAL_HOME", str(environment.home() / "demo"))
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "humdial.settings")
        with nullcontext() if apps.ready else _never_collected():
            django.setup()
            command: click.Command = import_module(self._modules()[name]).command
        command.name = name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Shows a mistake that the user can mend as one message, with no traceback."""
        try:
            return super().invoke(ctx)
        except (InputError, ImproperlyConfigured) as error:
            raise click.ClickException(str(error)) from None
        except OperationalError as error:
            raise click.ClickException(f"The database cannot be used: {error}") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from None


class MainGroup(ModuleGroup):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in SECTIONS.items():
            commands = {name: command for name in names.split() if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), each.get_short_help_str(90)) for name, each in commands.items()]
                )


@click.group(cls=MainGroup, package="humdial.commands", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="humdial")
def main() -> None:
    """Evaluate spoken dialogue systems. Start with `humdial demo`."""
    if hasattr(sys.stdout, "reconfigure"):  # Chinese must survive a pipe on Windows
        sys.stdout.reconfigure(encoding="utf-8")
