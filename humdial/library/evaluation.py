"""`humdial.evaluate`: one system's scores and report, from its outputs or from the live system."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from challenge.common.names import clean_name
from challenge.common.problems import InputError, Message, Problem
from challenge.protocol import Protocol, find_protocol_warnings, parse_protocol, read_protocol_source
from challenge.readers.drive_record import RECORD_FILE, DriveRecord, find_drive_problems
from driving.adapters.command import Command
from driving.run.folder import DriveFolder
from driving.run.plan import DriveOptions
from humdial.library.arguments import AnyPath, ArgumentError, existing_path, reader_settings, unreadable_as_input_error
from humdial.library.driving import drive_package, open_system
from humdial.library.evaluation_request import Request, send_request
from scoring.aggregators.duplex.options import ANCHOR_PRESETS
from scoring.domain.duplex.delay_anchors import pinned_anchors, read_anchors, write_anchors
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.scorecards import Scorecard

Anchors = str | int | tuple[float, float] | None
MOST_WORST = 100
FAILURES_SHOWN = 5
KEPT = Message("The replies are kept here. Give this folder after the test set, or the system is driven anew.")


@unreadable_as_input_error()
def evaluate(
    testset: AnyPath,
    outputs: AnyPath | None = None,
    *,
    protocol: AnyPath,
    name: str | None = None,
    report: AnyPath | None = None,
    worst: int = 10,
    sample: int | None = None,
    seed: int = 0,
    tasks: Sequence[str] = (),
    anchors: Anchors = None,
    transcripts: bool = False,
    channel: str | None = None,
    options: Mapping[str, str] | None = None,
    testset_options: Mapping[str, str] | None = None,
    simulated: bool = False,
    progress: bool = False,
    on_warnings: Callable[[list[Problem]], None] = lambda warnings: None,
    **live: Any,
) -> Scorecard:
    """Scores the outputs in a folder or a ZIP. Without `outputs`, they lie beside the inputs. Raises InputError.

    Further arguments describe a live system, as for `humdial.drive`. It is then driven first, into `outputs` or a new
    folder. `on_warnings` gets the warnings about the protocol and the packages early, before the slow scoring.
    """
    file = os.fspath(protocol)
    source = _with_anchors(read_protocol_source(file), file, anchors)
    rules = parse_protocol(source, file)
    if rules.side_by_side:
        raise InputError("In a side-by-side test, one system has no score. Run it as a challenge, with raters.")
    on_warnings(warnings := find_protocol_warnings(rules, file))
    part = DriveOptions(sample=sample, seed=seed, tasks=[tasks] if isinstance(tasks, str) else tasks)
    if not 0 <= worst <= MOST_WORST:
        raise ArgumentError("A report can show 0 to %(most)s replies.", most=MOST_WORST)
    name = clean_name(name or name_of(outputs, live) or name_of(testset, {}))
    settings = reader_settings(options, channel)
    for_testset = {**(options or {}), **(testset_options or {})}
    if report is not None:
        _require_writable(Path(report))
    is_new_folder = bool(live) and outputs is None
    if live:
        outputs = _drive(testset, outputs, rules, name, part, live, for_testset, progress, on_warnings)
        part = DriveOptions(seed=seed)  # The package says which items were driven.

    request = Request(
        name=name,
        protocol_source=source,
        testset=existing_path(testset),
        outputs=existing_path(testset if outputs is None else outputs),
        testset_options=for_testset,
        options=settings,
        transcripts=transcripts,
        sample=part.sample,
        tasks=list(part.tasks),
        seed=seed,
        simulated=simulated,
        report=None if report is None else Path(report),
        worst=worst,
        problems=[warning.to_json() for warning in warnings],
    )
    scorecard = send_request(request, progress, on_warnings)
    can_score_more = scorecard.errors or any(each.source != "raters" for each in scorecard.standing.outstanding)
    if is_new_folder and can_score_more:
        on_warnings([Problem("warning", KEPT, str(outputs))])
    return scorecard


def name_of(outputs: AnyPath | None, live: Mapping[str, Any]) -> str:
    """What a system is called unless it is given a name: its outputs' file name, or else its model or its kind."""
    if outputs is not None:
        return re.sub(r"(?i)\.zip$", "", Path(outputs).resolve().name)
    given = [live.get(key) or getattr(live.get("system"), key, "") for key in ("model", "kind")]
    return next((each for each in given if each and isinstance(each, str)), "system" if live else "")


def file_name_for(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60] or "system"


def _with_anchors(source: str, file: str, anchors: Anchors) -> str:
    """One system alone would be both the fastest and the baseline, so both delay anchors must be pinned."""
    protocol = parse_protocol(source, file)
    if anchors is not None:
        wanted = read_anchors(",".join(map(str, anchors)) if isinstance(anchors, tuple | list) else str(anchors))
    elif has_anchors(protocol):
        wanted = pinned_anchors(protocol) if any(pinned_anchors(protocol)) else ANCHOR_PRESETS["2026"]
    else:
        return source
    pinned = write_anchors(source, wanted)
    if not all(wanted):
        raise InputError("One system cannot set its own delay anchors. Give --anchors 2026, or FASTEST,BASELINE.")
    return pinned


def _require_writable(report: Path) -> None:
    """Fails now, rather than after hours of scoring."""
    if report.suffix.lower() not in (".html", ".htm") or report.is_dir():
        raise InputError("A report's name must end in .html.", file=str(report))
    report.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(report.parent, os.W_OK):
        raise InputError("This folder cannot be written to.", file=str(report.parent))


def _drive(
    testset: AnyPath,
    outputs: AnyPath | None,
    protocol: Protocol,
    name: str,
    part: DriveOptions,
    live: dict[str, Any],
    reader_options: dict[str, Any],
    progress: bool,
    on_warnings: Callable[[list[Problem]], None],
) -> Path:
    """Without `outputs` the folder is a new one, as the same address may serve another checkpoint by now."""
    options = replace(part, **{each.name: live.pop(each.name) for each in fields(DriveOptions) if each.name in live})
    system = open_system(protocol, **live)
    folder = Path(outputs or f"{file_name_for(name)}-{datetime.now():%Y%m%d-%H%M%S}")
    is_new = outputs is None and not folder.exists()
    if is_new and progress:
        print(f"The replies go into {folder}. To resume, give that folder after the test set.", file=sys.stderr)
    elif (folder / RECORD_FILE).exists():
        message = Message("The replies of an earlier drive are kept. For another checkpoint, give a new folder.")
        on_warnings([Problem("warning", message, str(folder))])
    try:
        driven = drive_package(
            testset, folder, protocol, system, options, progress=progress, reader_options=reader_options
        )
        _require_finished(driven, folder)
    except BaseException:  # Ctrl-C too
        if is_new and DriveFolder(folder).holds_work():
            on_warnings([Problem("warning", KEPT, str(folder))])
        elif is_new and not isinstance(system, Command):  # A command's log is there.
            shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder


def _require_finished(record: DriveRecord, folder: Path) -> None:
    if not (record.is_complete or record.given_up):
        failures = [Problem("error", Message.from_json(f.problem), "/".join(f.items[0])) for f in record.failures]
        unfinished = [replace(each, file=str(folder)) for each in find_drive_problems(record)]
        raise InputError.of([*failures[:FAILURES_SHOWN], *(each for each in unfinished if each.severity == "error")])
