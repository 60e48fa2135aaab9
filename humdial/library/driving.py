"""`humdial.drive`: a test set is played to a live system, and its replies are written as a package."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from challenge.common import environment
from challenge.common.packages import Package
from challenge.common.problems import Problem
from challenge.protocol import Protocol
from challenge.readers.drive_record import DriveRecord
from challenge.readers.intake import Intake, reader_for
from driving.adapters.python_object import KIND as PYTHON_OBJECT
from driving.adapters.python_object import wrap_object
from driving.interfaces.settings import SystemSettings, read_settings
from driving.interfaces.system import System, Usage, make_system
from driving.run.drive import drive_testset
from driving.run.plan import DriveOptions, Inputs, Progress
from driving.run.scripts import require_suited, script_for
from humdial.library.arguments import AnyPath, ArgumentError, existing_path, open_protocol, unreadable_as_input_error
from humdial.progress import progress_bar

STEP_KEYS = {"transcriber": "HUMDIAL_SYSTEM_TRANSCRIBER_KEY", "speech": "HUMDIAL_SYSTEM_SPEECH_KEY"}
LINE_EVERY_SECONDS = 30  # where standard error is a log, and no terminal


def drive(
    testset: AnyPath,
    out: AnyPath,
    *,
    protocol: AnyPath | Protocol,
    system: object = None,
    concurrency: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    tasks: Sequence[str] = (),
    tries: int = 6,
    give_up: bool = False,
    simulated_user: Mapping[str, Any] | SystemSettings | None = None,
    progress: bool = False,
    **settings: Any,
) -> DriveRecord:
    """Drives what the folder `out` still lacks. See the result's `is_complete` and `failures`. Raises InputError.

    Give either your own object as `system`, or `kind`, `url`, `model` and the other settings of docs/driving.md.
    """
    rules, _ = open_protocol(protocol)
    user = user_settings(**simulated_user) if isinstance(simulated_user, Mapping) else simulated_user
    options = DriveOptions(concurrency, sample, seed, tasks, tries, give_up, user)
    return drive_package(testset, out, rules, open_system(rules, system, **settings), options, progress=progress)


def settings_with_keys(**values: Any) -> SystemSettings:
    """Keys that are not given come from the environment."""
    step_keys = {step: key for step, name in STEP_KEYS.items() if (key := environment.text(name))}
    return read_settings(**{"key": environment.text("HUMDIAL_SYSTEM_KEY"), "step_keys": step_keys, **values})


def user_settings(
    speech_url: str = "", speech_model: str = "", speech_key: str = "", **values: Any
) -> SystemSettings | None:
    """The cascade that plays the user, or None if nothing is given. Its keys are never the system's."""
    if not (values or speech_url or speech_model):
        return None
    speech = {
        "options": {"speech_url": speech_url, "speech_model": speech_model, "parameters": values.pop("parameters", {})},
        "step_keys": {"speech": speech_key or environment.text("HUMDIAL_USER_SPEECH_KEY")},
    }
    return read_settings(**{"key": environment.text("HUMDIAL_USER_KEY"), **values, **speech, "kind": "cascade"})


def open_system(protocol: Protocol, system: object = None, **settings: Any) -> System:
    """`system` is a user's object, a System or its settings. Without it, `settings` must name a kind."""
    if system is None:
        if "kind" not in settings:
            raise ArgumentError("Give a kind of system, or an object of your own.")
        return make_system(settings_with_keys(**settings))
    if isinstance(system, System | SystemSettings):
        if settings:
            raise ArgumentError("This system has its settings already: %(names)s.", names=", ".join(settings))
        return system if isinstance(system, System) else make_system(system)
    return wrap_object(system, read_settings(**{**settings, "kind": PYTHON_OBJECT}), duplex=script_for(protocol).duplex)


@unreadable_as_input_error()
def drive_package(
    testset: AnyPath,
    out: AnyPath,
    protocol: Protocol,
    system: object,
    options: DriveOptions,
    *,
    progress: bool = False,
    reader_options: dict[str, Any] | None = None,
    on_warnings: Callable[[list[Problem]], None] = lambda warnings: None,
) -> DriveRecord:
    """`system` is as for `open_system`. `on_warnings` gets those of the test set."""
    opened, source = open_system(protocol, system), existing_path(testset)
    if script_for(protocol).duplex:  # That is known before the test set, which takes minutes to read.
        require_suited(protocol, opened)
    if Path(out).resolve().is_relative_to(source.resolve()):
        raise ArgumentError("The replies cannot go into the test set's folder. Give one beside it.")
    with Package(source) as package:
        intake = Intake(package, options=reader_options or {})
        with progress_bar("Reading the test set", progress) as intake.on_progress:
            items = reader_for(protocol).read_inputs(intake)
        intake.report.raise_errors()
        on_warnings(intake.report.warnings)
        with _shown(progress) as show:
            return drive_testset(
                Inputs(protocol, items, intake.open_audio), opened, Path(out), options, on_progress=show
            )


def describe_usage(usage: Usage) -> str:
    return ", ".join(f"{amount:,.0f} {name.replace('_', ' ')}" for name, amount in sorted(usage.items()) if amount)


@contextmanager
def _shown(shown: bool) -> Iterator[Callable[[Progress], None]]:
    """Shows the size of the work first, and then how it goes, on standard error."""
    if not shown:
        yield lambda progress: None
        return
    with tqdm(disable=None, leave=False, bar_format="{desc} {bar}", mininterval=0) as bar:
        yield _Display(bar).show


class _Display:
    def __init__(self, bar: tqdm) -> None:
        self.bar, self.last, self.written_at = bar, Progress(0, 0, 0, 0), time.monotonic()

    def show(self, now: Progress) -> None:
        if not self.last.total:
            self._announce(now)
        if now.last_problem and now.last_problem != self.last.last_problem:
            self._write(f"A try failed: {now.last_problem}")
        self.last = now
        left = "" if now.seconds_left is None else f"{tqdm.format_interval(now.seconds_left)} left"
        failed = f"{now.failed} failed" if now.failed else ""
        status = ", ".join(filter(None, [f"{now.done} of {now.total} takes", failed, left, describe_usage(now.usage)]))
        if not self.bar.disable:
            self.bar.total, self.bar.n = now.total, now.done + now.failed
            self.bar.set_description_str(status)
        elif time.monotonic() - self.written_at > LINE_EVERY_SECONDS:
            self.written_at = time.monotonic()
            self._write(status)

    def _announce(self, now: Progress) -> None:
        if now.done:
            self._write(f"{now.done} of {now.total} takes are in the folder already.")
        if now.done < now.total:
            hours, length = now.seconds_to_send / 3600, tqdm.format_interval(round(now.seconds_to_send))
            trial = " One is tried first." if now.is_trial else ""
            self._write(f"{now.total - now.done} takes will send {hours:.2f} hours of audio ({length}).{trial}")

    def _write(self, line: str) -> None:
        """A server's words may hold control characters."""
        tqdm.write("".join(each if each.isprintable() else " " for each in line), file=sys.stderr)
