"""The options by which `drive` and `evaluate` describe a live system, and how it is driven."""

import functools
import gc
import json
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import click

from challenge.common import registry
from challenge.common.problems import Message, Problem
from challenge.readers.drive_record import HARMLESS_LATENESS, DriveRecord
from driving.interfaces.settings import SystemSettings
from driving.run.plan import DriveOptions
from humdial.library.driving import settings_with_keys, user_settings
from humdial.terminal import print_problems

Command = Callable[..., None]
ABOVE_0 = click.IntRange(min=1)
MOST_FAILURES_SHOWN = 20
USER_OPTIONS = {
    "url": "For interactive dialogues: the chat server that plays the user. Its key comes from HUMDIAL_USER_KEY.",
    "model": "Its model.",
    "speech_url": "The speech server that voices the user, if it is another.",
    "speech_model": "Its model.",
    "voice": "The user's voice.",
}


def _parse_settings(context: click.Context, parameter: click.Parameter, pairs: Sequence[str]) -> dict[str, Any]:
    """An object or a list is written as JSON. Other values are text, which the kind reads as it needs."""
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as NAME=VALUE")
    values = dict(pair.split("=", 1) for pair in pairs)
    return {name: _parse_json(text) if text.startswith(("{", "[")) else text for name, text in values.items()}


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"this is not JSON: {error}") from None


def _options(required: bool) -> list[Callable[[Command], Command]]:
    kinds = click.Choice(registry.system_kinds.names())
    return [
        click.option("--kind", type=kinds, required=required, help="The kind of live system."),
        click.option("--url", metavar="U", help="Its address. Its key comes from HUMDIAL_SYSTEM_KEY."),
        click.option("--model", metavar="M", help="Its model."),
        click.option("--voice", help="Its voice."),
        click.option("--instructions", help="Its system prompt."),
        click.option(
            "--dialect",
            help="For chat: openai, vllm-omni or dashscope. For realtime: ga, beta or dashscope.  [default: found]",
        ),
        click.option(
            "--turn-detection",
            metavar="JSON",
            callback=lambda context, parameter, text: text and _parse_json(text),
            help="The server's settings for it.",
        ),
        click.option("--command", help="For the kind command: what to run, with {input} and {output}."),
        click.option(
            "--set",
            "kind_options",
            multiple=True,
            metavar="NAME=VALUE",
            callback=_parse_settings,
            help="An option of the kind.",
        ),
        click.option("--timeout", type=float, help="Seconds to wait for a reply.  [default: 120]"),
        click.option(
            "--max-lateness",
            type=float,
            help=f"Seconds by which audio may be sent late.  [default: {HARMLESS_LATENESS}]",
        ),
        click.option("--concurrency", type=ABOVE_0, metavar="N", help="Sessions at once.  [default: 4]"),
        click.option("--sample", type=ABOVE_0, metavar="N", help="Only N items, spread over languages and tasks."),
        click.option("--seed", type=int, default=0, show_default=True, help="Of the sample."),
        click.option("--task", "tasks", multiple=True, help="Only this task. It may be repeated."),
        click.option("--tries", type=ABOVE_0, default=6, show_default=True, help="For each item."),
        click.option("--give-up", is_flag=True, help="Let items that still fail count as missing."),
        *(click.option(f"--user-{name.replace('_', '-')}", help=text) for name, text in USER_OPTIONS.items()),
    ]


def system_options(*, required: bool = True) -> Callable[[Command], Command]:
    """Gives the command `system`, which is None without --kind, and `drive_options`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**arguments: Any) -> None:
            user = {name: value for name in USER_OPTIONS if (value := arguments.pop(f"user_{name}"))}
            arguments["simulated_user"] = user_settings(**user)
            drive_options = DriveOptions(**{each.name: arguments.pop(each.name) for each in fields(DriveOptions)})
            options, line = arguments.pop("kind_options"), arguments.pop("command")
            if arguments["kind"] == "command" and not (line or "command" in options):
                line = arguments.pop("url" if arguments["url"] else "model")  # where a program is, or what it is
            options |= {"command": line} if line else {}
            if arguments["kind"] == "command" and "command" not in options:
                raise click.UsageError("Give --command too: what to run, or a folder that holds run.sh.")
            names = [name for name in SystemSettings.model_fields if name in arguments and name != "options"]
            given = {name: value for name in names if (value := arguments.pop(name)) is not None}
            given |= {"options": options} if options else {}
            if given and "kind" not in given:
                raise click.UsageError("Give --kind too, to say what kind of system this is.")
            system = settings_with_keys(**given) if given else None
            gc.freeze()  # A full collection would walk all the modules that are loaded, and make the clock late.
            command(system=system, drive_options=drive_options, **arguments)

        for option in reversed(_options(required)):
            option(gather)
        return gather

    return decorate


def print_failures(record: DriveRecord) -> None:
    print_problems(
        Problem(
            "error",
            Message.from_json(each.problem),
            " ".join(["/".join(filter(None, each.items[0])), each.role]).strip(),
        )
        for each in record.failures[:MOST_FAILURES_SHOWN]
    )
