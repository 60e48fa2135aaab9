"""Driving a system through a test set into a folder. Commands, Python callers and jobs all start here."""

import asyncio
import platform
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from pkgutil import resolve_name
from threading import Event
from typing import Any

from challenge.common.problems import InputError
from challenge.common.text import digest_of
from challenge.readers.drive_record import DriveRecord, Sample
from challenge.readers.intake import ItemData
from driving.adapters.command import Command
from driving.adapters.python_object import KIND as PYTHON_OBJECT
from driving.interfaces.system import System, add_usage
from driving.run.batch import Batch
from driving.run.folder import DriveFolder
from driving.run.plan import DriveOptions, Inputs, Progress
from driving.run.sampling import in_sampling_order
from driving.run.scripts import Part, Script, require_suited, script_for
from driving.run.sessions import Sessions

POLL_SECONDS = 0.1
USUAL_OPTIONS = DriveOptions()
# A drive may be resumed with other values of these, as they do not change what a system says.
PATIENCE = ("timeout", "max_lateness", "hours")


@dataclass(frozen=True)
class Plan:
    script: Script
    parts: list[Part]  # in the order in which they are driven
    listed: list[Part]  # the same, in the test set's order
    sample: Sample | None


def plan_drive(inputs: Inputs, system: System, options: DriveOptions = USUAL_OPTIONS) -> Progress:
    """What a new drive would send. It needs no network. Raises an InputError if the drive cannot be made."""
    parts = _plan(inputs, system, options).parts
    return Progress(total=len(parts), done=0, failed=0, seconds_to_send=sum(part.seconds for part in parts))


def drive_testset(
    inputs: Inputs,
    system: System,
    out: Path,
    options: DriveOptions = USUAL_OPTIONS,
    *,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> DriveRecord:
    """Drives what `out` still lacks. However this ends, another call goes on from there.

    Raises an InputError if there is no use in going on. Otherwise see the record's `is_complete` and `failures`.
    Both callbacks are called in this thread, which runs no event loop, so they may take time and use the database.
    """
    plan, folder = _plan(inputs, system, options), DriveFolder(out)
    with folder.claim(_identity(inputs, system, plan.script)):
        _refuse_other_takes(plan, system, folder)
        takes = {part.name: take for part in plan.parts if (take := folder.take(part))}
        work: Sessions | Batch
        if isinstance(system, Command):
            work = Batch(plan.parts, takes, system, folder, inputs)
        else:
            work = Sessions(plan.parts, takes, system, folder, options)
        earlier, all_done = folder.record(), len(takes) == len(plan.parts)
        if earlier and all_done and earlier.is_complete and earlier.sample == plan.sample:
            on_progress(work.progress)
            return earlier
        first = _new_record(inputs, system, plan, earlier if folder.holds_work() else None)
        folder.write_record(_with_takes(first, work, options))
        try:
            _watch(work, _perform(work, plan.script), on_progress, should_stop)
        finally:
            folder.write_lists([part for part in plan.listed if part.name in takes])
            record = _with_takes(first, work, options, is_last=True)
            folder.write_record(record)
    return record


def _plan(inputs: Inputs, system: System, options: DriveOptions) -> Plan:
    protocol = inputs.protocol
    known = [task.key for task in protocol.tasks]
    for task in set(options.tasks) - set(known):
        raise InputError("There is no task “%(task)s”. Choose among: %(known)s.", task=task, known=", ".join(known))
    script = script_for(protocol)(inputs, options)
    scored = [item for item in inputs.items if not item.left_out]
    items = script.select(scored, options.tasks) if options.tasks else scored
    if not items:
        raise InputError("No test items were found in this package.")
    require_suited(protocol, system, sorted({item.task for item in items} & set(known)))
    parts = list(script.parts(items))
    order = in_sampling_order((part.items[0] for part in parts), options.seed)[: options.sample]
    places = {item: place for place, item in enumerate(order)}
    listed = [part for part in parts if part.items[0] in places]
    driven = list(dict.fromkeys(item for part in listed for item in part.items))
    sample = Sample(seed=options.seed, of=len(scored), items=list(driven)) if len(driven) < len(scored) else None
    return Plan(script, sorted(listed, key=lambda part: places[part.items[0]]), listed, sample)


def _described(system: System) -> dict[str, Any]:
    """With the defaults filled in, since they too shape the score."""
    described = system.settings.model_dump() | {"dialect": system.dialect, "options": system.options.model_dump()}
    return dict(system.settings.hide_keys(described))


def _digest(items: Sequence[ItemData]) -> str:
    """Covers what a system is given, so that correcting a label or a transcript costs no new drive."""
    given = ("question", "options", "script", "profile", "label", "turns_at")
    entries = {
        item.id: [
            {role: audio["sha256"] for role, audio in item.audio.items()},
            [item.content.get(name) for name in given],
            [
                [turn["id"], f"turn{n}" in item.audio or turn["text"]]
                for n, turn in enumerate(item.content.get("turns", []))
            ],
        ]
        for item in items
    }
    return digest_of(sorted(entries.items()))


def _identity(inputs: Inputs, system: System, script: Script) -> dict[str, Any]:
    described = _described(system)
    described["dialect"] = system.settings.dialect  # as given, since the server has not shown its own yet
    settings = described.pop("options") | described
    return {name: value for name, value in settings.items() if name not in PATIENCE} | {
        "protocol": inputs.protocol.name,
        "test set": _digest(inputs.items),
        "simulated user": script.simulated_user,
    }


def _refuse_other_takes(plan: Plan, system: System, folder: DriveFolder) -> None:
    if folder.begun() - {part.name for part in plan.parts}:
        raise InputError(
            "This folder holds items outside this sample. Keep the seed and a sample at least as large, "
            "or give another folder.",
            file=str(folder.path),
        )
    if system.settings.kind == PYTHON_OBJECT and not system.settings.model and folder.holds_work():
        raise InputError(
            "This folder holds a drive of an object with no name, which may be another checkpoint. "
            "Give another folder. A drive can be resumed if `model` names the object.",
            file=str(folder.path),
        )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _new_record(inputs: Inputs, system: System, plan: Plan, earlier: DriveRecord | None) -> DriveRecord:
    timed_by = "system" if isinstance(system, Command) else "driver"
    return DriveRecord(
        version=resolve_name("humdial:__version__"),  # by name, as this app imports nothing above it
        protocol=inputs.protocol.name,
        testset=_digest(inputs.items),
        system=_described(system),
        clock=timed_by if plan.script.duplex else "none",
        ran_on=list(dict.fromkeys([*(earlier.ran_on if earlier else []), platform.node()])),
        started=earlier.started if earlier else _now(),
        takes=len(plan.parts),
        failed_tries=earlier.failed_tries if earlier else 0,
        sample=plan.sample,
        simulated_user=plan.script.simulated_user,
    )


def _with_takes(
    record: DriveRecord, work: Sessions | Batch, options: DriveOptions, *, is_last: bool = False
) -> DriveRecord:
    """Only the last record of a call can be complete, since the shared lists are written just before it."""
    takes, failures = list(work.takes.values()), list(work.failures.values())
    given_up = options.give_up and bool(takes and failures) and len(takes) + len(failures) == record.takes
    done = len(takes) if is_last else min(len(takes), record.takes - 1)
    facts = {
        "system": _described(work.system),  # with the dialect that the server has shown
        "session": takes[0].session if takes else {},
        "finished": _now() if done == record.takes or given_up else None,
        "done": done,
        "failures": failures,
        "given_up": given_up,
        "failed_tries": record.failed_tries + work.failed_tries,
        "worst_lateness": max((each.worst_lateness for each in takes if each.worst_lateness is not None), default=None),
        "usage": add_usage(*(take.usage for take in takes)),
    }
    return record.model_copy(update=facts)


async def _perform(work: Sessions | Batch, script: Script) -> None:
    try:
        await work.run()
    finally:
        await work.system.close()
        await script.close()


def _watch(
    work: Sessions | Batch,
    running: Coroutine[Any, Any, None],
    on_progress: Callable[[Progress], None],
    should_stop: Callable[[], bool],
) -> None:
    """The sessions run in a thread of their own, so that no callback can make their clock late."""
    stopping, shown = Event(), work.progress

    async def until_stopped() -> None:
        task = asyncio.create_task(running)
        while not (task.done() or stopping.is_set()):
            await asyncio.wait([task], timeout=POLL_SECONDS)
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    on_progress(shown)
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(asyncio.run, until_stopped())
        try:
            while True:
                is_over = bool(wait([future], POLL_SECONDS).done)
                if work.progress is not shown:
                    on_progress(shown := work.progress)
                if is_over or should_stop():
                    break
        finally:
            stopping.set()
    future.result()
